import shutil

import docx
import openpyxl
import pptx

from evaluation.report import write_report
from evaluation.report.previews import input_pictures, previews
from harnesses.cli import main
from tests.support.made_up_runs import cell, manifest_of, read_summary, trial, write_run


def packs(folder):
    return {path.name: path.stat().st_ino for path in (folder / "report-traces").iterdir()}


def test_the_summary_is_made_from_the_manifest_and_the_last_line_of_each_trial(tmp_path, capsys):
    write_run(tmp_path, [*cell("a", [None, 1]), *cell("b", [0, 0]), trial(0, "a", 1)])
    assert main(["report", str(tmp_path), "--baseline", "a"]) == 0
    summary = read_summary(tmp_path)
    assert [(each["score"], each["unscored"]) for each in summary["cells"]] == [(1, 0), (0, 0)]
    assert summary["comparisons"][0]["diff"] == -1
    assert "report.html" in capsys.readouterr().out


def test_a_run_with_no_trials_has_a_report_and_a_folder_with_no_run_has_an_error(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 2
    assert "not a run folder" in capsys.readouterr().err
    assert main(["report", str(write_run(tmp_path, [], manifest_of(cell("a", [1]))))]) == 1
    assert read_summary(tmp_path)["cells"] == []


def test_only_the_traces_that_changed_are_packed_again(tmp_path):
    trials = cell("a", [1] * 70)
    write_report(write_run(tmp_path, trials))
    before = packs(tmp_path)
    write_report(write_run(tmp_path, [*trials, trial(69, "a", 0)]))
    after = packs(tmp_path)
    assert (len(before), len(after), len(before.items() & after.items())) == (3, 3, 2)


def test_a_record_cannot_lead_out_of_the_run_folder(tmp_path, capsys):
    assert main(["report", str(write_run(tmp_path, [trial(0, "a", 1, dir="../elsewhere")]))]) == 2
    assert "outside the run folder" in capsys.readouterr().err


def test_previews_stay_inside_the_workspace(tmp_path):
    (workspace := tmp_path / "workspace").mkdir()
    (tmp_path / "secret.txt").write_text("secret")
    (workspace / "link.txt").symlink_to(tmp_path / "secret.txt")
    assert {each["kind"] for each in previews(workspace, ["link.txt", "../secret.txt", "gone.txt"])} == {"missing"}


def test_the_tasks_own_pictures_are_told_from_deliverables(tmp_path):
    (tmp_path / "image").mkdir()
    for name in ("image/given.JPG", "made.png", "given.svg"):
        (tmp_path / name).touch()
    assert input_pictures(tmp_path, ["made.png"]) == ["image/given.JPG"]


def test_previews_of_documents(tmp_path):
    document = docx.Document()
    document.add_paragraph("Fish & chips")
    for place, text in zip(document.add_table(1, 2).rows[0].cells, ("cod", "4"), strict=True):
        place.text = text
    document.save(tmp_path / "a.docx")
    workbook = openpyxl.Workbook()
    workbook.active.append(["cod", 4.5, "=B1*2"])
    workbook.save(tmp_path / "a.xlsx")
    slides = pptx.Presentation()
    slides.slides.add_slide(slides.slide_layouts[0]).shapes.title.text = "Menu"
    slides.save(tmp_path / "a.pptx")
    (tmp_path / "page.pdf").write_text("<script>")
    shutil.copy(tmp_path / "page.pdf", tmp_path / "broken.docx")
    found = previews(tmp_path, ["a.docx", "a.xlsx", "a.pptx", "broken.docx", "page.pdf"])
    assert [each["text"] for each in found[:4]] == [
        "Fish & chips\ncod | 4",
        "[sheet 1]\ncod | 4.5 | =B1*2",
        "[slide 1]\nMenu",
        "",
    ]
    assert found[4]["kind"] == "other"
