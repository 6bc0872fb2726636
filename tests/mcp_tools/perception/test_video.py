import json

import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageDraw

from mcp_tools.media.fonts import font_for
from mcp_tools.media.video import write_video
from tests.support.media import endpoint, ramp_number, save_ramp
from tests.support.media_service import picture_in
from tests.support.model_server import ModelServer
from tests.support.tools import connect


def say_the_number(seen):
    return f"Grey\nnumber {ramp_number(picture_in(seen.images[0]))}."


async def test_each_line_describes_its_own_frame(tmp_path):
    save_ramp(tmp_path / "a.mp4", seconds=3)
    with ModelServer(say_the_number) as server:
        async with connect(tmp_path, vision=endpoint(server)) as tools:
            assert (await tools.text("VideoDescription", video="a.mp4")).splitlines() == [
                "3.00 s, 96x64, 30 frames, with sound.",
                "Frame 0 (0.00 s): Grey number 0.",
                "Frame 10 (1.00 s): Grey number 10.",
                "Frame 20 (2.00 s): Grey number 20.",
            ]


async def test_the_frames_are_bounded_and_the_result_says_so(tmp_path):
    save_ramp(tmp_path / "a.mp4", sound=False)
    with ModelServer(say_the_number) as server:
        async with connect(tmp_path, vision=endpoint(server)) as tools:
            head, *lines = (await tools.text("VideoDescription", video="a.mp4", frame_skip=1)).splitlines()
    assert "no sound. A call looks at 8 frames at most" in head
    assert len(lines) == len(server.requests) == 8
    assert lines[-1] == "Frame 39 (3.90 s): Grey number 39."


async def test_an_endpoints_objects_are_named(tmp_path):
    save_ramp(tmp_path / "a.mp4", seconds=2)
    with ModelServer(json.dumps([{"label": "dog", "box": [0, 0, 500, 500], "confidence": 0.8}]), "[]") as server:
        async with connect(tmp_path, vision=endpoint(server)) as tools:
            _, *lines = (await tools.text("VideoObjectDetection", video="a.mp4")).splitlines()
    assert lines == ["Frame 0 (0.00 s): dog (0, 0, 48, 32), score 80", "Frame 10 (1.00 s): No object found."]


async def test_the_words_of_each_slide_are_read(tmp_path):
    slides = [Image.new("RGB", (320, 240), "white") for _ in range(2)]
    for slide, words in zip(slides, ["Gate 12", "Boarding"], strict=True):
        ImageDraw.Draw(slide).text((40, 90), words, "black", font_for(words, 40))
    write_video(tmp_path / "a.mp4", [slide for slide in slides for _ in range(5)], 5)
    async with connect(tmp_path) as tools:
        _, *lines = (await tools.text("VideoOCR", video="a.mp4")).splitlines()
    assert lines == ["Frame 0 (0.00 s): Gate 12", "Frame 5 (1.00 s): Boarding"]


@pytest.mark.real
async def test_the_local_models_see_a_person_in_a_video(tmp_path):
    write_video(tmp_path / "a.mp4", [Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False))], 1)
    async with connect(tmp_path) as tools:
        assert "flag" in await tools.text("VideoDescription", video="a.mp4")
        objects = await tools.text("VideoObjectDetection", video="a.mp4")
    assert objects.count("person (") == 1
