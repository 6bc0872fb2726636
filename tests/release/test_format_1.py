"""`format_1/` is a study and its unfinished run, as format 1 wrote them. Never edit it or write it again.

The task `last` has not run. The judge was down for `short` on `note`, so that trial waits for its score. The report,
which is made from the rest, is left out.
"""

import base64
import csv
import json
import re
import shutil
import zlib
from pathlib import Path

import pytest

from harnesses.cli import main
from tests.support.model_server import ModelServer
from tests.support.runs import calculating, compare

SCORES = {
    ("1", "plain"): 1,
    ("1", "short"): 0,
    ("1", "looping"): 1,
    ("note", "plain"): 0.575,
    ("note", "short"): None,
    ("note", "looping"): 0.95,
}


def model(seen):
    return json.dumps({"score": 8, "analysis": "It is."}) if seen.body["model"] == "judge" else calculating(seen)


def carry_on(study, server):
    models = "--model", server.spec(input_price=1, output_price=2), "--judge", server.spec(name="judge", retries=0)
    return compare(study, "--config", "study.yaml", *models, out="run")


@pytest.fixture
def study(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "étude 1")


def test_it_reports_what_it_did_when_it_was_written(study):
    def figures():
        summary = json.loads((study / "run/summary.json").read_text())
        cells = [[cell[key] for key in ("harness", "tasks", "score", "unscored")] for cell in summary["cells"]]
        pairs = [[pair[key] for key in ("a", "b", "tasks", "diff")] for pair in summary["comparisons"]]
        return cells, pairs, [[each["score"] for each in arm["rounds"]] for arm in summary["rounds"]]

    written = figures()
    (study / "run/summary.json").unlink()
    assert main(["report", str(study / "run")]) == 1
    assert figures() == written
    (traces,) = study.glob("run/report-traces/*")
    packed = re.findall(r'"([\w+/=]{40,})"', traces.read_text())
    assert any(b"Total: 900" in zlib.decompress(base64.b64decode(trace)) for trace in packed)


def test_every_trial_and_trace_is_exported(study):
    for kind in ("csv", "atif"):
        assert main(["export", str(study / "run"), "--format", kind, "--out", str(study / kind)]) == 0
    rows = csv.DictReader((study / "csv").read_text(encoding="utf-8-sig").splitlines())
    assert {(row["task"], row["harness"]): float(row["score"]) if row["score"] else None for row in rows} == SCORES
    traces = [path.read_text() for path in (study / "atif").rglob("*.json")]
    assert [("Calculator" in trace) for trace in traces] == [True] * len(SCORES)


def test_it_resumes_without_running_an_agent_again(study):
    before = (study / "run/trials.jsonl").read_bytes()
    with ModelServer(model) as server:
        done = carry_on(study, server)
    assert done.status == 0, done.stderr
    assert (study / "run/trials.jsonl").read_bytes().startswith(before)
    new = {("note", "short"): 0.2, ("last", "plain"): 1, ("last", "short"): 0, ("last", "looping"): 1}
    assert {(trial["task"], trial["harness"]): trial["score"] for trial in done.trials} == pytest.approx(SCORES | new)
    assert {seen.text for seen in server.requests if seen.body["model"] != "judge"} == {"Compute 11 * 3"}
