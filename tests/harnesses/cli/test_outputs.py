import resource
import shutil
import subprocess
import sys

import pytest

from evaluation.records.events import EVENTS, NoteEvent, event_line
from evaluation.report import write_report
from harnesses.cli import main
from mcp_tools.core.writing import write_whole
from tests.support.made_up_runs import random_trials, trial, write_run

FORMATS = ["csv", "paper", "atif"]


def made_up(folder, tasks):
    return write_run(folder, random_trials(tasks, ["a", "b"], ["m"]))


def export(run, form, out):
    return ["export", str(run), "--format", form, "--out", str(out)]


def held(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("form", FORMATS)
def test_an_export_replaces_only_its_own_unchanged_files(tmp_path, capsys, form):
    run, out = made_up(tmp_path / "run", 4), tmp_path / "exports/out"
    assert main(export(run, form, out)) == 0
    first = held(out.parent)
    made_up(run, 6)
    assert main(export(run, form, out)) == 0
    assert held(out.parent) != first

    edited = max(path for path, content in held(out.parent).items() if content)
    edited.write_text("my notes")
    before = held(out.parent)
    made_up(run, 8)
    assert main(export(run, form, out)) == 2
    assert f"{edited} exists" in capsys.readouterr().err
    assert held(out.parent) == before


def test_the_export_of_another_run_stays(tmp_path):
    assert main(export(made_up(tmp_path / "one", 4), "csv", tmp_path / "out.csv")) == 0
    assert main(export(made_up(tmp_path / "two", 5), "csv", tmp_path / "out.csv")) == 2


@pytest.mark.parametrize("form", ["csv", "atif"])
def test_an_export_that_runs_out_of_room_leaves_nothing(tmp_path, form):
    run = made_up(tmp_path / "run", 4)
    before = held(tmp_path)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "harnesses", *export(run, form, tmp_path / "new/out")],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, held(tmp_path)) == (2, before)
    assert "File too large" in done.stderr


@pytest.mark.parametrize("lines", [None, 0, 7])
def test_report_keeps_results_that_it_cannot_rebuild(tmp_path, capsys, lines):
    write_report(run := made_up(tmp_path / "run", 4))
    trials = run / "trials.jsonl"
    trials.write_text("".join(trials.read_text().splitlines(keepends=True)[:lines]))
    if lines is None:
        trials.unlink()
        (run / "summary.json").unlink()
    before = held(run)
    assert main(["report", str(run)]) == 2
    assert "trials.jsonl is missing, or lacks" in capsys.readouterr().err
    assert held(run) == before


def test_a_report_with_the_only_copy_of_its_traces_is_kept(tmp_path):
    run = write_run(tmp_path / "run", [record := trial("t", "a", 1, model_calls=1)])
    write_whole(run / record.dir / EVENTS, event_line(NoteEvent(at=0, topic="seen", text="once")))
    write_report(run)
    page = (run / "report.html").read_bytes()
    shutil.rmtree(run / "trials")
    write_report(run)
    assert not list(run.glob("report-earlier*"))

    shutil.rmtree(run / "report-traces")
    for _ in range(2):
        write_report(run)
    assert [path.read_bytes() for path in run.glob("report-earlier*/report.html")] == [page]
    assert (run / "report.html").read_bytes() != page


@pytest.mark.parametrize("module", ["resource", "fcntl"])
def test_compare_says_in_one_line_that_it_needs_unix(tmp_path, module):
    program = f"import sys; sys.modules[{module!r}] = None; from harnesses.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "compare", "--harness", "noop", "--out", tmp_path / "run"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "error: `compare` needs a Unix system. On Windows, run it in WSL.\n")
