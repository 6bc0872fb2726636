"""Input sound and video as bytes."""

import wave
from collections.abc import Iterable, Sequence
from io import BytesIO

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image

RATE = 16_000
NOTE_SECONDS = 0.5

Samples = NDArray[np.int16]


def melody(notes: Sequence[int]) -> Samples:
    """MIDI notes, played on something like an electric piano."""
    time = np.arange(round(RATE * NOTE_SECONDS)) / RATE
    envelope = np.minimum(np.minimum(time, NOTE_SECONDS - time) * 60, np.exp(-1.5 * time))
    phases = (2 * np.pi * 440 * 2 ** ((note - 69) / 12) * time for note in notes)
    tones = [envelope * (np.sin(phase) + 0.3 * np.sin(2 * phase) + 0.1 * np.sin(3 * phase)) for phase in phases]
    return np.asarray(np.round(np.concatenate(tones) * 12_000), np.int16)


def wav_file(samples: Samples) -> bytes:
    with wave.open(data := BytesIO(), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return data.getvalue()


def mp4_file(pictures: Iterable[Image.Image], size: tuple[int, int], fps: int, samples: Samples) -> bytes:
    with av.open(data := BytesIO(), "w", format="mp4", options={"fflags": "+bitexact"}) as container:
        # The output depends on the number of threads. A key frame each second keeps a still scene exactly still.
        options = {"preset": "ultrafast", "qp": "20", "threads": "1", "g": str(fps)}
        video = container.add_stream("libx264", rate=fps, options=options)
        audio = container.add_stream("aac", rate=RATE, layout="mono")
        assert isinstance(video, av.VideoStream)
        video.width, video.height = size
        for picture in pictures:
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.asarray(picture), format="rgb24")))
        sound = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
        sound.sample_rate = RATE
        container.mux([*video.encode(None), *audio.encode(sound), *audio.encode(None)])
    return data.getvalue()
