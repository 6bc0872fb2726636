"""Sounds and videos whose right answers are known, and ways to measure them."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from mcp_tools.media.audio import Audio, write_audio
from mcp_tools.media.video import write_video

RATE = 16_000


def tone(hertz, seconds=1.0, rate=RATE, level=0.5):
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def scale(seconds, rate=RATE):
    """A tone of 300 Hz in the first second, 400 Hz in the next, and so on."""
    return np.concatenate([tone(300 + 100 * second, rate=rate) for second in range(seconds)])


def save_sound(path, *channels, rate=RATE):
    write_audio(path, Audio(np.stack(channels).astype(np.float32), rate))
    return path


def pitch(audio, channel=0):
    samples = audio.samples[channel]
    return np.abs(np.fft.rfft(samples)).argmax() * audio.rate / len(samples)


def save_ramp(path, seconds=4, fps=10, size=(96, 64), sound=True):
    """A grey video whose frame number can be read from its brightness, to the sound of `scale`."""
    pictures = (Image.new("L", size, 6 * number) for number in range(seconds * fps))
    write_video(path, pictures, fps, Audio(scale(seconds)[None], RATE) if sound else None)
    return path


def ramp_number(picture):
    return round(np.median(np.asarray(picture)) / 6)


def speak(path, text):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed")
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", str(path), text], check=True)
    return path


def save_flag(path, size=(200, 100)):
    """Red on the left and blue on the right."""
    flag = Image.new("RGB", size, "blue")
    flag.paste("red", (0, 0, size[0] // 2, size[1]))
    flag.save(path)


def endpoint(server):
    """The value of --vision that reaches a `ModelServer`."""
    return f"openai/eyes,base_url={server.url}"
