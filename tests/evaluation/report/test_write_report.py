import time

import pytest

from evaluation.records.conditions import Analysis, Budget
from evaluation.records.folder import read_manifest
from evaluation.records.manifest import HarnessEntry
from evaluation.report import remove_answers, write_report
from evaluation.report.previews import input_files, previews
from evaluation.report.traces import packing_ahead
from harnesses.cli import main
from harnesses.storage.run_folder import RunFolder
from harnesses.study.planning import task_entry
from tasks.load import load_tasks
from tests.support.made_up_runs import cell, manifest_of, read_summary, trial, write_run
from tests.support.runs import write


def packs(folder):
    return {path.name: path.stat().st_ino for path in (folder / "report-traces").glob("*.js")}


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


def test_packs_that_were_written_during_the_run_are_not_written_again(tmp_path):
    write_run(tmp_path, trials := cell("a", [1] * 40))
    reported = []
    with packing_ahead(tmp_path, read_manifest(tmp_path), reported.append) as report:
        for record in trials:
            report(record)
        deadline = time.monotonic() + 60
        while not packs(tmp_path) and time.monotonic() < deadline:
            time.sleep(0.01)
    before = packs(tmp_path)
    write_report(tmp_path)
    after = packs(tmp_path)
    assert reported == trials
    assert (len(before), len(after), len(before.items() & after.items())) == (1, 2, 1)


def test_a_record_cannot_lead_out_of_the_run_folder(tmp_path, capsys):
    assert main(["report", str(write_run(tmp_path, [trial(0, "a", 1, dir="../elsewhere")]))]) == 2
    assert "outside the run folder" in capsys.readouterr().err


def test_previews_stay_inside_the_workspace(tmp_path):
    (workspace := tmp_path / "workspace").mkdir()
    (tmp_path / "secret.txt").write_text("secret")
    (workspace / "link.txt").symlink_to(tmp_path / "secret.txt")
    (workspace / "up").symlink_to(tmp_path)
    paths = ["link.txt", "up/secret.txt", "../secret.txt", str(tmp_path / "secret.txt"), "..", "gone.txt"]
    assert {each["kind"] for each in previews(workspace, paths)} == {"missing"}


def test_the_tasks_own_files_are_told_from_deliverables(tmp_path):
    (tmp_path / "image").mkdir()
    for name in ("image/given.JPG", "made.png", "given.csv"):
        (tmp_path / name).touch()
    assert input_files(tmp_path, ["made.png"]) == ["given.csv", "image/given.JPG"]


@pytest.fixture
def answered(tmp_path):
    """A run of one task, and the command that reports it with its answer."""
    tasks = write(tmp_path / "tasks.yaml", "- {id: '0', prompt: What is the word?, answer: zanzibar}")
    trials = cell("a", [0])
    manifest = manifest_of(trials, tasks={"0": task_entry(load_tasks(str(tasks))[0])})
    return write_run(tmp_path / "run", trials, manifest), ["report", str(tmp_path / "run"), "--tasks", str(tasks)]


def holding_the_answer(run):
    return [path.name for path in run.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()]


def test_the_expected_answer_is_in_the_page_alone_and_can_be_taken_out(answered):
    run, command = answered
    assert main(command) == 0
    assert holding_the_answer(run) == ["report.html"]
    remove_answers(run)
    bare = (run / "report.html").read_bytes()
    assert holding_the_answer(run) == []
    write_report(run)
    assert (run / "report.html").read_bytes() == bare


def test_no_answer_is_written_while_the_run_goes_on(answered, capsys):
    run, command = answered
    with RunFolder.locked(run):
        assert main(command) == 2
    assert "still running" in capsys.readouterr().err
    assert holding_the_answer(run) == []


def test_a_task_that_changed_shows_no_answer(answered, tmp_path, capsys):
    run, command = answered
    write(tmp_path / "tasks.yaml", "- {id: '0', prompt: What is the other word?, answer: zanzibar}")
    assert main(command) == 0
    assert "changed since the run: 0" in capsys.readouterr().err
    assert holding_the_answer(run) == []


def test_a_damaged_audit_is_named_and_costs_no_report(answered, capsys):
    run, command = answered
    (run / "audit.json").write_text("{")
    assert main(command) == 0
    assert "audit.json is damaged" in capsys.readouterr().err


def test_a_report_hides_the_passwords_that_a_stored_run_holds(tmp_path):
    first, second = "a.py:run,password=Hunter2One", "a.py:run,password=Hunter2Two"
    trials = [trial(0, first, 1, dir="trials/one"), trial(0, second, 0, dir="trials/two")]
    harnesses = {
        label: HarnessEntry(name="a.py:run", options={"password": label[-10:]}, spec=label, budget=Budget())
        for label in (first, second)
    }
    flags = {"harness": (first, second), "model": (trials[0].model,), "mcp-server": ("db --password Hunter2Db",)}
    write_run(tmp_path, trials, manifest_of(trials, harnesses, flags=flags))
    summary = write_report(tmp_path, Analysis(baseline=second))
    page = (tmp_path / "report.html").read_text()
    assert "Hunter2" not in page
    assert "db --password [hidden]" in page
    assert [each.score for each in summary.cells] == [1, 0]
    assert summary.baseline == summary.cells[1].harness == "a.py:run,password=[hidden] (2)"
