"""Opening and saving images, the same way for every tool."""

import io
from pathlib import Path

from PIL import Image, ImageMath, ImageOps, UnidentifiedImageError

from mcp_tools.core.errors import OverLimit, ToolError
from mcp_tools.core.workspace import Output

MAX_PIXELS = 64_000_000
# Not EPS and the like, which Pillow hands to outside programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM", "ICO", "JPEG2000")


def open_image(path: Path, *, keep_alpha: bool = False) -> Image.Image:
    """The picture as a viewer shows it: upright and in RGB, whatever its extension says. Of an animation, frame one."""
    too_large = f"{path.name} has more than the limit of {MAX_PIXELS // 10**6} megapixels."
    Image.init()
    try:
        with Image.open(path, formats=[name for name in _FORMATS if name in Image.OPEN]) as file:
            if file.width * file.height > MAX_PIXELS:
                raise OverLimit(too_large)
            image = ImageOps.exif_transpose(file)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise OverLimit(too_large) from None
    except UnidentifiedImageError:
        raise ToolError(f"{path.name} is not an image (JPEG, PNG, WebP, GIF, BMP, TIFF or AVIF).") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise ToolError(f"{path.name} is a damaged image: {error}.") from None
    image = _eight_bit(image)
    if not image.has_transparency_data:
        image = _rgb(image)
    else:
        image = image.convert("RGBA") if keep_alpha else _flatten(image.convert("RGBA"))
    image.info = {}
    return image


def save_image(image: Image.Image, output: Output) -> Path:
    """As PNG, unless the caller's filename asks for another format."""
    path = output.path(".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff")
    if path.suffix.lower() in (".jpg", ".jpeg", ".webp"):
        (_flatten(image) if image.mode == "RGBA" else image).save(path, quality=92)
    else:
        image.save(path, compress_level=3)
    return path


def clip_box(box: tuple[int, int, int, int], image: Image.Image) -> tuple[int, int, int, int]:
    """The part of a box that lies in the image."""
    left, top, right, bottom = max(box[0], 0), max(box[1], 0), min(box[2], image.width), min(box[3], image.height)
    if left >= right or top >= bottom:
        raise ToolError(f"The box {box} is outside the image, which is {image.width} by {image.height} pixels.")
    return left, top, right, bottom


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow clips deep greyscale to 255, which leaves a white page."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = image.convert("F")
    brightest = values.getextrema()[1]
    assert isinstance(brightest, float)
    scaled: Image.Image = ImageMath.lambda_eval(lambda x: x["values"] * (255 / (brightest or 1)), values=values)
    return scaled.convert("L")


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        try:
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            return image.convert("RGB")
    return image.convert("RGB")


def _flatten(image: Image.Image) -> Image.Image:
    """On white, or on black where all that is drawn is nearly white and would vanish."""
    alpha = image.getchannel("A")
    shades = image.convert("L").histogram(alpha.point(lambda value: 255 * (value > 127)))
    page = Image.new("RGB", image.size, "black" if sum(shades[224:]) > 0.99 * sum(shades) else "white")
    page.paste(image, mask=alpha)
    return page
