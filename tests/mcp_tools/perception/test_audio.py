import io
import json
import wave

import numpy as np
import pytest

from mcp_tools.media.audio import read_audio
from tests.support.media import RATE, save_sound, speak, tone
from tests.support.media_service import service
from tests.support.tools import connect


def uploaded_seconds(request):
    with wave.open(io.BytesIO(request.fields["file"])) as file:
        return file.getnframes() / file.getframerate()


async def test_the_characteristics_of_a_tone_and_of_noise(tmp_path):
    save_sound(tmp_path / "tone.wav", tone(1000, 2))
    save_sound(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 44_100), rate=22_050)
    async with connect(tmp_path) as tools:
        pure = json.loads(await tools.text("SoundCharacteristicExtraction", audio="tone.wav"))
        noise = json.loads(await tools.text("SoundCharacteristicExtraction", audio="noise.wav"))
    nyquist = 22_050 / 2
    names = ["spectral_centroid", "spectral_rolloff", "zero_crossing_rate"]
    assert [pure[name]["mean"] for name in names] == pytest.approx([1000, 1000, 1000 / nyquist], rel=0.04)
    assert [noise[name]["mean"] for name in names] == pytest.approx([nyquist / 2, nyquist * 0.85, 0.5], rel=0.04)
    assert pure["duration_seconds"] == 2
    # White noise is level across bands of equal area, so only the first coefficient is far from zero.
    power = 0.1**2 * 2048 * 3 / 8 / (22_050 / 2048)
    assert noise["mfcc"]["mean"] == pytest.approx([10 * np.log10(power) * 128**0.5] + [0] * 12, abs=9)
    assert len(noise["mfcc"]["var"]) == 13


async def test_an_endpoint_gets_long_audio_in_pieces_cut_at_a_pause(tmp_path):
    save_sound(tmp_path / "a.wav", np.r_[tone(300, 295), np.zeros(RATE // 2), tone(400, 10)])
    with service({"text": " First part. "}, {"text": "Second part."}) as (url, requests):
        async with connect(tmp_path, speech=f"openai/whisper,base_url={url}/v1") as tools:
            assert await tools.text("SpeechToText", audio="a.wav") == "First part. Second part."
    assert (requests[0].path, requests[0].fields["model"]) == ("/v1/audio/transcriptions", b"whisper")
    assert [uploaded_seconds(request) for request in requests] == pytest.approx([295, 10.5])


async def test_silence_is_not_sent_to_a_model_that_would_invent_words(tmp_path):
    save_sound(tmp_path / "nothing.wav", np.zeros(RATE))
    save_sound(tmp_path / "gap.wav", np.r_[tone(300), np.zeros(40 * RATE), tone(300)])
    with service({"text": "you"}) as (url, requests):
        async with connect(tmp_path, speech=f"openai/whisper,base_url={url}/v1") as tools:
            assert await tools.text("SpeechToText", audio="nothing.wav") == "No speech found."
            await tools.text("SpeechToText", audio="gap.wav")
    assert [uploaded_seconds(request) for request in requests] == [3]


@pytest.mark.real
async def test_whisper_hears_the_words_before_and_after_thirty_seconds(tmp_path):
    first = speak(tmp_path / "first.wav", "The meeting is on Tuesday at the library.")
    last = speak(tmp_path / "last.wav", "Please bring the budget report.")
    first, last = (read_audio(path, rate=RATE).samples[0] for path in (first, last))
    save_sound(tmp_path / "long.mp3", np.r_[first, np.random.default_rng(0).normal(0, 0.003, 30 * RATE), last])
    async with connect(tmp_path) as tools:
        assert "Tuesday at the library" in await tools.text("SpeechToText", audio="first.wav")
        transcript = await tools.text("SpeechToText", audio="long.mp3")
    assert "Tuesday at the library" in transcript
    assert "budget report" in transcript
