import re

import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image

from tests.support.media import endpoint, save_flag
from tests.support.media_service import picture_in
from tests.support.model_server import ModelServer
from tests.support.tools import connect


def save_portrait(path):
    """Grace Hopper in uniform, 512 by 600, before a flag and a blue wall."""
    Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).save(path)


async def test_an_endpoint_is_shown_the_picture_once(tmp_path):
    save_flag(tmp_path / "a.png", (4000, 2000))
    with ModelServer("<think>Hm.</think> A red and blue flag.") as server:
        async with connect(tmp_path, vision=endpoint(server)) as tools:
            for _ in range(2):
                assert await tools.text("ImageDescription", image="a.png") == "A red and blue flag."
    [request] = server.requests
    assert picture_in(request.images[0]).size == (1536, 768)


async def test_an_endpoint_is_shown_only_the_region(tmp_path):
    save_flag(tmp_path / "a.png")
    with ModelServer("Blue.") as server:
        async with connect(tmp_path, vision=endpoint(server)) as tools:
            arguments = {"image": "a.png", "attribute": "color"}
            assert await tools.text("RegionAttributeDescription", bbox=[120, 0, 900, 50], **arguments) == "Blue."
            assert "200 by 100" in await tools.error("RegionAttributeDescription", bbox="300,0,400,50", **arguments)
    [request] = server.requests
    region = picture_in(request.images[0])
    assert (region.size, "color" in request.text) == ((80, 50), True)
    assert region.getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)


async def test_an_endpoints_boxes_come_in_pixels_with_the_best_first(tmp_path):
    save_flag(tmp_path / "a.png")
    reply = """Here they are:
    ```json
    [{"label": "stripe", "box": [0, 0, 500, 1000], "confidence": 0.6},
     {"label": "stripe", "box": [500, -20, 1100, 500], "confidence": 90},
     {"label": "stripe", "box": [7, 7, 7, 7], "confidence": 1}]
    ```"""
    with ModelServer(reply, reply, "[]", "It is on the left.") as server:
        async with connect(tmp_path, vision=endpoint(server)) as tools:
            best = await tools.text("TextToBbox", image="a.png", text="stripe")
            every = await tools.text("TextToBbox", image="a.png", text="stripe", top1=False)
            assert await tools.text("TextToBbox", image="a.png", text="cat") == "No object found."
            assert "It said: It is on the left." in await tools.error("TextToBbox", image="a.png", text="red")
    assert best == "(100, 0, 200, 50), score 90"
    assert every == f"{best}\n(0, 0, 100, 100), score 60"


@pytest.mark.real
async def test_the_local_model_describes_a_photograph_and_a_region(tmp_path):
    save_portrait(tmp_path / "a.png")
    async with connect(tmp_path) as tools:
        description = await tools.text("ImageDescription", image="a.png")
        colour = await tools.text("RegionAttributeDescription", image="a.png", bbox="400,0,512,300", attribute="color")
    assert re.search("woman|person|man", description)
    assert "flag" in description
    assert "blue" in colour.lower()


@pytest.mark.real
async def test_the_local_detector_finds_what_is_there(tmp_path):
    save_portrait(tmp_path / "a.png")
    async with connect(tmp_path) as tools:
        glasses = await tools.text("TextToBbox", image="a.png", text="glasses", top1=False)
        assert await tools.text("TextToBbox", image="a.png", text="pizza") == "No object found."
        assert "score" in await tools.text("TextToBbox", image="a.png", text="hat " * 50)
    *box, _ = map(int, re.findall(r"\d+", glasses))
    assert box == pytest.approx([180, 170, 350, 230], abs=25)
