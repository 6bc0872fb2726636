"""Half-finished runs as they were stored, each beside its study. Never edit them or their figures, or write them again.

- `format_1`: the judge was down for `short` on `note`, so that trial waits for its score. `last` has not run.
- `built_in_run`: each trial of `page` has two lines. `last` has not run.
- `settings_run`: written by 9e439b8 and stopped by Ctrl-C, with the bundle that it exported. Each setting of its study
  changes a figure. Only the folder that `run.json` names was replaced, by `/study`.

`figures/` has what 9e439b8 gave for each, as it is stored and once it is finished.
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
from tests.release.figures import assert_same, name_of, of_report, of_trials, released
from tests.release.scripted import model
from tests.support.model_server import ModelServer
from tests.support.runs import compare

RUNS = ("format_1", "built_in_run", "settings_run")
each_run = pytest.mark.parametrize("study", RUNS, indirect=True)


def only(name):
    return pytest.mark.parametrize("study", [name], indirect=True)


@pytest.fixture
def study(request, tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "étude 1" / request.param)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def server():
    with ModelServer(model) as server:
        yield server


def carry_on(study, server, *more, out="run"):
    models = ["--model", server.spec(input_price=1, output_price=2), "--judge", server.spec(name="judge")]
    if study.name == "settings_run":
        models += ["--user", server.spec(name="user")]
    return compare(study, "--config", "study.yaml", *models, *more, out=out)


def stored(study):
    return released(study.name)["trials"]


def scores(trials):
    return {name: trial["score"] for name, trial in trials.items()}


def grades(trials):
    return {name: {"score": trial["score"], "solved": trial["solved"]} for name, trial in trials.items()}


def export(study, kind, *more):
    assert main(["export", "run", "--format", kind, "--out", kind, *more]) == 0
    return study / kind


@each_run
def test_it_reports_the_same_figures(study):
    (study / "run/summary.json").unlink(missing_ok=True)
    assert main(["report", "run"]) == released(study.name)["report_status"]
    assert_same(of_report(study / "run"), released(study.name)["summary"])
    (traces,) = study.glob("run/report-traces/*.js")
    packed = re.findall(r'"([\w+/=]{40,})"', traces.read_text())
    assert any(b"Total: 900" in zlib.decompress(base64.b64decode(trace)) for trace in packed)


@each_run
def test_every_trial_and_trace_is_exported(study):
    trials = stored(study)
    rows = csv.DictReader(export(study, "csv").read_text(encoding="utf-8-sig").splitlines())
    assert {name_of(row): float(row["score"]) if row["score"] else None for row in rows} == pytest.approx(
        scores(trials)
    )
    traces = [json.loads(path.read_text()) for path in export(study, "atif").rglob("*.json")]
    calls = [sum(len(step.get("tool_calls", ())) for step in trace["steps"]) for trace in traces]
    assert len(traces) == len(trials)
    assert sum(calls) == released(study.name)["traced_tool_calls"]
    assert len(list(export(study, "eval-pack").iterdir())) == len({name.split()[0] for name in trials})
    shown = set(map(float, re.findall(r"\d+\.\d+", (export(study, "paper") / "scores.md").read_text())))
    cells = [cell for cell in released(study.name)["summary"].values() if cell.get("score") is not None]
    assert {round(100 * cell["score"], 1) for cell in cells} <= shown


@pytest.mark.parametrize(
    ("study", "flags"),
    [
        ("format_1", []),
        ("built_in_run", []),
        ("settings_run", ["--answer-rule", "strict", "--threshold", "8.5"]),
        ("settings_run", []),
    ],
    indirect=["study"],
)
def test_it_is_scored_again(study, flags, server):
    judge = server.spec(name="judge")
    assert main(["score", "--tasks", "tasks.yaml", "--from", "run", "--judge", judge, "--out", "again", *flags]) in (
        0,
        1,
    )
    finished = grades(released(study.name)["finished_trials"])
    assert_same(grades(of_trials(study / "again")), {name: finished[name] for name in stored(study)})


@each_run
def test_it_is_finished_with_only_the_trials_that_it_lacks(study, server):
    before, expected = (study / "run/trials.jsonl").read_bytes(), released(study.name)
    done = carry_on(study, server)
    assert done.status == 0, done.stderr
    assert (study / "run/trials.jsonl").read_bytes().startswith(before)
    assert_same(of_trials(done.folder), expected["finished_trials"])
    assert_same(of_report(done.folder), expected["finished_summary"])
    assert sum(seen.body["model"] == "scripted" for seen in server.requests) == expected["calls_to_finish"]


@pytest.mark.parametrize(
    ("study", "recording"), [("settings_run", "run"), ("settings_run", "bundle.zip")], indirect=["study"]
)
def test_it_replays_with_no_model(study, recording):
    tasks = "sum,hedge,long,offered,page,word"
    flags = "--replay", recording, "--replay-only", "--only", tasks, "--repeats", "1"
    done = compare(study, "--config", "study.yaml", *flags)
    assert done.status == 0, done.stderr
    assert_same(of_trials(done.folder), stored(study))


@only("built_in_run")
def test_it_replays_without_what_its_requests_did_not_record(study, server):
    done = carry_on(study, server, "--replay", "run", "--only", "sum", out="again")
    assert (done.status, server.requests) == (0, [])
    assert_same(of_trials(done.folder), {name: trial for name, trial in stored(study).items() if " sum," in name})


@only("settings_run")
@pytest.mark.parametrize("made_now", [False, True])
def test_its_bundle_reproduces_from_its_own_settings(study, made_now, tmp_path, monkeypatch):
    bundle = export(study, "bundle", "--tasks", "tasks.yaml") if made_now else study / "bundle.zip"
    monkeypatch.chdir(tmp_path)
    assert main(["reproduce", str(bundle), "--out", "again"]) == 0
    assert_same(of_trials(tmp_path / "again"), stored(study))


@only("settings_run")
@pytest.mark.parametrize(
    "change", ["--max-model-calls=50", "--answer-rule=corrected", "--threshold=7", "--user-turns=20"]
)
def test_it_is_not_finished_under_another_setting(study, change, server):
    before = (study / "run/trials.jsonl").read_bytes()
    done = carry_on(study, server, change)
    assert (done.status, server.requests) == (2, []), done.stderr
    assert (study / "run/trials.jsonl").read_bytes() == before


@only("built_in_run")
def test_it_extends_and_a_new_mode_of_feedback_starts_from_its_first_rounds(study, server):
    arms = "feedback,mode=coarse,rounds=2,as=coarse", "feedback,inner=langgraph,mode=coarse,rounds=2,as=planned"
    done = carry_on(study, server, "--only", "sum", "--harness", "react", *arms)
    assert (done.status, server.requests) == (0, []), done.stderr
    new = {"coarse on sum, repeat 0": 1, "planned on sum, repeat 0": 1}
    assert scores(of_trials(done.folder)) == pytest.approx(scores(stored(study)) | new)


@only("built_in_run")
def test_its_trials_are_scored_again_by_the_newer_scorer_and_the_judges_verdicts_stay(study, server):
    lines = study / "run/trials.jsonl"
    lines.write_text(
        lines.read_text()
        .replace('"answer":"It is 22"', '"answer":"It is 22kg"', 1)
        .replace('"score":1.0', '"score":0.0', 1)
    )
    done = carry_on(study, server, "--only", "sum")
    assert (done.status, server.requests) == (0, [])
    assert "scored 8 trials again, and 1 changed" in done.stderr
    assert_same(of_trials(done.folder), stored(study))
    assert [each["leaves"] for each in done.trial(task="page", harness="told")["rounds"]] == [
        {"total": 0, "tone": 8},
        {"total": 10, "tone": 8},
    ]
    assert "It is." in (done.folder / done.trial(task="page", harness="react")["dir"] / "checkpoints.json").read_text()
