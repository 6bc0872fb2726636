"""DrawBox and AddText."""

import re
from pathlib import Path
from typing import Annotated

from PIL import Image, ImageColor, ImageDraw

from mcp_tools.core.arguments import numbers
from mcp_tools.core.errors import InvalidCall, ToolError
from mcp_tools.core.tool import Box, InputFile, Output, tool
from mcp_tools.media.fonts import font_for
from mcp_tools.media.images import clip_box, open_image, save_image
from mcp_tools.media.text_overlay import lettering

_ACROSS = {"l": 0.0, "m": 0.5, "r": 1.0}
_DOWN = {"t": 0.0, "m": 0.5, "b": 1.0}
_WORDS = {"left": "l", "right": "r", "top": "t", "upper": "t", "bottom": "b", "lower": "b"}
_MIDDLES = {"center", "centre", "middle"}


@tool("DrawBox", backend="Pillow", work="heavy")
def draw_box(image: InputFile, bbox: Box, output: Output, annotation: Annotated[str, "a label"] = "") -> Path:
    """Draw a box on an image. Gives the new image's path."""
    picture = open_image(image, keep_alpha=True)
    left, top, right, bottom = clip_box(bbox, picture)
    draw = ImageDraw.Draw(picture)
    line = max(2, round(max(picture.size) / 300))
    draw.rectangle((left, top, right - 1, bottom - 1), outline="red", width=line)
    if annotation.strip():
        room = picture.width - 2 * line, picture.height - 2 * line
        font = font_for(annotation, max(12, max(picture.size) // 50))
        label = lettering(annotation, font, room, align="left", outlined=False)
        width, height = label.width + 2 * line, label.height + 2 * line
        left = min(left, picture.width - width)
        # Outside the box where there is room, so that the label does not hide what it points at.
        top = next((edge for edge in (top - height, bottom, top) if 0 <= edge <= picture.height - height), 0)
        draw.rectangle((left, top, left + width - 1, top + height - 1), fill="red")
        _lay(label, picture, left + line, top + line)
    return save_image(picture, output)


@tool("AddText", backend="Pillow", work="heavy")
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
    font = font_for(text, max(18, round(sum(picture.size) / 45)))
    if anchor := _anchor(position):
        layer = lettering(text, font, room, fill, align=("left", "center", "right")[int(anchor[0] * 2)])
        left, top = margin + anchor[0] * (room[0] - layer.width), margin + anchor[1] * (room[1] - layer.height)
    else:
        x, y = _point(position, picture)
        layer = lettering(text, font, room, fill, align="left")
        left, top = min(x, picture.width - layer.width), max(0, y - layer.height)
    _lay(layer, picture, left, top)
    return save_image(picture, output)


def _lay(layer: Image.Image, picture: Image.Image, left: float, top: float) -> None:
    if picture.mode == "RGBA":
        picture.alpha_composite(layer, (round(left), round(top)))
    else:
        picture.paste(layer, (round(left), round(top)), layer)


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
