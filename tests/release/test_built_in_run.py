"""`built_in_run/` is a half-finished run of built-in harnesses, written by the first release. Never write it again.

The task `last` has not run. Each trial of `page` has two lines, as that release wrote them.
"""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from harnesses.cli import main
from tests.support.model_server import ModelServer, Say
from tests.support.runs import calculating, compare

LABELS = ("react", "langgraph", "retry", "told")
SCORES = {("sum", label): 1 for label in LABELS} | {("page", label): 0.4 for label in LABELS} | {("page", "told"): 0.9}


def model(seen):
    """It leaves the total out of the page until a review asks for it."""
    if seen.body["model"] == "judge":
        return json.dumps({"score": 8, "analysis": "It is."})
    if re.search(r"\d+ \* \d+", seen.text):
        return calculating(seen)
    page = f"<p>Hello. Total: {900 if 'It gives the total.' in seen.text else 'unknown'}</p>"
    return "Done." if seen.results else Say(calls=[("HtmlFileGenerator", {"filename": "page.html", "html_code": page})])


def carry_on(study, server, *more):
    models = "--model", server.spec(input_price=1, output_price=2), "--judge", server.spec(name="judge")
    return compare(study, "--config", "study.yaml", *models, *more, out="run")


def scores(trials):
    last = {(trial["task"], trial["harness"]): trial["score"] for trial in trials}
    return pytest.approx({key: float(score) for key, score in last.items()})


@pytest.fixture
def study(tmp_path):
    return shutil.copytree(Path(__file__).with_name("built_in_run"), tmp_path / "study")


def test_it_reports_what_it_did_when_it_was_written(study):
    def figures():
        summary = json.loads((study / "run/summary.json").read_text())
        cells = [[cell[key] for key in ("harness", "tasks", "score", "ci")] for cell in summary["cells"]]
        pairs = [[pair[key] for key in ("a", "b", "diff", "p")] for pair in summary["comparisons"]]
        return cells, pairs, [(arm["harness"], [each["score"] for each in arm["rounds"]]) for arm in summary["rounds"]]

    written = figures()
    (study / "run/summary.json").unlink()
    assert main(["report", str(study / "run")]) == 0
    assert figures() == written


def test_it_is_exported(study):
    for kind in ("csv", "atif", "eval-pack"):
        assert main(["export", str(study / "run"), "--format", kind, "--out", str(study / kind)]) == 0
    assert scores(csv.DictReader((study / "csv").read_text().splitlines())) == SCORES
    assert len(list((study / "atif").rglob("*.json"))) == len(SCORES)
    assert len(list((study / "eval-pack").iterdir())) == len(LABELS)


def test_it_is_scored_again(study, monkeypatch):
    monkeypatch.chdir(study)
    with ModelServer(model) as server:
        judge = server.spec(name="judge")
        assert main(["score", "--tasks", "tasks.yaml", "--from", "run", "--judge", judge, "--out", "again"]) == 0
    assert scores(map(json.loads, (study / "again/trials.jsonl").read_text().splitlines())) == SCORES


def test_it_resumes_with_only_the_trials_that_it_lacks(study):
    before = (study / "run/trials.jsonl").read_bytes()
    with ModelServer(model) as server:
        done = carry_on(study, server)
    assert done.status == 0, done.stderr
    assert (study / "run/trials.jsonl").read_bytes().startswith(before)
    assert scores(done.trials) == SCORES | {("last", label): 1 for label in LABELS}
    assert all("11 * 3" in seen.text for seen in server.requests)


def test_it_extends_and_a_new_mode_of_feedback_starts_from_its_first_rounds(study):
    arms = (
        "react",
        "feedback,mode=coarse,rounds=2,as=coarse",
        "feedback,inner=langgraph,mode=coarse,rounds=2,as=planned",
    )
    with ModelServer(model) as server:
        done = carry_on(study, server, "--only", "sum", "--harness", *arms)
    assert done.status == 0, done.stderr
    assert scores(done.trials) == SCORES | {("sum", "coarse"): 1, ("sum", "planned"): 1}
    assert server.requests == []


def test_its_trials_are_scored_again_by_the_newer_scorer_and_the_judges_verdicts_stay(study):
    lines = study / "run/trials.jsonl"
    lines.write_text(
        lines.read_text()
        .replace('"answer":"It is 22"', '"answer":"It is 22kg"', 1)
        .replace('"score":1.0', '"score":0.0', 1)
    )
    with ModelServer(model) as server:
        done = carry_on(study, server, "--only", "sum")
    assert (done.status, server.requests) == (0, [])
    assert "scored 8 trials again, and 1 changed" in done.stderr
    assert scores(done.trials) == SCORES
    assert [each["leaves"] for each in done.trial(task="page", harness="told")["rounds"]] == [
        {"total": 0, "tone": 8},
        {"total": 10, "tone": 8},
    ]
    assert "It is." in (done.folder / done.trial(task="page", harness="react")["dir"] / "checkpoints.json").read_text()
    assert done.json("run.json")["scoring"]["renderer"] == {}
