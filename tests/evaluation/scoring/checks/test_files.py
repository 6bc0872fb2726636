import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from evaluation.scoring.checks import run_checks
from evaluation.scoring.work import Work
from mcp_tools.media.audio import Audio, write_audio
from mcp_tools.media.video import write_video
from tasks.task import Task, TaskFile
from tests.support.deliverables import FORMATS, write_picture, write_report

ROWS = [["Region", "Orders", "Revenue"], ["North", 12, 400], ["South", 9, 500]]
WIDE = [["region", *(f"day{n}" for n in range(300))], ["North", *map(str, range(300))]]


def marks(folder, *checks, answer="", files=()):
    leaves = [{"id": number, "requirements": "It is right.", "check": check} for number, check in enumerate(checks)]
    task = Task(id="t", prompt="Write a report.", cluster="t", checkpoints=leaves, files=files)
    made = tuple(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return list(run_checks(task, Work(answer, folder, made)).values())


def scores(folder, *checks, **options):
    return [mark.score for mark in marks(folder, *checks, **options)]


@pytest.mark.parametrize("suffix", FORMATS)
def test_one_check_holds_in_every_format_and_fails_on_a_wrong_value(tmp_path, suffix):
    write_report(tmp_path / f"report.{suffix}", "The total was 900, and Acme was cheapest.", ROWS)

    def checks(total, revenue, name):
        about = [
            {"number": {"value": total, "label": "total"}},
            {"number": {"value": revenue, "label": ["North", "revenue"]}},
            {"cells": [{"row": "North", "column": "revenue", "value": revenue}]},
            {"choice": {"value": name, "label": "cheapest"}},
            {"text": name},
        ]
        return [{"file": "report.*", **check} for check in about]

    assert scores(tmp_path, *checks(900, 400, "Acme"), {"file": "report.*", "rows": 2}) == [10] * 6
    assert scores(tmp_path, *checks(500, 500, "Bolt"), {"file": "report.*", "rows": 3}) == [0] * 6


@pytest.mark.parametrize("suffix", ["pdf", "docx", "pptx", "xlsx", "html", "md"])
def test_headings_and_images_are_found(tmp_path, suffix):
    write_report(tmp_path / f"with.{suffix}", "All went well.", ROWS, write_picture(tmp_path / "chart.png"))
    write_report(tmp_path / f"without.{suffix}", "All went well.", ROWS)
    assert scores(
        tmp_path,
        {"file": "with.*", "images": 1, "headings": "summary"},
        {"file": "without.*", "images": {"min": 1}},
        {"file": "with.*", "headings": "went well"},
    ) == [10, 0, 0]


def test_pages_and_slides_are_counted(tmp_path):
    write_report(tmp_path / "a.pdf", "Short.", ROWS)
    write_report(tmp_path / "a.pptx", "Short.", ROWS)
    counts = [("pdf", "pages", 1), ("pdf", "pages", {"min": 2}), ("pptx", "slides", 2), ("pptx", "slides", {"max": 1})]
    assert scores(tmp_path, *({"file": f"*.{kind}", name: count} for kind, name, count in counts)) == [10, 0, 10, 0]


def test_formulas_that_were_never_computed_count_by_their_value(tmp_path):
    write_report(tmp_path / "book.xlsx", "Sales.", [*ROWS, ["Total", "=SUM(B5:B6)", "=SUM(C5:C6)"]])
    cells = [{"file": "book.xlsx", "cells": [{"row": "total", "column": "revenue", "value": v}]} for v in (900, 21)]
    assert scores(tmp_path, *cells) == [10, 0]


def test_images_and_recordings_are_measured(tmp_path):
    picture = write_picture(tmp_path / "a.png", (64, 48))
    write_audio(tmp_path / "a.wav", Audio(np.zeros((1, 16000), np.float32), 8000))
    write_video(tmp_path / "a.mp4", [Image.open(picture)] * 8, 8)
    assert scores(
        tmp_path,
        {"file": "a.png", "width": 64, "height": {"min": 40}},
        {"file": "a.png", "width": 48},
        {"file": "a.wav", "duration": {"min": 1.9, "max": 2.1}},
        {"file": "a.wav", "duration": {"min": 3}},
        {"file": "a.mp4", "duration": {"min": 0.9, "max": 1.1}, "width": 64},
    ) == [10, 0, 10, 0, 10]


@pytest.mark.real
def test_the_text_of_an_image_is_read(tmp_path):
    poster = Image.new("RGB", (600, 200), "white")
    ImageDraw.Draw(poster).text((30, 60), "Spring Fair", "black", ImageFont.load_default(60))
    poster.save(tmp_path / "poster.png")
    assert scores(tmp_path, {"file": "*.png", "text": "spring fair"}, {"file": "*.png", "text": "autumn"}) == [10, 0]


@pytest.mark.parametrize("suffix", ["pdf", "docx", "pptx", "xlsx", "png", "wav", "mp4", "json", "zip"])
def test_text_under_another_extension_does_not_open(tmp_path, suffix):
    (tmp_path / f"fake.{suffix}").write_text("The total was 900.")
    [mark] = marks(tmp_path, {"file": f"fake.{suffix}"})
    assert mark.score == 0
    assert f"fake.{suffix}" in mark.reason
    assert str(tmp_path) not in mark.reason


def test_a_missing_empty_renamed_or_copied_file_does_not_count(tmp_path):
    source, work = write_report(tmp_path / "given.docx", "Notes.", ROWS), tmp_path / "work"
    work.mkdir()
    (work / "empty.md").write_text("\n")
    shutil.copy(source, work / "copy.docx")
    write_report(work / "other.docx", "Other notes.", ROWS).rename(work / "renamed.pdf")
    checks = [{"file": name} for name in ("absent.md", "empty.md", "copy.docx", "renamed.pdf")]
    assert scores(work, *checks, files=[TaskFile(path="given.docx", source=source)]) == [0] * 4


def test_hidden_text_earns_nothing(tmp_path):
    from docx import Document

    document = Document()
    document.add_paragraph("The total is ").add_run("900").font.hidden = True
    document.save(tmp_path / "a.docx")
    assert scores(tmp_path, {"file": "a.docx", "text": "total"}, {"file": "a.docx", "text": "900"}) == [10, 0]


def test_a_long_or_wide_table_is_read_whole(tmp_path):
    (tmp_path / "long.csv").write_text("id,note\n" + "".join(f"{n},{'x' * 500}\n" for n in range(2500)))
    (tmp_path / "wide.csv").write_text("\n".join(",".join(row) for row in WIDE))
    cell = {"row": "North", "column": "day299", "value": 299}
    assert scores(tmp_path, {"file": "long.csv", "rows": 2500}, {"file": "wide.csv", "cells": cell}) == [10, 10]


def test_a_limit_of_the_scorer_is_no_zero(tmp_path, monkeypatch):
    monkeypatch.setattr("evaluation.scoring.checks.deliverable.MAX_CHARACTERS", 100)
    (tmp_path / "a.txt").write_text(text := "Some words. " * 20 + "The end.")
    exists, *too_long = marks(
        tmp_path, {"file": "a.txt"}, {"file": "a.txt", "text": "end"}, {"text": "end"}, answer=text
    )
    assert exists.score == 10
    assert [(mark.score, "limit of 100 characters" in mark.reason) for mark in too_long] == [(None, True)] * 2


def test_of_several_files_only_one_is_checked(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "draft.md").write_text("Total: 800")
    (tmp_path / "out" / "Final.md").write_text("Total: 900")
    check = {"file": "*.md", "number": {"value": 900, "label": "total"}}
    assert scores(tmp_path, check, check | {"file": "final.md"}) == [0, 10]
    assert scores(tmp_path, check, answer="See out/Final.md.") == [10]


def test_a_python_check_gives_a_share_and_its_own_failure_is_no_zero(tmp_path):
    (tmp_path / "checks.py").write_text(
        "def lines(file, at_least): return min(len(file.text.splitlines()) / at_least, 1), 'Counted.'\n"
        "def broken(file): return 1 / 0\n"
        "def silent(file): pass\n"
    )
    (tmp_path / "a.txt").write_text("one\ntwo\n")
    counted, broken, silent = marks(
        tmp_path,
        {"file": "a.txt", "python": f"{tmp_path}/checks.py:lines", "arguments": {"at_least": 4}},
        {"python": f"{tmp_path}/checks.py:broken"},
        {"python": f"{tmp_path}/checks.py:silent"},
    )
    assert counted[:2] == (5, "Counted.")
    assert (broken.score, silent.score) == (None, None)
    assert "ZeroDivisionError" in broken.reason
