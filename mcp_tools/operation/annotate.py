"""DrawBox and AddText."""

import re
from pathlib import Path
from typing import Annotated

from PIL import Image, ImageColor, ImageDraw
from PIL.ImageFont import FreeTypeFont

from mcp_tools.arguments import numbers
from mcp_tools.errors import InvalidCall, ToolError
from mcp_tools.fonts import font_for
from mcp_tools.images import clip_box, open_image, save_image
from mcp_tools.tool import Box, InputFile, Output, tool

MAX_TEXT = 5000
_SMALLEST_FONT = 8
_ACROSS = {"l": 0.0, "m": 0.5, "r": 1.0}
_DOWN = {"t": 0.0, "m": 0.5, "b": 1.0}
_WORDS = {"left": "l", "right": "r", "top": "t", "upper": "t", "bottom": "b", "lower": "b"}
_MIDDLES = {"center", "centre", "middle"}


@tool("DrawBox", backend="Pillow")
def draw_box(image: InputFile, bbox: Box, output: Output, annotation: Annotated[str, "a label"] = "") -> Path:
    """Draw a box on an image. Gives the new image's path."""
    picture = open_image(image, keep_alpha=True)
    left, top, right, bottom = clip_box(bbox, picture)
    draw = ImageDraw.Draw(picture)
    line = max(2, round(max(picture.size) / 300))
    draw.rectangle((left, top, right - 1, bottom - 1), outline="red", width=line)
    if annotation.strip():
        room = picture.width - 2 * line, picture.height - 2 * line
        text, font = _fit(annotation, max(12, max(picture.size) // 50), room)
        x, y, width, height = _extent(text, font)
        width, height = width + 2 * line, height + 2 * line
        left = min(left, picture.width - width)
        # Outside the box where there is room, so that the label does not hide what it points at.
        top = next((edge for edge in (top - height, bottom, top) if 0 <= edge <= picture.height - height), 0)
        draw.rectangle((left, top, left + width - 1, top + height - 1), fill="red")
        draw.multiline_text((left + line - x, top + line - y), text, fill="white", font=font)
    return save_image(picture, output)


@tool("AddText", backend="Pillow")
def add_text(
    image: InputFile,
    text: str,
    position: Annotated[str, "(x, y) of the text's lower left, or l/m/r then t/m/b, such as mt for middle top"],
    output: Output,
    color: str = "red",
) -> Path:
    """Write text on an image. Gives the new image's path."""
    if not text.strip():
        raise InvalidCall("The text is empty.")
    picture = open_image(image, keep_alpha=True)
    fill = _color(color)
    margin = min(picture.size) // 40
    room = picture.width - 2 * margin, picture.height - 2 * margin
    text, font = _fit(text, max(18, round(sum(picture.size) / 45)), room)
    x, y, width, height = _extent(text, font)
    if anchor := _anchor(position):
        left, top = margin + anchor[0] * (room[0] - width), margin + anchor[1] * (room[1] - height)
        align = ("left", "center", "right")[int(anchor[0] * 2)]
    else:
        left, bottom = _point(position, picture)
        left, top, align = min(left, picture.width - width), max(0, bottom - height), "left"
    outline = "white" if 0.3 * fill[0] + 0.6 * fill[1] + 0.1 * fill[2] < 140 else "black"
    ImageDraw.Draw(picture).multiline_text(
        (left - x, top - y), text, fill, font, align=align, stroke_width=_stroke(font), stroke_fill=outline
    )
    return save_image(picture, output)


def _anchor(position: str) -> tuple[float, float] | None:
    """How far across and down, from "mt", "tl" or "bottom right"."""
    words = re.findall(r"[a-z]+", position.lower())
    if words and all(word in _WORDS or word in _MIDDLES for word in words):
        code = "".join(_WORDS.get(word, "m") for word in words).ljust(2, "m")
    else:
        code = "".join(words)
    for letters in (code, code[::-1]):
        if letters[:1] in _ACROSS and letters[1:] in _DOWN:
            return _ACROSS[letters[0]], _DOWN[letters[1]]
    return None


def _point(position: str, picture: Image.Image) -> tuple[float, float]:
    try:
        x, y = numbers(position, "(x, y)")
    except ValueError:
        raise InvalidCall("position must be (x, y), or l/m/r then t/m/b, such as mt.") from None
    if not (0 <= x <= picture.width and 0 <= y <= picture.height):
        raise ToolError(f"({x:g}, {y:g}) is outside the image, which is {picture.width} by {picture.height} pixels.")
    return x, y


def _color(color: str) -> tuple[int, ...]:
    name = color.replace(" ", "")
    try:
        channels = ImageColor.getrgb(f"rgb({name.strip('()[]')})" if re.match(r"[(\[]?\d+,", name) else name)[:3]
    except ValueError:
        raise InvalidCall(f"Unknown color {color}. Give a name such as red, or #RRGGBB.") from None
    return tuple(min(channel, 255) for channel in channels)


def _fit(text: str, size: int, room: tuple[int, int]) -> tuple[str, FreeTypeFont]:
    """The text wrapped, and the largest font up to `size` with which all of it is in the picture."""
    if len(text) > MAX_TEXT:
        raise ToolError(f"The text is longer than the limit of {MAX_TEXT:,} characters.")
    font = font_for(text, size)
    while size >= _SMALLEST_FONT:
        font = font.font_variant(size=size)
        most = room[0] - 2 * _stroke(font) - size // 4
        wrapped = "\n".join(line for part in text.strip().splitlines() for line in _wrap(part, font, most))
        _, _, width, height = _extent(wrapped, font)
        if width <= room[0] and height <= room[1]:
            return wrapped, font
        size = int(size * 0.9)
    raise ToolError("The text does not fit in the image. Shorten it.")


def _wrap(text: str, font: FreeTypeFont, width: int) -> list[str]:
    lines = [""]
    for word in re.findall(r"\s*\S+", text.expandtabs(4)):
        # Chinese and long addresses have no spaces to break at.
        for piece in [word] if font.getlength(word) <= width else word:
            if lines[-1] and font.getlength(lines[-1] + piece) > width:
                lines.append(piece.lstrip())
            else:
                lines[-1] += piece
    return lines


def _extent(text: str, font: FreeTypeFont) -> tuple[int, int, int, int]:
    """The offset and the size of the ink."""
    draw = ImageDraw.Draw(Image.new("L", (1, 1)))
    left, top, right, bottom = map(round, draw.multiline_textbbox((0, 0), text, font, stroke_width=_stroke(font)))
    return left, top, right - left, bottom - top


def _stroke(font: FreeTypeFont) -> int:
    """A thin outline keeps text legible on any background."""
    return max(1, int(font.size // 20))
