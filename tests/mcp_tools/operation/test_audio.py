import numpy as np
import pytest

from mcp_tools.media.audio import read_audio
from tests.support.media import RATE, pitch, save_ramp, save_sound, scale, tone
from tests.support.tools import connect


def decibels(signal, error):
    return 10 * np.log10(np.sum(signal**2) / np.sum(error**2))


def hiss(seconds, level=0.05):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE))


@pytest.mark.parametrize(("start", "end"), [(1, 1.75), ("0:01", "00:00:01.75"), ("1s", "1.75")])
async def test_a_clip_has_that_length_and_that_part(tmp_path, start, end):
    save_sound(tmp_path / "scale.mp3", scale(3))
    async with connect(tmp_path) as tools:
        clip = read_audio(await tools.file("AudioClipTool", audio="scale", start_time=start, end_time=end))
    assert clip.seconds == 0.75
    assert pitch(clip) == pytest.approx(400, abs=2)


async def test_the_sound_of_a_video_is_saved_in_the_format_named(tmp_path):
    save_ramp(tmp_path / "film.mp4")
    async with connect(tmp_path) as tools:
        made = await tools.text("AudioClipTool", audio="film.mp4", start_time=3, end_time=60, filename="end.flac")
    assert made.startswith("end.flac\nThe source ends early, so the clip lasts 1.0")
    assert (tmp_path / "end.flac").read_bytes().startswith(b"fLaC")
    assert pitch(read_audio(tmp_path / "end.flac")) == pytest.approx(600, abs=2)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ({"start_time": 5}, "lasts 1.00 s"),
        ({"start_time": 0.5, "end_time": 0.2}, "must come after the start"),
        ({"start_time": -1}, "start_time should be greater"),
        ({"end_time": "soon"}, "end_time must be seconds"),
    ],
)
async def test_impossible_times_make_no_file(tmp_path, times, cause):
    save_sound(tmp_path / "a.wav", tone(440))
    async with connect(tmp_path) as tools:
        assert cause in await tools.error("AudioClipTool", audio="a.wav", **times)
    assert [path.name for path in tmp_path.iterdir()] == ["a.wav"]


@pytest.mark.parametrize("steps", [-24, -12, -0.5, 0, 7, 24])
async def test_the_pitch_moves_and_the_timing_stays(tmp_path, steps):
    rest = np.zeros(RATE)
    save_sound(tmp_path / "a.wav", np.r_[tone(440), rest], np.r_[rest, tone(660)])
    async with connect(tmp_path) as tools:
        shifted = read_audio(await tools.file("PitchShifting", audio="a.wav", n_steps=steps))
    assert shifted.seconds == 2
    assert [pitch(shifted, 0), pitch(shifted, 1)] == pytest.approx(np.array([440, 660]) * 2 ** (steps / 12), rel=0.01)
    assert np.flatnonzero(np.abs(shifted.samples[1]) > 0.25)[0] / RATE == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("lead_in", [0, 2], ids=["at once", "after digital silence"])
async def test_hiss_and_hum_go_and_the_notes_stay(tmp_path, lead_in):
    silence, pause = np.zeros(lead_in * RATE), np.zeros(RATE // 2)
    clean = np.r_[silence, tone(440), pause, tone(660), pause]
    noise = np.r_[silence, hiss(3) + tone(60, 3, level=0.05)]
    save_sound(tmp_path / "a.wav", clean + noise)
    async with connect(tmp_path) as tools:
        cleaned = read_audio(await tools.file("NoiseReduction", audio="a.wav")).samples[0]
    assert decibels(clean, cleaned - clean) > decibels(clean, noise) + 10


async def test_a_tone_with_no_pause_is_not_taken_for_noise(tmp_path):
    save_sound(tmp_path / "a.wav", tone(440, 2) + hiss(2))
    async with connect(tmp_path) as tools:
        cleaned = read_audio(await tools.file("NoiseReduction", audio="a.wav")).samples[0]
    assert decibels(tone(440, 2), cleaned - tone(440, 2)) > decibels(tone(440, 2), hiss(2)) + 10


@pytest.mark.parametrize("samples", [np.zeros(RATE), tone(440, 0.002)], ids=["silence", "a click"])
async def test_next_to_no_sound_keeps_its_length(tmp_path, samples):
    save_sound(tmp_path / "a.wav", samples)
    async with connect(tmp_path) as tools:
        for made in [
            await tools.file("NoiseReduction", audio="a.wav"),
            await tools.file("PitchShifting", audio="a.wav", n_steps=3),
        ]:
            assert read_audio(made).samples.shape == (1, len(samples))
