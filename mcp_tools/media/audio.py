"""Audio files to and from arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from numpy.typing import NDArray

from mcp_tools.core.errors import ToolError
from mcp_tools.media.container import created, decoded, opened, origin, probe, span

Samples = NDArray[np.float32]

MAX_SAMPLES = 200_000_000  # 800 MB in memory: 37 minutes of CD audio.
CODECS = {
    ".wav": "pcm_s16le",
    ".mp3": "libmp3lame",
    ".flac": "flac",
    ".m4a": "aac",
    ".ogg": "libopus",
    ".opus": "libopus",
}


@dataclass(frozen=True, eq=False)
class Audio:
    samples: Samples
    """One row for each of one or two channels, from -1 to 1."""
    rate: int

    @property
    def seconds(self) -> float:
        return int(self.samples.shape[1]) / self.rate

    @property
    def layout(self) -> str:
        return "mono" if len(self.samples) == 1 else "stereo"

    def frames(self) -> Iterator[av.AudioFrame]:
        """The samples as FFmpeg takes them, a second at a time."""
        for first in range(0, self.samples.shape[1], self.rate):
            block = np.ascontiguousarray(self.samples[:, first : first + self.rate], dtype=np.float32)
            frame = av.AudioFrame.from_ndarray(block, format="fltp", layout=self.layout)
            frame.sample_rate, frame.time_base, frame.pts = self.rate, Fraction(1, self.rate), first
            yield frame


def read_audio(
    path: Path, *, start: float = 0, end: float | None = None, rate: int | None = None, mono: bool = False
) -> Audio:
    """The sound of an audio or video file. More than two channels are mixed down to stereo."""
    track = probe(path).audio
    if track is None:
        raise ToolError(f"{path.name} has no sound.")
    start, end = span(path, track.seconds, start, end)
    rate, channels = rate or track.rate, 1 if mono else min(track.channels, 2)
    first, last = round(start * rate), round(end * rate)
    if (last - first) * channels > MAX_SAMPLES:
        minutes = MAX_SAMPLES // (rate * channels * 60)
        raise ToolError(f"{path.name} is too long: the limit is {minutes} minutes at a time. Cut it into parts first.")
    samples = np.zeros((channels, last - first), dtype=np.float32)
    with opened(path) as container:
        # The sound of a video may begin after its pictures.
        stream = container.streams.audio[0]
        position = max(round(((stream.start_time or 0) * (stream.time_base or 0) - origin(container)) * rate), 0)
        for block in _decode(container, rate, "mono" if channels == 1 else "stereo"):
            wanted = block[:, max(first - position, 0) : max(last - position, 0)]
            offset = max(position - first, 0)
            samples[:, offset : offset + wanted.shape[1]] = wanted
            position += block.shape[1]
            if position >= last:
                break
    if min(position, last) <= first:
        raise ToolError(f"{path.name} has no sound between {start:g} s and {end:g} s.")
    return Audio(np.nan_to_num(samples[:, : position - first], copy=False, posinf=1, neginf=-1), rate)


def _decode(container: InputContainer, rate: int, layout: str) -> Iterator[Samples]:
    frames = decoded(container, container.streams.audio[0])
    # Files joined end to end change format on the way, which one resampler cannot follow.
    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
        # Without the option, mixing channels down to floats adds them up and makes the sound louder.
        resampler = av.AudioResampler("fltp", layout, rate, options={"rematrix_maxval": "1.0"})
        for frame in chain(alike, [None]):
            for converted in resampler.resample(frame):
                yield np.asarray(converted.to_ndarray(), dtype=np.float32)


def write_audio(path: Path, audio: Audio) -> None:
    """Write the format that the file's extension names."""
    if path.suffix.lower() not in CODECS:
        raise ToolError(f"Cannot write {path.name}: the name of an audio file must end in {', '.join(CODECS)}.")
    with created(path) as container:
        stream = add_audio_stream(container, CODECS[path.suffix.lower()], audio)
        for frame in chain(audio.frames(), [None]):
            container.mux(stream.encode(frame))


def add_audio_stream(container: OutputContainer, codec: str, audio: Audio) -> av.AudioStream:
    """A stream at the audio's sample rate, or the nearest that the codec has."""
    rate = min(av.Codec(codec, "w").audio_rates or [audio.rate], key=lambda each: abs(each - audio.rate))
    stream = container.add_stream(codec, rate=rate, layout=audio.layout)
    assert isinstance(stream, av.AudioStream)
    return stream
