import numpy as np
import pytest
from PIL import Image, ImageFilter

from mcp_tools.media.audio import read_audio
from mcp_tools.media.container import duration, probe
from mcp_tools.media.ocr import read_lines
from mcp_tools.media.video import sample_frames, write_video
from tests.support.media import pitch, ramp_number, save_ramp
from tests.support.tools import connect


def ink(video):
    """The box round what is bright in the last frame, and its colour within the outline."""
    frame = sample_frames(video, 2)[-1].image
    pixels = np.asarray(frame)
    bright = pixels.max(axis=2) > 150
    mask = Image.fromarray(bright)
    inside = np.asarray(mask.convert("L").filter(ImageFilter.MinFilter(11))) > 0
    return mask.getbbox(), np.median(pixels[inside if inside.any() else bright], axis=0)


@pytest.fixture
def workspace(tmp_path):
    write_video(tmp_path / "dark.mp4", [Image.new("RGB", (480, 320))] * 3, 3)
    return tmp_path


async def test_a_clip_starts_between_key_frames_with_its_sound(tmp_path):
    save_ramp(tmp_path / "a.mp4")
    async with connect(tmp_path) as tools:
        clip = await tools.file("VideoClip", video="a.mp4", start_time=1.5, end_time="0:03")
    assert duration(clip) == pytest.approx(1.5, abs=0.02)
    assert [ramp_number(frame.image) for frame in sample_frames(clip, 99)] == list(range(15, 30))
    assert [pitch(read_audio(clip, end=0.5)), pitch(read_audio(clip, start=0.5))] == pytest.approx([400, 500], abs=3)


async def test_a_clip_may_replace_its_source_and_says_when_it_is_short(tmp_path):
    save_ramp(tmp_path / "a.mp4", sound=False)
    async with connect(tmp_path) as tools:
        made = await tools.text("VideoClip", video="a.mp4", start_time=3, end_time=9, filename="a.mp4")
    assert made == "a.mp4\nThe source ends early, so the clip lasts 1.00 s."
    assert [ramp_number(frame.image) for frame in sample_frames(tmp_path / "a.mp4", 2)] == [30, 39]


async def test_text_can_be_read_and_the_rest_is_kept(tmp_path):
    save_ramp(tmp_path / "a.mp4", seconds=2, size=(480, 320))
    async with connect(tmp_path) as tools:
        made = await tools.file("AddTextVideoTool", video="a.mp4", text="Closing down sale")
    last = sample_frames(made, 2)[-1]
    [line] = read_lines(last.image)
    assert line.text == "Closing down sale"
    assert line.box[1] > 260
    assert (last.number, ramp_number(last.image), probe(made).video.fps) == (19, 19, 10)
    assert pitch(read_audio(made, start=1)) == pytest.approx(400, abs=2)


@pytest.mark.parametrize(
    ("position", "color"), [("100,200", "0,0,255"), ([100, 200], [0, 0, 255]), ("(100, 200)", "red")]
)
async def test_position_is_the_lower_left_and_color_is_blue_first(workspace, position, color):
    async with connect(workspace) as tools:
        made = await tools.file(
            "AddTextVideoTool", video="dark.mp4", text="HELLO", position=position, color=color, font_scale=3, font=0
        )
    (left, _, _, bottom), colour = ink(made)
    assert (left, bottom) == pytest.approx((105, 195), abs=6)
    assert colour == pytest.approx([255, 0, 0], abs=12)


@pytest.mark.parametrize("position", ["top right", "470,5"])
async def test_long_text_wraps_and_stays_in_the_frame(workspace, position):
    async with connect(workspace) as tools:
        made = await tools.file("AddTextVideoTool", video="dark.mp4", text="Καλημέρα κόσμε " * 6, position=position)
    (left, top, right, bottom), _ = ink(made)
    assert 0 < left < right < 480
    assert 0 < top < 25 < 45 < bottom < 160


async def test_the_font_and_its_weight_are_used(workspace):
    widths = []
    async with connect(workspace) as tools:
        for style in [{"thickness": 1}, {"thickness": 3}, {"font": "Courier"}]:
            (left, _, right, _), _ = ink(await tools.file("AddTextVideoTool", video="dark.mp4", text="i" * 12, **style))
            widths.append(right - left)
    assert widths[0] < widths[1] < widths[2] / 1.5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"position": "900,20"}, "480 by 320"),
        ({"position": "yonder"}, "position must be x,y"),
        ({"color": "0,0"}, "Give B,G,R"),
        ({"text": " "}, "from 1 to 2,000 characters"),
        ({"text": "line\n" * 200}, "does not fit"),
    ],
)
async def test_text_that_cannot_be_drawn_is_refused(workspace, arguments, cause):
    async with connect(workspace) as tools:
        assert cause in await tools.error("AddTextVideoTool", **{"video": "dark.mp4", "text": "Hi", **arguments})
