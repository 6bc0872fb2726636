"""Text to lay over a picture or a frame."""

import re

from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from mcp_tools.core.errors import ToolError

MAX_CHARS = 2000
SMALLEST_FONT = 8
_ORDINARY_WORD = re.compile(r"\s*[!-~]{1,20}")


def lettering(
    text: str,
    font: FreeTypeFont,
    room: tuple[int, int],
    color: tuple[int, ...] = (255, 255, 255),
    *,
    align: str = "center",
    outlined: bool = True,
) -> Image.Image:
    """Lines on a clear ground, wrapped and if need be shrunk to fit in `room`. An outline shows on any background."""
    if not text.strip() or len(text) > MAX_CHARS:
        raise ToolError(f"The text must have from 1 to {MAX_CHARS:,} characters.")
    outline = "white" if 0.3 * color[0] + 0.6 * color[1] + 0.1 * color[2] < 140 else "black"
    ruler = ImageDraw.Draw(Image.new("L", (1, 1)))
    size = max(font.size, SMALLEST_FONT)
    while size >= SMALLEST_FONT:
        font, stroke = font.font_variant(size=size), max(round(size / 16), 1) if outlined else 0
        width = room[0] - 2 * stroke - size / 4
        lines = "\n".join(line for part in text.strip().splitlines() for line in _wrap(part, font, width))
        left, top, right, bottom = map(round, ruler.textbbox((0, 0), lines, font, align=align, stroke_width=stroke))
        if right - left <= room[0] and bottom - top <= room[1]:
            layer = Image.new("RGBA", (right - left, bottom - top), (*color[:3], 0))
            draw = ImageDraw.Draw(layer)
            draw.text((-left, -top), lines, color, font, align=align, stroke_width=stroke, stroke_fill=outline)
            return layer
        size *= 0.9
    raise ToolError("The text does not fit in the picture. Shorten it.")


def _wrap(text: str, font: FreeTypeFont, width: float) -> list[str]:
    lines = [""]
    for word in re.findall(r"\s*\S+", text.expandtabs(4)):
        # Chinese and long addresses have no spaces to break at. An ordinary word stays whole, and the font shrinks.
        for piece in [word] if font.getlength(word) <= width or _ORDINARY_WORD.fullmatch(word) else word:
            if lines[-1] and font.getlength(lines[-1] + piece) > width:
                lines.append(piece.lstrip())
            else:
                lines[-1] += piece
    return lines
