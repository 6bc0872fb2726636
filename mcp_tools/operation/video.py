"""Tools that edit video."""

import re
from pathlib import Path
from typing import Annotated

from PIL import Image, ImageColor, ImageFont
from pydantic import Field

from mcp_tools.core.arguments import numbers
from mcp_tools.core.errors import InvalidCall, ToolError
from mcp_tools.core.tool import InputFile, MadeFile, Output, tool
from mcp_tools.media.fonts import bundled_font, font_for, missing_characters
from mcp_tools.media.text_overlay import lettering
from mcp_tools.media.times import Seconds

# GTA's tool draws with OpenCV, so models also give OpenCV's names for fonts.
_FAMILIES = {"mono|courier": "DejaVuSansMono", "(?<!sans.)serif|times|complex|triplex": "DejaVuSerif"}
_PLACES = {"left": (0, 0.0), "right": (0, 1.0), "top": (1, 0.0), "bottom": (1, 1.0)}
_MIDDLES = ("center", "centre", "middle")


@tool("VideoClip", backend="PyAV", timeout=1200, work="heavy")
def video_clip(video: InputFile, output: Output, start_time: Seconds = 0, end_time: Seconds | None = None) -> MadeFile:
    """Cut a part out of a video, with its sound. Gives the new file's path."""
    from mcp_tools.media.container import duration
    from mcp_tools.media.video import CODECS, rewrite_video

    left = duration(video) - start_time
    rewrite_video(video, path := output.path(*CODECS), start=start_time, end=end_time)
    short = end_time is not None and start_time + left < end_time - 0.05
    return MadeFile(path, f"The source ends early, so the clip lasts {left:.2f} s." if short else "")


@tool("AddTextVideoTool", backend="PyAV and Pillow", timeout=1200, work="heavy")
def add_text_video(
    video: InputFile,
    text: str,
    output: Output,
    position: Annotated[str, "x,y of the text's lower left, or words such as top left"] = "bottom",
    font: Annotated[str, "sans, serif or mono"] = "sans",
    font_scale: Annotated[float, Field(gt=0, le=20)] = 1,
    color: Annotated[str, "B,G,R or a name"] = "white",
    thickness: Annotated[int, "2 or more is bold"] = 2,
) -> Path:
    """Write text on every frame of a video. Gives the new file's path."""
    from mcp_tools.media.video import CODECS, rewrite_video, sample_frames

    frame = sample_frames(video, 1)[0].image.size
    margin = min(frame) // 25
    typeface = _typeface(text, font, max(font_scale * min(frame) / 16, 1), bold=thickness > 1)
    layer = lettering(text, typeface, (frame[0] - 2 * margin, frame[1] - 2 * margin), _rgb(color))
    corner = _corner(position, layer.size, frame, margin)

    def stamped(picture: Image.Image) -> Image.Image:
        picture.paste(layer, corner, layer)
        return picture

    rewrite_video(video, path := output.path(*CODECS), edit=stamped)
    return path


def _typeface(text: str, name: str, size: float, *, bold: bool) -> ImageFont.FreeTypeFont:
    for pattern, family in _FAMILIES.items():
        file = bundled_font(f"{family}-Bold" if bold else family)
        if re.search(pattern, name.lower()) and not missing_characters(text, file):
            return ImageFont.truetype(file, size)
    return font_for(text, size, bold=bold)


def _rgb(color: str) -> tuple[int, ...]:
    try:
        if re.match(r"\s*[(\[]?\s*\d", color):
            return tuple(min(max(round(value), 0), 255) for value in reversed(numbers(color, "B,G,R")))
        return ImageColor.getrgb(color.replace(" ", ""))[:3]
    except ValueError:
        raise InvalidCall(f"Unknown color {color}. Give B,G,R such as 0,0,255, or a name such as red.") from None


def _corner(position: str, layer: tuple[int, int], frame: tuple[int, int], margin: int) -> tuple[int, int]:
    """Where the text's upper left goes, such that all of it is in the frame."""
    words = re.findall(r"[a-z]+", position.lower())
    if words and all(word in _PLACES or word in _MIDDLES for word in words):
        shares = {0: 0.5, 1: 0.5} | dict(_PLACES[word] for word in words if word in _PLACES)
        left, top = (margin + round(shares[axis] * (frame[axis] - layer[axis] - 2 * margin)) for axis in (0, 1))
        return left, top
    try:
        x, y = map(round, numbers(position, "x,y"))
    except ValueError:
        raise InvalidCall("position must be x,y in pixels, or words such as top left, center or bottom.") from None
    if not (0 <= x <= frame[0] and 0 <= y <= frame[1]):
        raise ToolError(f"{x},{y} is outside the video, which is {frame[0]} by {frame[1]} pixels.")
    return min(x, frame[0] - layer[0]), max(y - layer[1], 0)
