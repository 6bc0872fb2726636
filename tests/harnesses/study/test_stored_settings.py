"""Resume, replay and `score` start from a run's stored settings, and not from today's defaults."""

import json

import pytest

from evaluation.records.conditions import Conditions
from harnesses.api import InputError, compare, score
from harnesses.cli import main
from tests.support.model_server import ModelServer
from tests.support.runs import calculating, sums

GIVEN = {"max_model_calls": 7, "timeout": 90, "threshold": 9, "answer_rule": "strict", "user_turns": 3}


def stored(folder):
    return json.loads((folder / "run.json").read_text())


@pytest.fixture
def first(tmp_path):
    """The keywords that name the tasks and the model of a run in `first`."""
    with ModelServer(calculating) as server:
        named = {"tasks": sums(tmp_path, 3), "model": server.spec(), "quiet": True}
        compare(harness="react", only="t1", repeats=2, out=tmp_path / "first", **named, **GIVEN)
        yield named


def test_they_are_stored_as_they_were_given(first, tmp_path):
    run = stored(tmp_path / "first")
    assert GIVEN.items() <= dict(Conditions(**run["conditions"]).flag_values()).items()
    assert (run["format"], run["flags"]["only"]) == (2, ["t1"])


def test_a_new_harness_in_the_folder_gets_them(first, tmp_path):
    before = stored(tmp_path / "first")
    compare(harness="noop", only="t1", out=tmp_path / "first", **first)
    after = stored(tmp_path / "first")
    assert after["conditions"] == before["conditions"]
    assert after["harnesses"]["noop"]["budget"] == before["harnesses"]["react"]["budget"]


def test_it_gets_the_run_s_tasks_and_repeats_too(first, tmp_path):
    found = compare(harness="noop", model=first["model"], out=tmp_path / "first", quiet=True).summary
    assert [(cell["tasks"], cell["trials"], cell["missing"]) for cell in found["cells"]] == [(1, 2, 0)] * 2


def test_a_replay_stops_where_the_run_did(tmp_path):
    named = {"harness": ["react", "noop"], "quiet": True}
    with ModelServer(calculating) as server:
        run = compare(
            tasks=sums(tmp_path, 60), model=server.spec(), stop_early=True, seed=3, out=tmp_path / "a", **named
        )
    again = compare(replay=run.folder, replay_only=True, out=tmp_path / "b", **named)
    assert run.summary["cells"][0]["spared"]
    assert again.summary["comparisons"][0]["stop"] == run.summary["comparisons"][0]["stop"]


def test_a_replay_and_a_new_scoring_get_them_and_the_tasks(first, tmp_path):
    compare(harness="react", replay=tmp_path / "first", replay_only=True, out=tmp_path / "replayed", quiet=True)
    score(from_=tmp_path / "first", out=tmp_path / "scored", quiet=True)
    for name in ("conditions", "tasks", "repeats"):
        assert (
            stored(tmp_path / "replayed")[name] == stored(tmp_path / "scored")[name] == stored(tmp_path / "first")[name]
        )
    bundle = str(tmp_path / "scored.zip")
    assert main(["export", str(tmp_path / "scored"), "--format", "bundle", "--out", bundle]) == 0


def test_a_flag_changes_one_of_them_and_no_other(first, tmp_path):
    score(from_=tmp_path / "first", threshold=5, out=tmp_path / "scored", quiet=True)
    scoring = stored(tmp_path / "scored")["conditions"]["scoring"]
    assert (scoring["threshold"], scoring["answer_rule"]) == (5, "strict")


def test_runs_with_different_rules_are_scored_together_only_under_a_named_one(first, tmp_path):
    compare(harness="noop", only="t1", out=tmp_path / "second", **first, **GIVEN | {"answer_rule": "corrected"})
    both = {"from_": [tmp_path / "first", tmp_path / "second"], "out": tmp_path / "scored", "quiet": True}
    with pytest.raises(InputError, match="answer_rule is not the same in all sources"):
        score(**both)
    assert len(score(**both, answer_rule="strict").summary["cells"]) == 2


def test_resume_guards_a_setting_for_which_it_has_no_code(first, tmp_path):
    compare(harness="react", replay=tmp_path / "first", fork_at=2, only="t1", out=tmp_path / "fork", **first)
    with pytest.raises(InputError, match="fork_at was 2 and is now 1"):
        compare(harness="react", replay=tmp_path / "first", fork_at=1, out=tmp_path / "fork", **first)


def test_runs_whose_server_answered_as_two_models_are_not_scored_as_one(first, tmp_path):
    compare(harness="react,as=later", only="t1", out=tmp_path / "second", **first, **GIVEN)
    score(from_=tmp_path / "first", out=tmp_path / "scored", quiet=True)
    (label,) = (served := stored(tmp_path / "first")["served_as"])
    assert stored(tmp_path / "scored")["served_as"] == served
    (tmp_path / "second/run.json").write_text(json.dumps(stored(tmp_path / "second") | {"served_as": {label: "other"}}))
    with pytest.raises(InputError, match="name in the replies"):
        score(from_=[tmp_path / "first", tmp_path / "second"], out=tmp_path / "both", quiet=True)
    with pytest.raises(InputError, match="name in its replies"):
        score(from_=tmp_path / "second", out=tmp_path / "scored", quiet=True)


def test_a_bundle_s_own_tasks_are_run_only_when_they_are_named_or_have_no_code(first, tmp_path):
    bundle, again = tmp_path / "first.zip", tmp_path / "again"
    assert main(["export", str(tmp_path / "first"), "--format", "bundle", "--out", str(bundle)]) == 0
    with pytest.raises(InputError, match="has its own tasks"):
        score(from_=bundle, out=tmp_path / "scored", quiet=True)
    assert main(["reproduce", str(bundle), "--out", str(again), "--sandbox", "none"]) == 0
    assert score(from_=again, out=tmp_path / "scored", quiet=True).summary["cells"][0]["score"] == 1
    tasks = again / "bundle/tasks/bundled-tasks.json"
    tasks.with_name("check.py").write_text("def right(deliverable): return True")
    leaf = {"id": "c", "requirements": "Right.", "check": {"python": "check.py:right"}}
    tasks.write_text(json.dumps([{"id": "t1", "prompt": "Compute 11 * 3", "checkpoints": [leaf]}]))
    with pytest.raises(InputError, match="If you trust it"):
        score(from_=again, out=tmp_path / "checked", quiet=True)
