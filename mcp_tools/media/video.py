"""Video files to and from pictures."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace
from PIL import Image

from mcp_tools.core.clock import stop_if_abandoned
from mcp_tools.core.errors import OverLimit, ToolError
from mcp_tools.media.audio import Audio, add_audio_stream, read_audio
from mcp_tools.media.container import VideoTrack, created, decoded, moving_picture, opened, origin, probe, span

MAX_FRAME_PIXELS = 7680 * 4320
MAX_WRITTEN_PIXELS = 1920 * 1080 * 30 * 600  # Ten minutes of full HD.
CODECS = {
    ".mp4": ("libx264", "aac"),
    ".mov": ("libx264", "aac"),
    ".mkv": ("libx264", "aac"),
    ".webm": ("libvpx-vp9", "libopus"),
}
ENCODER_OPTIONS = {
    "libx264": {"preset": "veryfast", "crf": "20"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "30", "b": "0"},
}
SEEK_SECONDS = 10  # A nearer frame is reached sooner by decoding on than by going back to a key frame.
TICK = 0.001  # Matroska rounds timestamps to milliseconds.


@dataclass(frozen=True)
class Frame:
    number: int
    seconds: float
    image: Image.Image


def sample_frames(path: Path, count: int = 8, *, every: int = 1) -> list[Frame]:
    """Of every `every`th frame at most `count`, upright, spread evenly from the first to the last."""
    times = video_track(path).times
    candidates = range(0, len(times), every)
    spread = np.linspace(0, len(candidates) - 1, min(count, len(candidates)))
    numbers = [candidates[round(place)] for place in spread]
    pictures = _pictures_at(path, [times[number] for number in numbers])
    return [Frame(number, times[number], picture) for number, picture in zip(numbers, pictures, strict=True)]


def write_video(path: Path, pictures: Iterable[Image.Image], fps: int | Fraction, audio: Audio | None = None) -> None:
    """Write the format that the file's extension names, at the size of the first picture."""
    if path.suffix.lower() not in CODECS:
        raise ToolError(f"Cannot write {path.name}: the name of a video must end in {', '.join(CODECS)}.")
    video_codec, audio_codec = CODECS[path.suffix.lower()]
    pictures = iter(pictures)
    first = next(pictures)
    with created(path) as container:
        stream = container.add_stream(video_codec, rate=fps, options=ENCODER_OPTIONS[video_codec])
        assert isinstance(stream, av.VideoStream)
        # Players expect 4:2:0 colour, which needs even sides.
        stream.width, stream.height, stream.pix_fmt = *(side + side % 2 for side in first.size), "yuv420p"
        stream.codec_context.colorspace, stream.codec_context.color_range = Colorspace.ITU709, ColorRange.MPEG
        sound = add_audio_stream(container, audio_codec, audio) if audio else None
        blocks = audio.frames() if audio else iter(())
        heard = 0
        for number, picture in enumerate(chain([first], pictures)):
            stop_if_abandoned()
            frame = av.VideoFrame.from_ndarray(np.asarray(picture.convert("RGB")), format="rgb24").reformat(
                stream.width, stream.height, "yuv420p", dst_colorspace="ITU709", dst_color_range=ColorRange.MPEG
            )
            frame.pts = number
            container.mux(stream.encode(frame))
            while sound is not None and heard <= number / fps and (block := next(blocks, None)) is not None:
                container.mux(sound.encode(block))
                heard += 1
        container.mux(stream.encode(None))
        if sound is not None:
            for block in chain(blocks, [None]):
                container.mux(sound.encode(block))


def rewrite_video(
    source: Path,
    target: Path,
    *,
    start: float = 0,
    end: float | None = None,
    edit: Callable[[Image.Image], Image.Image] = lambda picture: picture,
) -> None:
    """Encode a part of a video again, with its sound. A copy of its packets could start only at a key frame."""
    media = probe(source)
    fps = min(video_track(source).fps.limit_denominator(1001), Fraction(120))
    start, end = span(source, media.seconds, start, end)
    # Whole frames of a slide show cannot make up just any length.
    while abs(round((end - start) * fps) / fps - (end - start)) > 0.05:
        fps *= 2
    count = max(round((end - start) * fps), 1)
    width, height = next(_pictures_at(source, [start])).size
    pixels = max(width * height, 320 * 240)  # A tiny frame takes its time too.
    if count * pixels > MAX_WRITTEN_PIXELS:
        minutes = float(MAX_WRITTEN_PIXELS / (pixels * fps * 60))
        raise ToolError(f"{source.name} is too long: the limit at its size is {minutes:.0f} minutes. Cut it first.")
    audio = read_audio(source, start=start, end=end) if media.audio and start < media.audio.seconds else None
    # The middle of each new frame's interval, so that rounded timestamps neither drop nor double a frame.
    pictures = _pictures_at(source, [start + (number + 0.5) / float(fps) for number in range(count)])
    write_video(target, map(edit, pictures), fps, audio)


def video_track(path: Path) -> VideoTrack:
    track = probe(path).video
    if track is None:
        raise ToolError(f"{path.name} is audio: it has no pictures.")
    return track


def _pictures_at(path: Path, times: Sequence[float]) -> Iterator[Image.Image]:
    """What is on the screen at each of the rising times."""
    jumps = [index for index, time in enumerate(times) if index == 0 or time - times[index - 1] > SEEK_SECONDS]
    for first, last in zip(jumps, [*jumps[1:], len(times)], strict=True):
        with closing(_decode(path, times[first])) as frames:
            shown = coming = next(frames, None)
            if shown is None:
                raise ToolError(f"{path.name} is damaged: it has no picture at {times[first]:.2f} s.")
            for time in times[first:last]:
                while coming is not None and coming[0] <= time + TICK:
                    shown, coming = coming, next(frames, None)
                yield _upright(shown[1])


def _decode(path: Path, start: float) -> Generator[tuple[float, av.VideoFrame], None, None]:
    """Frames and their times, from `start` or before."""
    with opened(path) as container:
        stream = moving_picture(container)
        assert stream is not None
        if stream.width * stream.height > MAX_FRAME_PIXELS:
            raise OverLimit(f"{path.name} is {stream.width}x{stream.height}: the limit is 7680x4320.")
        stream.thread_type = "AUTO"
        # In a format without an index of key frames, a seek may land after the one that is needed.
        if start > SEEK_SECONDS and container.format.name.startswith(("mov", "matroska")):
            container.seek(round((start + origin(container)) * av.time_base))
        for frame in decoded(container, stream):
            yield (frame.time or 0) - origin(container), frame


def _upright(frame: av.VideoFrame) -> Image.Image:
    """Phones store a portrait video on its side, with the angle beside it."""
    picture = Image.fromarray(frame.to_ndarray(format="rgb24"))
    return picture.rotate(frame.rotation, expand=True) if frame.rotation else picture
