"""Tools that watch a video, a few frames of it."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from PIL import Image
from pydantic import Field

from mcp_tools.backends.detection import detection_backend, find_common_objects
from mcp_tools.backends.vision import DESCRIBE, ask, vision_backend
from mcp_tools.core.tool import Context, InputFile, tool
from mcp_tools.media.ocr import ocr_backend, read_lines

MAX_FRAMES = 8
MAX_OCR_FRAMES = 24

FrameSkip = Annotated[int | None, Field(ge=0), "look at every Nth frame"]


@tool("VideoDescription", backend=vision_backend, cached=True, timeout=1500)
def video_description(video: InputFile, context: Context, frame_skip: FrameSkip = None) -> str:
    """Describe sampled frames of a video."""
    return _watch(video, frame_skip, MAX_FRAMES, lambda image: ask(context.settings, image, DESCRIBE, max_tokens=80))


@tool("VideoObjectDetection", backend=detection_backend, cached=True, timeout=1500)
def video_object_detection(video: InputFile, context: Context, frame_skip: FrameSkip = None) -> str:
    """List the objects in sampled frames of a video, with their boxes."""

    def objects(image: Image.Image) -> str:
        found = find_common_objects(context.settings, image)
        return "; ".join(f"{each.label} {each}" for each in found) or "No object found."

    return _watch(video, frame_skip, MAX_FRAMES, objects)


@tool("VideoOCR", backend=ocr_backend, cached=True, timeout=600, work="heavy")
def video_ocr(video: InputFile, frame_skip: FrameSkip = None) -> str:
    """Read the text in sampled frames of a video."""

    def text(image: Image.Image) -> str:
        return " | ".join(line.text for line in read_lines(image)) or "No text found."

    return _watch(video, frame_skip, MAX_OCR_FRAMES, text)


def _watch(video: Path, frame_skip: int | None, limit: int, look: Callable[[Image.Image], str]) -> str:
    from mcp_tools.media.container import probe
    from mcp_tools.media.video import sample_frames, video_track

    track = video_track(video)
    every = frame_skip or max(round(len(track.times) / track.seconds), 1)
    frames = sample_frames(video, limit, every=every)
    width, height = frames[0].image.size
    sound = "with" if probe(video).audio else "no"
    lines = [f"{track.seconds:.2f} s, {width}x{height}, {len(track.times)} frames, {sound} sound."]
    if len(track.times) > limit * every:
        lines[0] += f" A call looks at {limit} frames at most: to see more, cut a part with VideoClip."
    seen: list[tuple[Image.Image, str]] = []
    for frame in frames:
        said = next((said for image, said in seen if image == frame.image), None) or " ".join(look(frame.image).split())
        seen.append((frame.image, said))
        lines.append(f"Frame {frame.number} ({frame.seconds:.2f} s): {said}")
    return "\n".join(lines)
