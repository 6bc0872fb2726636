"""A server's pictures, made to fit the limits of providers."""

import io
from base64 import b64decode, b64encode
from math import ceil

from mcp_tools.core.outcome import MAX_PICTURE_SIDE, Picture

LONGEST_SIDE = 2000
MOST_BASE64 = 5_000_000
"""Anthropic's limits, which are the tightest. That on a side holds once a request has more than 20 pictures."""
MOST_PARTS = 10
_TALL = 2
"""A picture that is this many times as high as wide is a page, and would be illegible if it were scaled to fit."""


def fitted(picture: Picture) -> list[Picture | str]:
    """The picture as it is, or a notice and what takes its place."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(b64decode(picture.data)), formats=["PNG", "JPEG", "GIF", "WEBP"])
    except Image.DecompressionBombError:
        return ["[a picture left out, since it is too large]"]
    except (OSError, ValueError):
        return [picture]
    width, height = image.size
    if max(width, height) <= LONGEST_SIDE and len(picture.data) <= MOST_BASE64:
        return [picture]
    try:
        page = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    except OSError:
        return ["[a picture left out, since it is damaged]"]
    count = min(MOST_PARTS, ceil(height / max(width, MAX_PICTURE_SIDE))) if height > _TALL * width else 1
    parts = []
    for number in range(count):
        part, file = page.crop((0, height * number // count, width, height * (number + 1) // count)), io.BytesIO()
        part.thumbnail((MAX_PICTURE_SIDE, MAX_PICTURE_SIDE))
        part.save(file, "JPEG", quality=90)
        parts.append(Picture("image/jpeg", b64encode(file.getvalue()).decode()))
    shown = f"in {count} parts from top to bottom, each" if count > 1 else "scaled"
    return [f"[A picture of {width}x{height} pixels is shown {shown} at {part.width}x{part.height}.]", *parts]
