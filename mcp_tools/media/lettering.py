"""Text to lay over frames."""

import textwrap

from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from mcp_tools.errors import ToolError

MAX_CHARS = 2000
SMALLEST_FONT = 8


def lettering(
    text: str, font: FreeTypeFont, room: tuple[int, int], color: tuple[int, ...] = (255, 255, 255)
) -> Image.Image:
    """Outlined, centred lines on a clear ground, wrapped and if need be shrunk to fit in `room`."""
    if not text.strip() or len(text) > MAX_CHARS:
        raise ToolError(f"The text must have from 1 to {MAX_CHARS} characters.")
    outline = "black" if max(color) > 127 else "white"
    size = max(font.size, SMALLEST_FONT)
    while size >= SMALLEST_FONT:
        font, stroke = font.font_variant(size=size), max(round(size / 16), 1)
        lines = "\n".join(_wrapped(line, font, room[0] - 2 * stroke - size / 4) for line in text.strip().splitlines())
        ruler = ImageDraw.Draw(Image.new("L", (1, 1)))
        left, top, right, bottom = map(round, ruler.textbbox((0, 0), lines, font, align="center", stroke_width=stroke))
        if right - left <= room[0] and bottom - top <= room[1]:
            layer = Image.new("RGBA", (right - left, bottom - top))
            draw = ImageDraw.Draw(layer)
            draw.text((-left, -top), lines, color, font, align="center", stroke_width=stroke, stroke_fill=outline)
            return layer
        size *= 0.9
    raise ToolError("The text does not fit in the frame. Shorten it.")


def _wrapped(line: str, font: FreeTypeFont, width: float) -> str:
    longest_word = max((len(word) for word in line.split() if word.isascii()), default=1)
    columns = len(line)
    parts = [line.expandtabs(4)]
    # Rather than break a word of ordinary length, leave the line too wide and let the font shrink.
    while (widest := max(map(font.getlength, parts))) > width and columns > min(longest_word, 20):
        columns = max(min(columns - 1, int(columns * 1.1 * width / widest)), min(longest_word, 20))
        parts = textwrap.wrap(line, columns) or [""]
    return "\n".join(parts)
