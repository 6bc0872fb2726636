"""Input pictures as bytes."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from random import Random

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFilter, ImageFont

_MARGIN, _LINE = 40, 44


def font(size: int, name: str = "DejaVuSans") -> ImageFont.FreeTypeFont:
    """The basic layout engine, because the other is on some machines only and would change the pixels."""
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", f"{name}.ttf"), size, 0, "", ImageFont.Layout.BASIC)


def encoded(image: Image.Image, kind: str) -> bytes:
    image.save(data := BytesIO(), kind)
    return data.getvalue()


def scan(rng: Random, title: str, lines: Sequence[str | tuple[str, str]], width: int = 900) -> bytes:
    """A JPEG of a printed slip, askew and grainy. A pair is set at the left and right margins."""
    page = Image.new("L", (width, 2 * _MARGIN + _LINE * (len(lines) + 2)), 248)
    draw, body = ImageDraw.Draw(page), font(24)
    draw.text((width / 2, _MARGIN), title, 20, font(28, "DejaVuSans-Bold"), "mt")
    for number, line in enumerate(lines, 2):
        left, right = (line, "") if isinstance(line, str) else line
        if body.getlength(f"{left} {right}") > width - 2 * _MARGIN:
            raise ValueError(f"{line!r} does not fit on the page")
        draw.text((_MARGIN, _MARGIN + _LINE * number), left, 30, body, "lm")
        draw.text((width - _MARGIN, _MARGIN + _LINE * number), right, 30, body, "rm")
    page = page.rotate(rng.uniform(-0.9, 0.9), Image.Resampling.BICUBIC, expand=True, fillcolor=190)
    grain = Image.frombytes("L", page.size, rng.randbytes(page.width * page.height))
    return encoded(Image.blend(page.filter(ImageFilter.GaussianBlur(0.5)), grain, 0.07), "JPEG")
