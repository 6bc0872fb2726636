import csv
import json
import os
import subprocess
import sys

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from evaluation.messages import Image, Message, ToolCall, ToolResult, Usage
from evaluation.records.events import EVENTS, ModelEvent, ToolEvent, event_line
from evaluation.records.manifest import HarnessEntry
from evaluation.report import write_report
from harnesses.cli import main
from tests.support.made_up_runs import manifest_of, random_trials, read_summary, trial, write_run
from tests.support.sample_run import sample_run

HARBOR = "harbor==0.26.0"


def export(folder, form, out):
    return main(["export", str(folder), "--format", form, "--out", str(out)])


def test_analyze_finds_in_the_csv_what_the_run_found(tmp_path, capsys):
    odd = [trial("=1", "a", 1, answer='say "a,\nb"'), trial("x", "a", 0.3, kind="similarity"), trial("y", "b", None)]
    write_report(run := write_run(tmp_path / "run", random_trials(12, ["a", "b"], ["m", "n"], repeats=2) + odd))
    assert export(run, "csv", tmp_path / "new" / "run.csv") == 0
    capsys.readouterr()
    main(["analyze", str(tmp_path / "new" / "run.csv"), "--json"])

    def figures(summary):
        cells = [
            [each[name] for name in ("harness", "model", "score", "ci", "unscored", "passes")]
            for each in summary["cells"]
        ]
        return cells, [(each["diff"], each["ci"], each["p"]) for each in summary["comparisons"]], summary["variance"]

    assert figures(json.loads(capsys.readouterr().out)) == figures(read_summary(run))


def test_csv_keeps_formulas_as_text_and_unknowns_empty(tmp_path):
    trials = [trial("=cmd()", "@a", 1, answer=" -1+cmd()", unmetered_calls=1, model_calls=1), trial("t", "b", 0)]
    run = write_run(tmp_path / "run", trials, manifest_of(trials, {"b": HarnessEntry(name="b", controlled=False)}))
    export(run, "csv", tmp_path / "run.csv")
    live, imported = csv.DictReader((tmp_path / "run.csv").read_text().splitlines())
    assert (live["task"], live["harness"], live["answer"]) == ("'=cmd()", "'@a", "' -1+cmd()")
    assert (live["model_calls"], live["input_tokens"], live["cost_usd"]) == ("1", "", "")
    assert (imported["model_calls"], imported["seconds"], imported["failure"]) == ("", "", "wrong answer")


@pytest.mark.parametrize(("form", "name"), [("atif", EVENTS), ("eval-pack", "checkpoints.json")])
def test_a_damaged_file_of_a_trial_is_named(tmp_path, capsys, form, name):
    run = write_run(tmp_path / "run", [record := trial("t", "a", 1)])
    (run / record.dir).mkdir(parents=True, exist_ok=True)
    (run / record.dir / name).write_text('{"id": \n')
    assert export(run, form, tmp_path / "out") == 2
    assert f"{name} is damaged" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("form", "out"), [("csv", "trials.jsonl"), ("atif", "trials"), ("atif", "run.json/x"), ("csv", "..")]
)
def test_a_bad_out_is_one_line_and_loses_nothing(tmp_path, capsys, form, out):
    run = write_run(tmp_path, [trial("t", "a", 1)])
    before = (run / "trials.jsonl").read_bytes()
    assert export(run, form, run / out) == 2
    assert capsys.readouterr().err.count("\n") == 1
    assert (run / "trials.jsonl").read_bytes() == before


def test_an_eval_pack_holds_the_trials_that_have_checkpoints(tmp_path):
    run = write_run(tmp_path / "run", [trial(7, "a", 1, kind="checkpoints", dir="trials/t")])
    (run / "trials/t").mkdir(parents=True)
    (run / "trials/t/checkpoints.json").write_text('{"id": "root", "requirements": "", "weight": 1, "score": 10}')
    assert export(run, "eval-pack", tmp_path / "pack.json") == 0
    assert [task["task_id"] for task in json.loads((tmp_path / "pack.json").read_text())["tasks"]] == [7]


@pytest.fixture
def outside_agent(tmp_path):
    """It calls MCP without ids and has a tool of its own. The second trial has no events, as imported ones have not."""
    calls = ToolCall("1", "mcp__gta__OCR", '{"image": "a.png"}'), ToolCall("2", "Bash", '{"a":')
    results = Message.results(ToolResult("words", call_id="1"), ToolResult("oops", True, "2"))
    timing = {"at": 0, "seconds": 1}
    events = [
        ModelEvent(
            **timing,
            new=(Message.user("Read it"),),
            sent=((0, 1),),
            reply=Message("assistant", calls),
            usage=Usage(1, 9, 4, 2),
        ),
        ToolEvent(**timing, name="OCR", arguments={"image": "a.png"}, text="words"),
        ToolEvent(**timing, name="Calculator", arguments={"expression": "1"}, text="1", images=(Image(b"plot"),)),
        ModelEvent(**timing, new=(results,), sent=((0, 3),), reply=None, usage=Usage(), error="overflow"),
    ]
    run = write_run(tmp_path / "run", [trial("t", "a", 1, dir="trials/t"), trial("u", "a", 1, dir="trials/u")])
    (run / "trials/t").mkdir(parents=True)
    (run / "trials/t" / EVENTS).write_bytes(b"".join(map(event_line, events)))
    return run


def test_atif_keeps_each_result_with_the_call_that_asked_for_it(outside_agent, tmp_path):
    export(outside_agent, "atif", tmp_path / "atif")
    user, asked, direct, failed, answer = json.loads((tmp_path / "atif/t/trajectory.json").read_text())["steps"]
    assert (user["source"], user["message"]) == ("user", "Read it")
    assert [(r["source_call_id"], r["content"]) for r in asked["observation"]["results"]] == [
        ("1", "words"),
        ("2", "oops"),
    ]
    assert asked["tool_calls"][1]["extra"] == {"raw": '{"a":'}
    assert asked["metrics"].items() >= {"prompt_tokens": 9, "cached_tokens": 4, "completion_tokens": 2}.items()
    assert (direct["llm_call_count"], direct["tool_calls"][0]["function_name"]) == (0, "Calculator")
    said, shown = direct["observation"]["results"][0]["content"]
    assert (said["text"], (tmp_path / "atif/t" / shown["source"]["path"]).read_bytes()) == ("1", b"plot")
    assert (failed["extra"]["error"], answer["message"]) == ("overflow", "42")


@pytest.fixture
def validate():
    """Harbor's validator needs only pydantic, so its other dependencies are not installed."""
    folder = user_cache_path("gta-harness", ensure_exists=True) / HARBOR.replace("==", "-")
    with FileLock(f"{folder}.lock"):
        if not (folder / "harbor").exists():
            flags = "--quiet", "--no-deps", "--no-compile", "--ignore-requires-python", "--target", folder
            subprocess.run([sys.executable, "-m", "pip", "install", *flags, HARBOR], check=True)

    def validate(path):
        command = [sys.executable, "-m", "harbor.utils.trajectory_validator", path]
        environment = os.environ | {"PYTHONPATH": str(folder), "HARBOR_TELEMETRY": "0"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    return validate


@pytest.mark.real
def test_harbor_accepts_the_trajectories(validate, outside_agent, tmp_path):
    export(outside_agent, "atif", tmp_path / "atif")
    export(sample_run(tmp_path), "atif", tmp_path / "atif")
    paths = sorted((tmp_path / "atif").rglob("trajectory.json"))
    assert len(paths) == 18
    for path in paths:
        if not path.parent.name.startswith(("t2", "t3", "t4", "t5", "t6")):  # These are like t1.
            done = validate(path)
            assert done.returncode == 0, done.stdout + done.stderr

    image = min((tmp_path / "atif").rglob("*.png"))
    image.unlink()
    assert validate(image.with_name("trajectory.json")).returncode == 1
