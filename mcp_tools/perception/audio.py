"""Tools that listen."""

import json

from mcp_tools.backends.speech import speech_backend
from mcp_tools.core.tool import Context, InputFile, tool


@tool("SpeechToText", backend=speech_backend, cached=True, timeout=1800)
def speech_to_text(audio: InputFile, context: Context) -> str:
    """Transcribe the speech in an audio or video file."""
    from mcp_tools.backends.transcript import transcribe

    return transcribe(audio, context.settings) or "No speech found."


@tool("SoundCharacteristicExtraction", backend="PyAV and SciPy", timeout=300, work="heavy")
def sound_characteristic_extraction(audio: InputFile) -> str:
    """Measure a sound: its length, and the mean and variance of MFCCs, centroid, roll-off and zero-crossing rate."""
    from mcp_tools.media.audio import read_audio
    from mcp_tools.media.sound import FEATURE_RATE, characteristics

    sound = read_audio(audio, rate=FEATURE_RATE, mono=True)
    features = {
        name: {"mean": values.mean(axis=0).round(4).tolist(), "var": values.var(axis=0).round(4).tolist()}
        for name, values in characteristics(sound.samples[0]).items()
    }
    return json.dumps({**features, "duration_seconds": round(sound.seconds, 3)})
