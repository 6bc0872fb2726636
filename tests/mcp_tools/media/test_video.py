from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from mcp_tools.core.errors import ToolError
from mcp_tools.media.audio import read_audio
from mcp_tools.media.container import duration, probe
from mcp_tools.media.video import CODECS, rewrite_video, sample_frames, write_video
from tests.support.media import pitch, ramp_number, save_ramp, save_sound, tone


def encode(path, codec, pictures, stamps, *, rate=10, rotation=0):
    """A video written without the code under test."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=rate, width=pictures[0].width, height=pictures[0].height)
        stream.pix_fmt = "rgb8" if codec == "gif" else "yuv420p"
        stream.set_display_rotation(rotation)
        for picture, stamp in zip(pictures, stamps, strict=True):
            frame = av.VideoFrame.from_image(picture.convert("RGB"))
            frame.pts, frame.time_base = stamp, Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def greys(count):
    return [Image.new("L", (64, 48), 6 * number) for number in range(count)]


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_keeps_frames_length_and_sound(tmp_path, suffix):
    path = save_ramp(tmp_path / f"a{suffix}")
    frames = sample_frames(path, 4)
    assert [frame.number for frame in frames] == [ramp_number(frame.image) for frame in frames] == [0, 13, 26, 39]
    assert duration(path) == pytest.approx(4, abs=0.1)
    assert pitch(read_audio(path, start=3)) == pytest.approx(600, abs=2)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.ts", "libx264"), ("a.avi", "mpeg4"), ("a.flv", "libx264")],
)
def test_far_frames_are_the_right_ones(tmp_path, name, codec):
    frames = sample_frames(encode(tmp_path / name, codec, greys(41), range(41), rate=1), 3)
    assert [(frame.seconds, ramp_number(frame.image)) for frame in frames] == [(0, 0), (20, 20), (40, 40)]


def test_every_nth_frame_is_still_bounded_and_reaches_the_end(tmp_path):
    path = save_ramp(tmp_path / "a.mp4", sound=False)
    assert [frame.number for frame in sample_frames(path, 8, every=15)] == [0, 15, 30]
    assert [frame.number for frame in sample_frames(path, 3, every=6)] == [0, 18, 36]


def test_a_portrait_video_from_a_phone_is_upright(tmp_path):
    picture = Image.new("L", (64, 32))
    picture.paste(255, (0, 0, 32, 32))
    path = encode(tmp_path / "a.mp4", "libx264", [picture] * 2, range(2), rotation=-90)
    rewrite_video(path, tmp_path / "b.mp4")
    for video in (path, tmp_path / "b.mp4"):
        shown = sample_frames(video, 1)[0].image.convert("L")
        assert shown.size == (32, 64)
        assert shown.getpixel((16, 8)) > 240 > 15 > shown.getpixel((16, 56))


def test_a_variable_frame_rate_keeps_its_timing(tmp_path):
    path = encode(tmp_path / "a.mp4", "libx264", greys(5), [0, 1, 2, 40, 41])
    rewrite_video(path, tmp_path / "b.mp4", start=1, end=3.5)
    assert duration(tmp_path / "b.mp4") == pytest.approx(2.5, abs=0.05)
    assert {ramp_number(frame.image) for frame in sample_frames(tmp_path / "b.mp4")} == {2}


def test_an_animated_gif_with_odd_sides(tmp_path):
    first, *rest = (Image.new("RGB", (33, 21), colour) for colour in ("red", "lime", "blue"))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, duration=500)
    rewrite_video(tmp_path / "a.gif", tmp_path / "b.mp4")
    colours = [frame.image.getpixel((9, 9)) for frame in sample_frames(tmp_path / "b.mp4", 3)]
    assert np.array(colours) == pytest.approx(np.eye(3) * 255, abs=6)
    assert duration(tmp_path / "b.mp4") == pytest.approx(1.5, abs=0.05)


def test_the_same_pictures_make_the_same_bytes(tmp_path):
    for name in ("a.mkv", "b.mkv"):
        write_video(tmp_path / name, greys(5), 5)
    assert (tmp_path / "a.mkv").read_bytes() == (tmp_path / "b.mkv").read_bytes()
    assert probe(tmp_path / "a.mkv").video.fps == 5


def test_a_cut_download_is_named_as_damaged(tmp_path):
    path = save_ramp(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(ToolError, match=r"a\.mp4 is damaged"):
        sample_frames(path)


def test_audio_has_no_pictures(tmp_path):
    with pytest.raises(ToolError, match="no pictures"):
        sample_frames(save_sound(tmp_path / "a.wav", tone(440)))


def test_too_long_a_video_is_refused_before_the_work(tmp_path):
    path = encode(tmp_path / "a.mkv", "libx264", [Image.new("L", (1920, 1080))] * 2, [0, 30 * 3600], rate=30)
    with pytest.raises(ToolError, match="the limit at its size is 10 minutes"):
        rewrite_video(path, tmp_path / "b.mp4")
