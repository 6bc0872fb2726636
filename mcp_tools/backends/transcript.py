"""The transcript of a file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mcp_tools.backends.speech import RATE, recognise, speech_choice
from mcp_tools.core.settings import ToolSettings
from mcp_tools.media.audio import Samples, read_audio


def transcribe(path: Path, settings: ToolSettings | None = None, *, end: float | None = None) -> str:
    """What is said in an audio or video file up to `end` seconds, in its own language; empty if nothing is.

    Raises `Unavailable` with no backend, `ToolError` for a bad file and `BackendError` for a failed model.
    """
    choice = speech_choice(settings or ToolSettings())
    samples = read_audio(path, end=end, rate=RATE, mono=True).samples[0]
    return " ".join(word for piece in _pieces(samples) for word in recognise(choice, piece).split())


def _pieces(samples: Samples) -> Iterator[Samples]:
    """At most five minutes each, cut in a pause, and without long silences, in which Whisper invents words."""
    tenths = np.pad(samples, (0, -len(samples) % (RATE // 10))).reshape(-1, RATE // 10)
    audible = np.abs(tenths).max(axis=1) > 1e-3
    tenths = tenths[np.convolve(audible, np.ones(11))[5:-5] > 0]
    while len(tenths):
        cut = len(tenths) if len(tenths) <= 3000 else 2900 + int(tenths[2900:3000].std(axis=1).argmin())
        yield tenths[:cut].ravel()
        tenths = tenths[cut:]
