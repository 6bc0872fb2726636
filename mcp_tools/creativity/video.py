"""The tool that makes a video from words."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated

from PIL import Image, ImageOps
from pydantic import Field

from mcp_tools.backends.painting import paint, painting_backend
from mcp_tools.core.arguments import numbers
from mcp_tools.core.errors import InvalidCall
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.tool import Context, MadeFile, Output, tool
from mcp_tools.media.fonts import font_for
from mcp_tools.media.text_overlay import lettering

MAX_KEY_FRAMES = 4
MIN_SCENE_SECONDS = 2
MIN_SIDE, MAX_SIDE = 64, 3840
ZOOM = 0.1
FADE = 0.2
"""The share of a scene in which the next one fades in."""


def _backend(settings: ToolSettings) -> str:
    return "title clip" if settings.images is None else f"key frames from {painting_backend(settings)}"


@tool("TextToVideoTool", backend=_backend, cached=True, timeout=1500)
def text_to_video(
    description: str,
    output: Output,
    context: Context,
    num_frames: Annotated[int, Field(ge=1, le=3600)] = 8,
    resolution: Annotated[str, "width,height"] = "640,360",
    fps: Annotated[int, Field(ge=1, le=60)] = 8,
) -> MadeFile:
    """Make a simple silent video of num_frames / fps seconds from a description. Gives its path."""
    from mcp_tools.media.video import CODECS, write_video

    size, seconds = _size(resolution), num_frames / fps
    path = output.path(*CODECS)
    if context.settings.images is None:
        stills = [_title(description, size)]
        kind = "A title clip: it shows the description as text, because no image model is set"
    else:
        stills = [paint(context.settings, scene) for scene in _scenes(description, seconds)]
        kind = f"A slow zoom on generated key frames ({len(stills)}); nothing in them moves"
    write_video(path, _zooming(stills, size, num_frames), fps)
    return MadeFile(path, f"{kind}. It lasts {seconds:.2f} s.")


def _size(resolution: str) -> tuple[int, int]:
    try:
        width, height = map(round, numbers(re.sub("[xX×]", ",", resolution), "width,height"))
    except ValueError:
        raise InvalidCall("resolution must be width,height, such as 640,360.") from None
    if min(width, height) < MIN_SIDE or max(width, height) > MAX_SIDE:
        raise InvalidCall(f"Each side of the resolution must be from {MIN_SIDE} to {MAX_SIDE}.")
    return width, height


def _scenes(description: str, seconds: float) -> list[str]:
    """The sentences in order, shared out among as many scenes as there is time for."""
    sentences = re.split(r"(?<=[.!?])\s+|\s*\n\s*", description.strip())
    count = max(min(len(sentences), int(seconds // MIN_SCENE_SECONDS), MAX_KEY_FRAMES), 1)
    if count == 1:
        return [description]
    cuts = [len(sentences) * scene // count for scene in range(count + 1)]
    return [f"{' '.join(sentences[a:b])}\nOne still from this video: {description}" for a, b in pairwise(cuts)]


def _title(text: str, size: tuple[int, int]) -> Image.Image:
    card = ImageOps.colorize(Image.linear_gradient("L").resize(size), "#14213d", "#34568b")
    layer = lettering(text, font_for(text, min(size) / 9, bold=True), (size[0] * 4 // 5, size[1] * 4 // 5))
    card.paste(layer, ((size[0] - layer.width) // 2, (size[1] - layer.height) // 2), layer)
    return card


def _zooming(stills: Sequence[Image.Image], size: tuple[int, int], count: int) -> Iterator[Image.Image]:
    stills = [ImageOps.fit(still, size) for still in stills]
    for number in range(count):
        scene, rest = divmod(number * len(stills), count)
        progress = rest / count
        x, y = (side * ZOOM * progress / 2 for side in size)
        frame = stills[scene].resize(size, Image.Resampling.BICUBIC, (x, y, size[0] - x, size[1] - y))
        if progress > 1 - FADE and scene + 1 < len(stills):
            frame = Image.blend(frame, stills[scene + 1], 1 - (1 - progress) / FADE)
        yield frame
