"""Drawn pages on their way to the judge."""

import zipfile
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from pptx import Presentation
from pptx.util import Inches, Pt

from evaluation.scoring.scorer import Capacity
from mcp_tools.documents.render import installed
from tests.evaluation.scoring.judge.test_judge import ROWS, judged
from tests.support.deliverables import write_picture, write_report
from tests.support.documents import rewrite

BOTH = {"libreoffice": "7", "chromium": "150"}


@pytest.fixture
def renderer():
    if (found := installed()).keys() != BOTH.keys():
        pytest.skip("needs LibreOffice and Chromium")
    return found


def pixels(picture):
    return np.asarray(Image.open(BytesIO(picture.data)).convert("RGB"), dtype=int)


async def test_a_renderer_on_record_that_is_gone_leaves_the_trial_unscored(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    write_report(tmp_path / "a.docx", "One page.", ROWS)
    judge, scored = await judged(tmp_path, renderer=BOTH)
    assert (scored.grade, judge.requests) == (None, [])
    assert "apt install libreoffice" in scored.error
    # Nothing is drawn by a program that the run lacks, or for a judge that cannot see.
    for scoring in ({}, {"renderer": {"chromium": "150"}}, {"renderer": BOTH, "judge_pictures": 0}):
        judge, scored = await judged(tmp_path, **scoring)
        assert (scored.grade.cut, judge.pictures) == ((), [])


@pytest.mark.real
async def test_text_that_runs_off_a_slide_reaches_the_judge_as_a_picture(tmp_path, renderer):
    deck = Presentation()
    for text in ("This fits.", "This headline is far too long for the slide that it stands on, and runs off it."):
        box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(
            Inches(1), Inches(3), Inches(24), Inches(1)
        )
        box.text_frame.text, box.text_frame.word_wrap = text, True
        box.text_frame.paragraphs[0].runs[0].font.size = Pt(44)
    deck.save(tmp_path / "deck.pptx")
    judge, scored = await judged(tmp_path, renderer=renderer)
    at_edge = [bool((pixels(picture)[:, -20:] < 100).any()) for picture in judge.pictures]
    assert (at_edge, scored.grade.cut) == ([False, True], ())
    assert "and runs off it" in judge.evidence
    assert "Slide 2:" in judge.evidence


@pytest.mark.real
async def test_files_are_drawn_while_there_is_room_and_a_zipped_page_finds_its_style(tmp_path, renderer):
    write_report(tmp_path / "a.xlsx", "A sheet.", ROWS)
    with zipfile.ZipFile(tmp_path / "site.zip", "w") as site:
        site.writestr("pages/index.html", '<link rel="stylesheet" href="../style.css"><h1>Red</h1>')
        site.writestr("pages/more/third.html", "<h1>No room</h1>")
        site.writestr("style.css", "html {background: red}")
    judge, scored = await judged(tmp_path, renderer=renderer, capacity=Capacity(pictures=2))
    sheet, page = map(pixels, judge.pictures)
    assert sheet.min() < 100
    assert np.abs(page[-1, -1] - (255, 0, 0)).max() < 10
    assert "deliverable 'site.zip/pages/more/third.html': its layout" in scored.grade.cut
    assert str(tmp_path) not in judge.evidence


@pytest.mark.real
async def test_a_file_that_cannot_be_drawn_is_judged_by_its_text_and_images(tmp_path, renderer):
    (made := tmp_path / "made").mkdir()
    path = write_report(made / "a.docx", "purple walrus quota", ROWS, write_picture(tmp_path / "b.png"))
    rewrite(path, "word/fontTable.xml", lambda xml: xml[:-40])
    judge, scored = await judged(made, renderer=renderer)
    assert "purple walrus quota" in judge.evidence
    assert "Left out of this view: its layout, which could not be drawn" in judge.evidence
    assert (len(judge.pictures), len(scored.grade.cut), str(tmp_path) in judge.evidence) == (1, 1, False)
