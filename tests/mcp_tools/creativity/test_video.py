import numpy as np
import pytest

from mcp_tools.media.container import probe
from mcp_tools.media.ocr import read_lines
from mcp_tools.media.video import sample_frames
from tests.support.media_service import picture_reply, service
from tests.support.tools import connect


async def test_with_no_image_model_it_is_a_title_clip_and_says_so(tmp_path):
    async with connect(tmp_path) as tools:
        made = await tools.text(
            "TextToVideoTool", description="Summer fair", num_frames=12, fps=6, resolution="400x300"
        )
    name, note = made.splitlines()
    first, last = (frame.image for frame in sample_frames(tmp_path / name, 2))
    track = probe(tmp_path / name).video
    assert note.startswith("A title clip")
    assert (len(track.times), track.seconds, last.size) == (12, 2, (400, 300))
    assert [line.text for line in read_lines(last)] == ["Summer fair"]
    assert np.abs(np.asarray(first, int) - np.asarray(last, int)).max() > 100


async def test_key_frames_follow_the_sentences(tmp_path):
    with service(picture_reply("red"), picture_reply("blue")) as (url, requests):
        async with connect(tmp_path, images=f"openai/painter,base_url={url}/v1") as tools:
            made = await tools.text(
                "TextToVideoTool", description="Dawn. Noon. Dusk.", num_frames=40, resolution=[64, 64]
            )
    name, note = made.splitlines()
    colours = [frame.image.getpixel((9, 9)) for frame in sample_frames(tmp_path / name, 40)]
    assert "key frames (2)" in note
    assert [request.fields["prompt"].splitlines()[0] for request in requests] == ["Dawn.", "Noon. Dusk."]
    expected = [(255, 0, 0), (128, 0, 128), (0, 0, 255)]
    assert np.array([colours[0], colours[18], colours[39]]) == pytest.approx(np.array(expected), abs=8)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"resolution": "HD"}, "width,height"),
        ({"resolution": "99999,99999"}, "from 64 to 3840"),
        ({"num_frames": 10**9}, "3600"),
        ({"fps": 0}, "fps"),
    ],
)
async def test_impossible_sizes_are_refused(tmp_path, arguments, cause):
    async with connect(tmp_path) as tools:
        assert cause in await tools.error("TextToVideoTool", description="Sea", **arguments)
