"""Tools that edit sound."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from mcp_tools.core.tool import InputFile, MadeFile, Output, tool
from mcp_tools.media.times import Seconds


@tool("AudioClipTool", backend="PyAV", timeout=300, work="heavy")
def audio_clip(audio: InputFile, output: Output, start_time: Seconds = 0, end_time: Seconds | None = None) -> MadeFile:
    """Cut a part out of the sound of an audio or video file. Gives the new file's path."""
    from mcp_tools.media.audio import CODECS, read_audio, write_audio

    part = read_audio(audio, start=start_time, end=end_time)
    write_audio(path := output.path(*CODECS), part)
    short = end_time is not None and start_time + part.seconds < end_time - 0.05
    return MadeFile(path, f"The source ends early, so the clip lasts {part.seconds:.2f} s." if short else "")


@tool("NoiseReduction", backend="PyAV and SciPy", timeout=600, work="heavy")
def noise_reduction(audio: InputFile, output: Output) -> Path:
    """Reduce steady noise, such as hiss or hum, in audio. Gives the new file's path."""
    from mcp_tools.media.audio import CODECS, read_audio, write_audio
    from mcp_tools.media.sound import reduce_noise

    cleaned = reduce_noise(read_audio(audio))
    write_audio(path := output.path(*CODECS), cleaned)
    return path


@tool("PitchShifting", backend="PyAV", timeout=600, work="heavy")
def pitch_shifting(
    audio: InputFile, n_steps: Annotated[float, Field(ge=-24, le=24), "semitones, negative for lower"], output: Output
) -> Path:
    """Raise or lower the pitch of audio, keeping its length. Gives the new file's path."""
    from mcp_tools.media.audio import CODECS, read_audio, write_audio
    from mcp_tools.media.sound import shift_pitch

    shifted = shift_pitch(read_audio(audio), n_steps)
    write_audio(path := output.path(*CODECS), shifted)
    return path
