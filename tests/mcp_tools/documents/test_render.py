import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from mcp_tools.documents import read_document
from mcp_tools.documents.render import CannotDraw, RendererMissing, advice, installed, render
from tests.support.documents import rewrite

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.fixture
def workspace(tmp_path):
    (folder := tmp_path / "work space").mkdir()
    return folder


@pytest.fixture
def draw(workspace, tmp_path):
    return lambda name, **options: render(workspace / name, workspace, tmp_path / "cache", **options)


def needs(program):
    return lambda test: pytest.mark.real(pytest.mark.skipif(not shutil.which(program), reason=f"no {program}")(test))


def share(picture, colour):
    return (np.abs(np.asarray(picture, int) - colour).sum(axis=2) < 40).mean()


def save_square(path, colour):
    from PIL import Image

    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (300, 300), colour).save(path)


def test_without_the_programs_the_advice_says_what_is_missed(workspace, draw, monkeypatch):
    monkeypatch.setenv("PATH", str(workspace))
    (workspace / "page.html").write_text("<p>Hello</p>")

    assert installed() == {}
    assert ["PPTX" in line for line in advice({})] == [True, False]
    assert "apt install chromium" in advice({"libreoffice": "7.4"})[0]
    with pytest.raises(RendererMissing, match="apt install chromium"):
        draw("page.html")


def test_other_formats_and_programs_that_the_run_lacks_draw_nothing(workspace, draw):
    (workspace / "page.html").write_text("<p>Hello</p>")
    (workspace / "notes.txt").write_text("Hello")

    assert draw("notes.txt") is None
    assert draw("page.html", programs={}) is None
    assert draw("page.html", programs={"libreoffice": "7.4"}) is None


def test_a_damaged_file_and_a_link_out_of_the_workspace_are_the_files_fault(workspace, draw):
    (workspace / "deck.pptx").write_text("not a deck")
    (workspace.parent / "outside.html").write_text("<p>Hello</p>")
    (workspace / "link.html").symlink_to(workspace.parent / "outside.html")

    with pytest.raises(CannotDraw, match="corrupt"):
        draw("deck.pptx")
    with pytest.raises(CannotDraw, match="outside the workspace"):
        draw("link.html")


def test_a_program_that_does_not_start_is_not_the_files_fault(workspace, draw, monkeypatch):
    program = workspace.parent / "bin" / "chromium"
    program.parent.mkdir()
    program.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Chromium 1.2.3')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    (workspace / "page.html").write_text("<p>Hello</p>")

    assert installed() == {"chromium": "1.2.3"}
    with pytest.raises(RendererMissing, match="did not start"):
        draw("page.html")


@needs("soffice")
def test_text_that_runs_off_a_slide_reaches_the_edge_of_its_picture(workspace, draw):
    from pptx import Presentation

    deck = Presentation()
    for lines in (3, 16):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = "Findings"
        slide.placeholders[1].text = "\n".join(f"Finding number {n} of the survey" for n in range(lines))
    deck.save(workspace / "deck.pptx")

    fitting, overfull = (np.asarray(picture.convert("L")) for picture in draw("deck.pptx").pictures())

    assert fitting[-60:].min() == 255
    assert overfull[-60:].min() < 50


@needs("soffice")
def test_a_wide_sheet_stays_in_one_piece_with_its_formulas_computed(workspace, draw):
    from openpyxl import Workbook

    book = Workbook()
    book.active.append([*range(101, 121), "=SUM(A1:T1)"])
    book.save(workspace / "wide.xlsx")

    pages = draw("wide.xlsx")

    assert pages.count == 1
    assert "2210" in read_document(pages.folder / "pages.pdf")


@needs("soffice")
def test_callers_at_once_share_one_drawing_and_a_linked_picture_is_not_read(workspace, draw, tmp_path):
    from docx import Document

    save_square(tmp_path / "outside.png", RED)
    save_square(tmp_path / "inside.png", GREEN)
    document = Document()
    document.add_picture(str(tmp_path / "inside.png"))
    blip = document.add_picture(str(tmp_path / "outside.png"))._inline.xpath(".//a:blip")[0]
    embed, number = blip.attrib.items()[0]
    link = document.part.relate_to((tmp_path / "outside.png").as_uri(), document.part.rels[number].reltype, True)
    del blip.attrib[embed]
    blip.set(embed.replace("embed", "link"), link)
    document.save(workspace / "a.docx")
    shutil.copy(workspace / "a.docx", workspace / "b.docx")

    with ThreadPoolExecutor() as callers:
        (pages,) = set(callers.map(draw, ["a.docx", "b.docx", "a.docx"]))

    assert share(pages.pictures()[0], GREEN) > 0.05
    assert share(pages.pictures()[0], RED) == 0
    assert draw("a.docx", seconds=0.001) == pages


@needs("soffice")
def test_a_file_that_libreoffice_refuses_is_the_files_fault(workspace, draw):
    from docx import Document

    Document().save(workspace / "a.docx")
    rewrite(workspace / "a.docx", "word/document.xml", lambda xml: xml[:-40])

    with pytest.raises(CannotDraw, match=r"a\.docx"):
        draw("a.docx")


@needs("chromium")
def test_a_page_shows_its_own_files_and_nothing_from_outside(workspace, draw, tmp_path):
    save_square(workspace / "img" / "own one.png", GREEN)
    save_square(tmp_path / "outside.png", RED)
    (workspace / "link.png").symlink_to(tmp_path / "outside.png")
    (workspace / "site").mkdir()
    (workspace / "site" / "look.css").write_text("footer {margin-top: 1500px; height: 400px}")
    (workspace / "site" / "app.js").write_text("alert(1); document.querySelector('footer').style.background = 'blue'")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        (workspace / "site" / "index.html").write_text(
            f"""<link rel=stylesheet href=look.css><script type=module src=app.js></script>
            <img src="../img/own one.png"><img src="../../outside.png"><img src="../link.png">
            <img src="{(tmp_path / "outside.png").as_uri()}"><img src="http://{address}/a.png">
            <script>new WebSocket("ws://{address}")</script><footer></footer>"""
        )
        pages = draw("site/index.html")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()

    first, *_, last = pages.pictures()
    assert share(first, GREEN) > 0.05
    assert share(first, RED) == 0
    assert share(last, BLUE) > 0.3
    assert "127.0.0.1" in pages.note

    (workspace / "site" / "look.css").write_text("footer {width: 2000px; height: 400px}")
    poster = draw("site/index.html")
    assert poster.count == 1
    assert "wider" in poster.note


@needs("chromium")
def test_a_page_that_never_finishes_is_stopped_and_leaves_no_process(workspace, draw, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (workspace / "page.html").write_text("<script>while (true) {}</script>")

    with pytest.raises(CannotDraw, match="15 seconds"):
        draw("page.html", seconds=15)

    assert not [p for p in psutil.process_iter(["cmdline"]) if str(tmp_path) in " ".join(p.info["cmdline"] or ())]
    assert not list(tmp_path.glob("gta-render-*"))
