"""Signal processing: pitch, noise and spectral features."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

from mcp_tools.media.audio import Audio, Samples

FEATURE_RATE, FEATURE_WINDOW, FEATURE_HOP = 22_050, 2048, 512
MEL_BANDS, MFCCS = 128, 13
BLOCK = 2048  # Windows transformed at a time: the spectrogram of a long file would not fit in memory.


def shift_pitch(audio: Audio, semitones: float) -> Audio:
    """Move the pitch by up to two octaves and keep the length: play it faster, then stretch it back."""
    played = round(audio.rate * 2 ** (semitones / 12))
    stretch = str((audio.rate / played) ** 0.5)  # In two stages, because one can at most double the length.
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(sample_rate=audio.rate, format="fltp", layout=audio.layout),
        graph.add("apad", "pad_dur=0.5"),  # atempo drops its last window.
        graph.add("asetrate", str(played)),
        graph.add("aresample", str(audio.rate)),
        graph.add("atempo", stretch),
        graph.add("atempo", stretch),
        graph.add("aformat", "fltp"),
        graph.add("abuffersink"),
    ).configure()
    blocks = []
    for frame in chain(audio.frames(), [None]):
        graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                blocks.append(graph.pull().to_ndarray())
    return Audio(np.concatenate(blocks, axis=1, dtype=np.float32)[:, : audio.samples.shape[1]], audio.rate)


def reduce_noise(audio: Audio) -> Audio:
    """Spectral gating: turn down, by up to 26 dB, whatever does not rise above the sound of the pauses."""
    size = 2 ** round(np.log2(audio.rate * 0.046))
    return Audio(np.stack([_gate(channel, size) for channel in audio.samples]), audio.rate)


def _gate(channel: Samples, size: int) -> Samples:
    hop = size // 4
    taper = signal.get_window("hann", size).astype(np.float32)
    padded = np.pad(channel, size)
    windows = sliding_window_view(padded, size)[::hop]
    noise = _noise_power(windows[4:-4] if len(windows) > 8 else windows, taper)
    gated = np.zeros_like(padded)
    for number, spectra in enumerate(_spectra(windows, taper)):
        # Smoothing keeps single loud bins of noise from coming through as chirps.
        power = ndimage.uniform_filter(np.abs(spectra) ** 2, (5, 3))
        gain = np.clip(1 - 2 * noise / np.maximum(power, 1e-20), 0.05, 1)
        for index, piece in enumerate(fft.irfft(spectra * gain) * taper, number * BLOCK):
            gated[index * hop : index * hop + size] += piece
    return np.asarray(gated[size:-size] / ((taper**2).sum() / hop), dtype=np.float32)


def _noise_power(windows: Samples, taper: Samples) -> Samples:
    """The mean spectrum of the quietest tenth of the windows. Digital silence says nothing of the noise."""
    energy = np.einsum("ij,ij->i", windows, windows)
    order = np.argsort(energy)[np.count_nonzero(energy < 1e-10) :]
    if not len(order):
        return np.zeros(len(taper) // 2 + 1, dtype=np.float32)
    quiet = order[: min(len(order) // 10 + 1, BLOCK)]
    power = np.mean(np.abs(fft.rfft(windows[quiet] * taper)) ** 2, axis=0)
    if energy[order[len(order) * 9 // 10]] < 4 * energy[quiet].mean():
        # With no pauses a steady tone is the sound itself and not hum, so only the floor between the peaks is noise.
        power = ndimage.median_filter(power, 31, mode="reflect")
    return np.asarray(power, dtype=np.float32)


def characteristics(samples: Samples) -> dict[str, NDArray[Any]]:
    """Four features of each window of one channel at `FEATURE_RATE`, as librosa defines them."""
    windows = sliding_window_view(np.pad(samples, FEATURE_WINDOW // 2), FEATURE_WINDOW)[::FEATURE_HOP]
    hertz = fft.rfftfreq(FEATURE_WINDOW, 1 / FEATURE_RATE)
    bands = _mel_bands(hertz)
    mel, centroid, rolloff = [], [], []
    for spectra in _spectra(windows, signal.get_window("hann", FEATURE_WINDOW)):
        magnitude = np.abs(spectra)
        below = magnitude.cumsum(axis=1)
        mel.append(magnitude**2 @ bands.T)
        centroid.append(magnitude @ hertz / np.maximum(below[:, -1], 1e-20))
        rolloff.append(hertz[np.argmax(below >= 0.85 * below[:, -1:], axis=1)])
    decibels = 10 * np.log10(np.maximum(np.concatenate(mel), 1e-10))
    crossings = np.diff(np.pad(samples, FEATURE_WINDOW // 2, mode="edge") < -1e-10)
    return {
        "mfcc": fft.dct(np.maximum(decibels, decibels.max() - 80), norm="ortho")[:, :MFCCS],
        "spectral_centroid": np.concatenate(centroid),
        "spectral_rolloff": np.concatenate(rolloff),
        "zero_crossing_rate": sliding_window_view(crossings, FEATURE_WINDOW - 1)[::FEATURE_HOP].sum(1) / FEATURE_WINDOW,
    }


def _mel_bands(hertz: NDArray[Any]) -> NDArray[Any]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mels) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(hertz[-1] / 1000) / step, MEL_BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15)))
    return np.array([np.interp(hertz, at, [0, 2 / (at[2] - at[0]), 0]) for at in sliding_window_view(edges, 3)])


def _spectra(windows: Samples, taper: Samples) -> Iterator[NDArray[Any]]:
    for first in range(0, len(windows), BLOCK):
        yield fft.rfft(windows[first : first + BLOCK] * taper)
