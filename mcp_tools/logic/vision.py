"""Tools that count objects and read formulas."""

import re
from typing import Annotated

from mcp_tools.backends import mathpix
from mcp_tools.backends.vision import ask, vision_backend
from mcp_tools.core.arguments import unfenced
from mcp_tools.core.errors import ToolError, Unavailable
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.tool import Box, Context, InputFile, tool
from mcp_tools.media.images import clip_box, open_image

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: number for number, word in enumerate(_NUMBER_WORDS.split())} | {"none": 0}


@tool("CountGivenObject", backend=vision_backend, cached=True, timeout=600)
def count_given_object(
    image: InputFile, text: Annotated[str, "the object, in English"], context: Context, bbox: Box | None = None
) -> str:
    """Count the objects of one kind in an image, or in a box of it."""
    picture = open_image(image)
    if bbox:
        picture = picture.crop(clip_box(bbox, picture))
    reply = ask(context.settings, picture, f"How many {text} are in this image? Answer with a number.", max_tokens=24)
    # The description may hold a number of its own, as in "5 dollar bills".
    said = re.sub(r"\b(are|is|see) no\b", "zero", reply.lower().replace(text.lower(), " ", 1))
    words = re.findall(r"\d+(?:,\d{3})*|[a-z]+", said)
    counts = {int(word.replace(",", "")) for word in words if word[0].isdigit()}
    counts = counts or {_NUMBERS[word] for word in words if word in _NUMBERS}
    if len(counts) != 1:
        raise ToolError(f"The vision model gave no single count. It said: {reply[:300]}")
    return str(counts.pop())


def _math_backend(settings: ToolSettings) -> str:
    try:
        return "Mathpix" if mathpix.has_keys() else vision_backend(settings)
    except Unavailable as reason:
        raise Unavailable(f"{reason} Or set MATHPIX_APP_ID and MATHPIX_APP_KEY.") from None


@tool("MathOCR", backend=_math_backend, cached=True, timeout=600)
def math_ocr(image: InputFile, context: Context) -> str:
    """Read the mathematics in an image, as LaTeX."""
    picture = open_image(image)
    if mathpix.has_keys():
        latex = mathpix.read_formula(picture)
    else:
        latex = unfenced(
            ask(context.settings, picture, "Convert this formula to LaTeX. Reply with the LaTeX only.", max_tokens=400)
        )
    return latex.strip() or "No formula found."
