"""`report` and `analyze` on several run folders."""

import json

import pytest

from evaluation.records.conditions import Analysis, Budget, Conditions, ModelEntry, ScoringEntry
from evaluation.records.events import read_events
from evaluation.records.folder import read_trials
from harnesses.cli import main
from tests.support.made_up_runs import cell, manifest_of, read_summary, write_run
from tests.support.traces import USUAL, write_trace

OLD, NEW = cell("agent", [0] * 12), cell("agent", [1] * 10) + cell("other", [1] * 10)


def folders(root, **changed):
    old = write_run(root / "old", OLD, manifest_of(OLD, served_as={"m": "m-1"}))
    return str(old), str(write_run(root / "new", NEW, manifest_of(NEW, **changed)))


def test_last_weeks_agent_is_set_against_todays_on_the_tasks_of_both(tmp_path, capsys):
    runs, out = folders(tmp_path), tmp_path / "both"
    write_trace(tmp_path / "old", OLD[0], USUAL)
    assert main(["analyze", *runs, "--json", "--baseline", "agent@old"]) == 0
    printed = capsys.readouterr()
    assert "leaves out 2 trials" in printed.err
    found = json.loads(printed.out)["comparisons"]
    assert [(each["winner"], each["tasks"]) for each in found] == [("agent@new", 10), ("other", 10)]

    assert main(["report", *runs, "--out", str(out), "--baseline", "agent@old"]) == 0
    assert read_summary(out)["comparisons"] == found
    assert len(read_events(out / read_trials(out)[0].dir)) == len(USUAL)
    assert main(["report", *runs, "--out", runs[0]]) == 2
    assert read_trials(tmp_path / "old") == OLD


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"conditions": Conditions(budget=Budget(max_model_calls=9))}, "max_model_calls was 50 and is now 9"),
        ({"conditions": Conditions(scoring=ScoringEntry(answer_rule="strict"))}, "answer_rule was given"),
        ({"models": {"m": ModelEntry(name="m", settings={"temperature": 1})}}, "Model m: temperature"),
        ({"models": {"n": ModelEntry(name="n")}}, "share no model"),
        ({"served_as": {"m": "m-2"}}, "m-1 and m-2"),
        ({"tasks": {"0": manifest_of(OLD).tasks["0"].model_copy(update={"hash": "1"})}}, "Task 0"),
        ({"tasks": {}}, "no task in common"),
        ({"analysis": Analysis(stop_early=True)}, "--stop-early"),
    ],
)
def test_runs_that_differ_in_more_than_their_harnesses_are_refused(tmp_path, capsys, changed, said):
    assert main(["report", *folders(tmp_path, **changed), "--out", str(tmp_path / "both")]) == 2
    assert said in capsys.readouterr().err
    assert not (tmp_path / "both").exists()
