import re

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from mcp_tools.core.errors import ToolError
from mcp_tools.media.fonts import font_for
from mcp_tools.media.images import open_image
from mcp_tools.media.ocr import read_lines
from tests.support.tools import connect


def sign(mode="RGB", paper="white", ink="black", size=(320, 240)):
    image = Image.new(mode, size, paper)
    ImageDraw.Draw(image).text((20, 10), "TOTAL 42.50", ink, font_for("", 32))
    return image


def sideways(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    sign().rotate(90, expand=True).save(path, "JPEG", exif=exif)


SAVED = {
    "webp named jpg": lambda path: sign().save(path, "WEBP"),
    "exif rotation": sideways,
    "cmyk": lambda path: sign().convert("CMYK").save(path, "JPEG"),
    "alpha": lambda path: sign("RGBA", (0, 0, 0, 0)).save(path, "PNG"),
    "palette": lambda path: sign().quantize(16).save(path, "GIF"),
    "16 bits": lambda path: Image.fromarray(np.asarray(sign("L"), np.uint16) * 250 + 300).save(path, "PNG"),
}


@pytest.mark.parametrize("form", SAVED)
def test_an_image_opens_as_a_viewer_shows_it(tmp_path, form):
    SAVED[form](tmp_path / "a.jpg")
    opened = open_image(tmp_path / "a.jpg")
    assert (opened.mode, opened.size) == ("RGB", (320, 240))
    assert np.abs(np.asarray(opened, int) - np.asarray(sign(), int)).mean() < 2


def test_white_on_transparent_stays_visible(tmp_path):
    sign("RGBA", (0, 0, 0, 0), "white").save(tmp_path / "a.png")
    assert open_image(tmp_path / "a.png").convert("L").getextrema() == (0, 255)


async def test_bad_images_are_refused_with_the_cause(tmp_path):
    sign().save(tmp_path / "whole.png")
    (tmp_path / "torn.png").write_bytes((tmp_path / "whole.png").read_bytes()[:500])
    (tmp_path / "text.png").write_text("<html>Not found</html>")
    (tmp_path / "empty.png").touch()
    Image.new("1", (9000, 9000)).save(tmp_path / "large.png")
    (tmp_path / "vast.png").write_bytes(b"P4 50000 50000 ")
    causes = {"torn": "damaged", "text": "not an image", "empty": "not an image", "large": "64 mega", "vast": "64 mega"}
    async with connect(tmp_path) as tools:
        for name, cause in causes.items():
            assert cause in await tools.error("OCR", image=f"{name}.png")


async def test_ocr_gives_upright_text_and_its_box(tmp_path):
    sideways(tmp_path / "photo.jpg")
    async with connect(tmp_path) as tools:
        text = await tools.text("OCR", image="photo.jpg")
        assert (await tools.call("OCR", image="photo")).cached
    *box, words = re.fullmatch(r"\((\d+), (\d+), (\d+), (\d+)\) (.*)", text).groups()
    assert words == "TOTAL 42.50"
    assert list(map(int, box)) == pytest.approx(font_for("", 32).getbbox(words) + np.array([20, 10, 20, 10]), abs=12)


def test_ocr_reads_a_thin_strip():
    [line] = read_lines(sign(size=(700, 56)))
    assert line.text == "TOTAL 42.50"
    assert line.box == pytest.approx((20, 16, 220, 40), abs=16)


async def test_image_quality(tmp_path):
    Image.fromarray(np.indices((8, 8)).sum(axis=0).astype(np.uint8) % 2 * 10).save(tmp_path / "board.png")
    sign().filter(ImageFilter.GaussianBlur(4)).save(tmp_path / "blurred.png")
    async with connect(tmp_path) as tools:
        # Each square differs by 10 from its four neighbours, so the Laplacian is 40 or -40.
        assert "is sharp. Variance of the Laplacian: 1600.00" in await tools.text("ImageQualityTest", image="board.png")
        assert "is blurry" in await tools.text("ImageQualityTest", image="blurred.png")


def ink(path, color=(255, 0, 0)):
    rows, columns = np.nonzero((np.asarray(Image.open(path)) == color).all(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.fixture
def page(tmp_path):
    Image.new("RGB", (900, 600), "white").save(tmp_path / "page.png")
    return tmp_path


async def test_draw_box(page):
    async with connect(page) as tools:
        assert ink(await tools.file("DrawBox", image="page.png", bbox="(50, 60, 200, 150)")) == (50, 60, 200, 150)
        assert ink(await tools.file("DrawBox", image="page.png", bbox=[800, -5, 999, 90])) == (800, 0, 900, 90)
        labelled = await tools.file("DrawBox", image="page.png", bbox=[50, 60, 200, 150], annotation="Exit")
        assert ink(labelled)[1] < 50
        named = await tools.file("DrawBox", image="page.png", bbox=[1, 1, 9, 9], filename="boxed.jpg")
        assert Image.open(named).format == "JPEG"
        assert "900 by 600" in await tools.error("DrawBox", image="page.png", bbox=[901, 0, 950, 50])
    assert Image.open(page / "page.png").getcolors() == [(900 * 600, (255, 255, 255))]


@pytest.mark.parametrize(
    ("position", "third"), [("lt", (0, 0)), ("mm", (1, 1)), ("rb", (2, 2)), ("TM", (1, 0)), ("bottom left", (0, 2))]
)
async def test_add_text_by_name_of_place(page, position, third):
    async with connect(page) as tools:
        left, top, right, bottom = ink(await tools.file("AddText", image="page.png", text="Hi", position=position))
    assert (left // 300, top // 200) == (right // 300, bottom // 200) == third


async def test_add_text_at_a_point_and_within_the_picture(page):
    async with connect(page) as tools:
        made = await tools.file("AddText", image="page.png", text="Привет", position=[100, 400], color="(0, 0, 255)")
        left, _, _, bottom = ink(made, (0, 0, 255))
        assert (left, bottom) == pytest.approx((100, 400), abs=6)
        left, top, right, bottom = ink(await tools.file("AddText", image="page.png", text="word " * 60, position="mb"))
        assert 0 < left < right < 900
        assert 0 < top < bottom - 100 < 500
        assert "position must be" in await tools.error("AddText", image="page.png", text="a", position="here")
        assert "Unknown color" in await tools.error("AddText", image="page.png", text="a", position="mt", color="loud")


async def test_chinese_is_drawn_without_a_font_of_the_systems(page, monkeypatch):
    monkeypatch.setattr("mcp_tools.media.fonts.FONT_FOLDERS", ())
    async with connect(page) as tools:
        made = await tools.file("AddText", image="page.png", text="欢迎光临", position="mm")
        assert "欢迎光临" in await tools.text("OCR", image=str(made.relative_to(page)))


def test_characters_that_no_font_has_are_refused():
    with pytest.raises(ToolError, match="No installed font"):
        font_for("\U0002a6d5\U00030000\U00018b00\U00017000 a", 12)
