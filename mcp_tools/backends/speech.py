"""Speech to text: local Whisper, or an OpenAI-compatible transcription endpoint."""

import io
import wave
from typing import TYPE_CHECKING

from mcp_tools.backends.choice import BackendChoice, choose
from mcp_tools.backends.pytorch import pretrained, running
from mcp_tools.backends.retry import call_openai
from mcp_tools.core.errors import BackendError
from mcp_tools.core.settings import ToolSettings

if TYPE_CHECKING:
    from mcp_tools.media.audio import Samples

WHISPER = "openai/whisper-base"
RATE = 16_000


def speech_choice(settings: ToolSettings) -> BackendChoice:
    return choose("--speech", settings.speech, default=WHISPER)


def speech_backend(settings: ToolSettings) -> str:
    return speech_choice(settings).name


def recognise(choice: BackendChoice, samples: "Samples") -> str:
    """The words in a few minutes of one channel at `RATE`."""
    return _whisper(choice, samples) if choice.local else _endpoint(choice, samples)


def _whisper(choice: BackendChoice, samples: "Samples") -> str:
    processor, network = pretrained("WhisperForConditionalGeneration", choice.model)
    with running():
        # By default the processor drops everything after 30 seconds.
        padding = "longest" if len(samples) > 30 * RATE else "max_length"
        inputs = processor(
            samples,
            sampling_rate=RATE,
            truncation=False,
            padding=padding,
            return_attention_mask=True,
            return_tensors="pt",
        ).to(network.device, network.dtype)
        tokens = network.generate(
            **inputs, return_timestamps=True, temperature=0.0, no_speech_threshold=0.6, logprob_threshold=-1.0
        )
        return str(processor.batch_decode(tokens, skip_special_tokens=True)[0])


def _endpoint(choice: BackendChoice, samples: "Samples") -> str:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("int16").tobytes())
    upload = ("speech.wav", buffer.getvalue(), "audio/wav")
    reply = call_openai(choice, lambda client: client.audio.transcriptions.create(model=choice.model, file=upload))
    if not isinstance(text := getattr(reply, "text", None), str):
        raise BackendError(f"{choice.name} sent no transcript.")
    return text
