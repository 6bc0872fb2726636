import wave

import av
import numpy as np
import pytest

from mcp_tools.core.errors import ToolError
from mcp_tools.media.audio import CODECS, read_audio
from mcp_tools.media.container import duration, probe
from tests.support.media import RATE, pitch, save_ramp, save_sound, scale, tone


def save_wav(path, data, *, channels=1, width=2, rate=RATE):
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes(data.tobytes())
    return path


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_keeps_length_and_channels(tmp_path, suffix):
    path = save_sound(tmp_path / f"a{suffix}", tone(440, 1.5, 44_100), tone(880, 1.5, 44_100), rate=44_100)
    audio = read_audio(path)
    assert duration(path) == pytest.approx(1.5, abs=0.03)
    assert audio.seconds == pytest.approx(1.5, abs=0.03)
    assert [pitch(audio, 0), pitch(audio, 1)] == pytest.approx([440, 880], abs=2)


def test_a_part_is_cut_at_the_sample(tmp_path):
    part = read_audio(save_sound(tmp_path / "a.flac", scale(3)), start=1.25, end=2.5)
    assert part.samples[0] == pytest.approx(scale(3)[20_000:40_000], abs=1e-4)


def test_a_mix_down_is_no_louder(tmp_path):
    audio = read_audio(save_sound(tmp_path / "a.wav", tone(440), tone(440)), rate=8000, mono=True)
    assert audio.samples.shape == (1, 8000)
    assert audio.samples.max() == pytest.approx(0.5, abs=0.02)


def test_eight_bit_and_surround_files(tmp_path):
    telephone = save_wav(tmp_path / "a.wav", (tone(440) * 127 + 128).astype(np.uint8), width=1)
    surround = save_wav(tmp_path / "b.wav", np.repeat(tone(440) * 32767, 6).astype(np.int16), channels=6)
    assert pitch(read_audio(telephone)) == pitch(read_audio(surround)) == 440
    assert read_audio(surround).layout == "stereo"


def test_the_type_comes_from_the_content(tmp_path):
    assert pitch(read_audio(save_sound(tmp_path / "a.flac", tone(440)).rename(tmp_path / "a:b.mp3"))) == 440


def test_a_cut_file_lasts_as_long_as_what_is_left(tmp_path):
    path = save_sound(tmp_path / "a.mp3", scale(4))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert duration(path) == pytest.approx(2, abs=0.2)
    assert read_audio(path).seconds == pytest.approx(2, abs=0.2)


def test_a_damaged_packet_does_not_lose_the_rest(tmp_path):
    path = save_sound(tmp_path / "a.mp3", scale(4))
    data = path.read_bytes()
    path.write_bytes(data[:4000] + bytes(range(256)) * 2 + data[4512:])
    assert pitch(read_audio(path, start=3.2)) == pytest.approx(600, abs=3)


def test_files_of_two_formats_joined_end_to_end(tmp_path):
    first = save_sound(tmp_path / "a.mp3", tone(440))
    second = save_sound(tmp_path / "b.mp3", *[tone(880, rate=44_100)] * 2, rate=44_100)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert pitch(read_audio(first, start=1.3)) == pytest.approx(880, abs=5)


def test_a_cover_picture_is_not_video(tmp_path):
    song = save_sound(tmp_path / "a.mp3", tone(440))
    with av.open(song) as source, av.open(tmp_path / "b.mp3", "w") as target:
        sound = target.add_stream_from_template(source.streams.audio[0])
        cover = target.add_stream("png", width=8, height=8, pix_fmt="rgb24")
        target.mux([*cover.encode(av.VideoFrame(8, 8, "rgb24")), *cover.encode(None)])
        for packet in source.demux():
            if packet.size:
                packet.stream = sound
                target.mux(packet)
    assert probe(tmp_path / "b.mp3").video is None


def test_sound_that_begins_late_stays_with_its_pictures(tmp_path):
    with av.open(save_ramp(tmp_path / "a.mkv")) as source, av.open(tmp_path / "b.mkv", "w") as target:
        copies = [target.add_stream_from_template(stream) for stream in source.streams]
        for packet in source.demux():
            if packet.size:
                if packet.stream.type == "audio":
                    packet.pts = packet.dts = packet.pts + round(2 / packet.time_base)
                packet.stream = copies[packet.stream.index]
                target.mux(packet)
    assert not read_audio(tmp_path / "b.mkv", end=1.5).samples.any()
    assert pitch(read_audio(tmp_path / "b.mkv", start=3.2, end=3.8)) == pytest.approx(400, abs=2)


def test_a_playlist_cannot_name_another_file(tmp_path):
    save_sound(tmp_path / "other.wav", tone(440))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(ToolError, match="not audio or video"):
        read_audio(tmp_path / "list.wav")


@pytest.mark.parametrize("content", [b"", b"not a sound", b"RIFF\0\0\0\0WAVE"])
@pytest.mark.parametrize("name", ["a.mp3", "a.wav", "a.flac", "a.mp4"])
def test_junk_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ToolError, match=name):
        read_audio(tmp_path / name)


def test_a_silent_film_has_no_sound(tmp_path):
    with pytest.raises(ToolError, match="has no sound"):
        read_audio(save_ramp(tmp_path / "a.mp4", seconds=1, sound=False))


def test_a_file_that_would_fill_the_memory_is_refused(tmp_path):
    path = save_wav(tmp_path / "a.wav", np.zeros(2_000_000, dtype=np.int16), rate=100)
    with pytest.raises(ToolError, match="the limit is 208 minutes"):
        read_audio(path, rate=16_000)
