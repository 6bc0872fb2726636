"""Which notes a recording plays."""

from itertools import groupby
from pathlib import Path

import av
import numpy as np

from tasks.suites.workflows.checks import Deliverable

_RATE, _WINDOW, _HOP = 8000, 1024, 400
_HELD = 4
"""Windows in a row that make a note: a fifth of a second."""
_MAX_SECONDS = 120


def plays(deliverable: Deliverable, notes: list[int]) -> bool:
    """These MIDI notes and no others. A fade may swallow the first or the last."""
    return _notes(deliverable.path) in (notes, notes[1:], notes[:-1], notes[1:-1])


def _notes(path: Path) -> list[int]:
    samples = np.zeros(_WINDOW, np.float32)
    resampler = av.AudioResampler("flt", "mono", _RATE)
    try:
        with av.open(path) as container:
            for frame in container.decode(audio=0) if container.streams.audio else ():
                samples = np.concatenate([samples, *(part.to_ndarray()[0] for part in resampler.resample(frame))])
                if len(samples) > _MAX_SECONDS * _RATE:
                    return []
    except (av.FFmpegError, ValueError):
        return []
    windows = np.lib.stride_tricks.sliding_window_view(np.nan_to_num(samples), _WINDOW)[::_HOP]
    spectra = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW), _RATE))  # One bin for each hertz.
    loudness = spectra.max(axis=1)
    hertz = spectra[loudness > loudness.max() / 30].argmax(axis=1).clip(1)
    pitches = np.round(69 + 12 * np.log2(hertz / 440))
    held = [int(pitch) for pitch, run in groupby(pitches) if len(list(run)) >= _HELD]
    return [pitch for pitch, _ in groupby(held)]
