"""Opening an audio or video file, and what it holds."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream

from mcp_tools.core.errors import ToolError

# FFmpeg also reads playlists, which would let a file in the workspace name any other file or address.
FORMATS = "aac,ac3,aiff,amr,asf,au,avi,caf,flac,flv,gif,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav"


@dataclass(frozen=True)
class VideoTrack:
    times: tuple[float, ...]
    """When each frame appears, in seconds."""
    seconds: float
    fps: Fraction


@dataclass(frozen=True)
class AudioTrack:
    seconds: float
    rate: int
    channels: int


@dataclass(frozen=True)
class Media:
    video: VideoTrack | None
    audio: AudioTrack | None

    @property
    def seconds(self) -> float:
        return max(track.seconds for track in (self.video, self.audio) if track)


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    """The file, recognised by its content. A failure to decode it inside the block becomes a `ToolError` too."""
    try:
        with av.open(path.absolute(), options={"format_whitelist": FORMATS}, metadata_errors="ignore") as container:
            yield container
    except av.FFmpegError as error:
        raise ToolError(f"{path.name} is damaged, or is not audio or video ({error.strerror}).") from error


@contextmanager
def created(path: Path) -> Iterator[OutputContainer]:
    """A file that appears only when it is whole, so it may replace its own source and a failure leaves nothing."""
    with TemporaryDirectory() as folder:
        draft = Path(folder, f"draft{path.suffix.lower()}")
        with av.open(draft, "w", options={"fflags": "+bitexact"}) as container:
            yield container
        shutil.move(draft, path)


def decoded(container: InputContainer, stream: av.AudioStream | av.VideoStream) -> Iterator[Any]:
    """The stream's frames. A damaged packet is skipped, as players skip it."""
    for packet in container.demux([stream]):
        with suppress(av.InvalidDataError):
            yield from packet.decode()


def moving_picture(container: InputContainer) -> av.VideoStream | None:
    """The video stream. A song's cover picture is not one."""
    return next((each for each in container.streams.video if not each.disposition & Disposition.attached_pic), None)


def origin(container: InputContainer) -> float:
    """The timestamp at which the file starts to play, in seconds."""
    return (container.start_time or 0) / av.time_base


def probe(path: Path) -> Media:
    """Measure the file from its packets: the header of a cut, streamed or variable-rate file is wrong or missing."""
    with opened(path) as container:
        picture, sound = moving_picture(container), next(iter(container.streams.audio), None)
        streams: list[Stream] = [stream for stream in (picture, sound) if stream is not None and stream.codec_context]
        times: list[float] = []
        ends = {"video": 0.0, "audio": 0.0}
        for packet in container.demux(streams) if streams else ():
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is None or packet.is_discard or not packet.time_base:
                continue
            time = float(stamp * packet.time_base) - origin(container)
            kind = packet.stream.type
            ends[kind] = max(ends[kind], time + float((packet.duration or 0) * packet.time_base))
            if kind == "video":
                times.append(time)
        video = audio = None
        if picture is not None and times:
            fps = Fraction(picture.average_rate or picture.guessed_rate or 25)
            seconds = ends["video"] if ends["video"] > max(times) else max(times) + float(1 / fps)
            video = VideoTrack(tuple(sorted(times)), seconds, fps)
        if sound is not None and ends["audio"]:
            audio = AudioTrack(ends["audio"], sound.rate, sound.channels)
    if not video and not audio:
        raise ToolError(f"{path.name} holds no audio or video that can be decoded.")
    return Media(video, audio)


def duration(path: Path) -> float:
    """How long the file plays, in seconds."""
    return probe(path).seconds


def span(path: Path, seconds: float, start: float, end: float | None) -> tuple[float, float]:
    """The part of a track of this length that lies between `start` and `end`."""
    if not 0 <= start < seconds:
        raise ToolError(f"{path.name} lasts {seconds:.2f} s, so a part of it cannot start at {start:g} s.")
    if end is not None and not end > start:
        raise ToolError(f"The end ({end:g} s) must come after the start ({start:g} s).")
    return start, seconds if end is None else min(end, seconds)
