"""Bundles of runs that hold only a part of their grid: stopped early, half finished, or made in several commands."""

import errno
import json
import resource
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pytest
import yaml

from harnesses.cli import main
from tests.support.model_server import ModelServer, Say
from tests.support.runs import Finished, calculating, compare, sums, write

PARTS = """
from harnesses import Message

async def run(trial, check: bool = True, spare: bool = True):
    said = await trial.chat([Message.user(trial.prompt)])
    return (await trial.chat([Message.user(f"{said.text} Checked: {check}.")])).text
"""
WAITING = """
import asyncio, os

async def run(trial):
    while "11 * 3" in trial.prompt and os.path.exists(bytes.fromhex("{gate}")):
        await asyncio.sleep(0.05)
    return "22"
"""


def export(run):
    path = run.folder.with_suffix(".zip")
    assert main(["export", str(run.folder), "--format", "bundle", "--out", str(path)]) == 0
    return path


def reproduced(bundle):
    out = bundle.with_name(f"{bundle.stem}-again")
    done = subprocess.run(
        [sys.executable, "-m", "harnesses", "reproduce", bundle, "--out", out], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return Finished(0, done.stdout, done.stderr, out)


def scores(run):
    return {(trial["task"], trial["harness"], trial["model"]): trial["score"] for trial in run.trials}


def test_an_ablation_on_one_of_two_models_is_reproduced_on_that_one_alone(tmp_path):
    sums(tmp_path)
    write(tmp_path / "parts.py", PARTS)
    flags = ["--tasks", "tasks.json", "--harness", "parts.py:run,as=mine", "--max-model-calls", 5, "--model"]
    with ModelServer(lambda seen: f"22, says reply r{seen.number}x") as server:
        compare(tmp_path, *flags, server.spec(name="small"), server.spec(name="large"))
        run = compare(tmp_path, *flags, server.spec(name="small"), "--ablate", "mine")
    assert (run.status, len(run.trials)) == (0, 8), run.stderr
    again = reproduced(export(run))
    assert scores(again) == scores(run)
    plan = again.stdout + again.stderr
    assert "Budget     5 model calls" in plan
    assert "price unknown" not in plan


def test_a_run_in_step_mode_is_reproduced_with_its_budget(tmp_path):
    chain = [{"tool": "Calculator", "arguments": {"expression": "2 * 3"}, "text": "6"}, {"text": "6"}]
    write(tmp_path / "tasks.json", json.dumps([{"id": "t", "prompt": "Compute 2 * 3", "answer": "6", "chain": chain}]))
    with ModelServer(calculating) as server:
        flags = ["--tasks", "tasks.json", "--mode", "step", "--max-model-calls", 1, "--model", server.spec()]
        run = compare(tmp_path, *flags)
    assert scores(reproduced(export(run))) == scores(run)


def test_trials_past_the_stop_are_reproduced_too(tmp_path):
    sums(tmp_path, 60)
    with ModelServer(calculating) as server:
        flags = ["--tasks", "tasks.json", "--harness", "react", "echo", "--model", server.spec()]
        compare(tmp_path, *flags)
        run = compare(tmp_path, *flags, "--stop-early")
    assert run.json("summary.json")["comparisons"][0]["tasks"] < 60
    assert scores(reproduced(export(run))) == scores(run)


@pytest.fixture(scope="module")
def half(tmp_path_factory):
    """Two feedback arms on tasks that offer all tools, stopped after three of their four trials."""
    folder = tmp_path_factory.mktemp("half")
    tasks = [{"id": f"t{n}", "prompt": f"Compute 2 * {n}", "answer": "99"} for n in (1, 2)]
    write(folder / "tasks.json", json.dumps(tasks))

    def model(seen):
        # It happens to make up a path in the folder that holds the run.
        return Say(f"See {folder}/chart.png") if seen.results else calculating(seen)

    with ModelServer(model) as server:
        flags = ["--tasks", "tasks.json", "--model", server.spec(), "--without-tool", "Solver", "--concurrency", 1]
        run = compare(folder, *flags, "--harness", "feedback,rounds=2", "feedback,mode=retry,rounds=2")
        run.whole = scores(run)
        write(run.folder / "trials.jsonl", "".join(f"{json.dumps(line)}\n" for line in run.lines[:-1]))
        run.server, run.model = server, model
        yield run


def test_a_half_finished_run_reproduces_though_its_model_made_up_a_path_of_this_machine(half):
    assert scores(reproduced(export(half))) == scores(half)


def test_an_unzipped_bundle_is_finished_with_the_tools_that_it_had_and_pays_only_for_the_rest(half, tmp_path):
    with zipfile.ZipFile(export(half)) as archive:
        archive.extractall(tmp_path / "study")
    assert "Solver" in yaml.safe_load((tmp_path / "study/study.yaml").read_text())["without_tool"]
    flags = ["--config", "study/study.yaml", "--model", half.server.spec(), "--concurrency", 1]
    half.server.play(half.model)
    run = compare(tmp_path, *flags, "--replay", "study")
    assert (scores(run), len(half.server.requests)) == (half.whole, 2), run.stderr
    refused = compare(tmp_path, *flags, out="study")
    assert (refused.status, "give it as --replay" in refused.stderr) == (2, True)


def test_a_run_that_has_lost_its_traces_is_not_bundled(half, tmp_path, capsys):
    pruned = shutil.copytree(half.folder, tmp_path / "run", ignore=shutil.ignore_patterns("events.jsonl"))
    assert main(["export", str(pruned), "--format", "bundle", "--out", str(tmp_path / "study.zip")]) == 2
    assert "events.jsonl is missing" in capsys.readouterr().err


def test_a_reply_that_is_changed_to_hide_a_key_is_named(tmp_path, capsys):
    sums(tmp_path, 1)
    with ModelServer("Ask https://example.com/?key=invented-key") as server:
        run = compare(tmp_path, "--tasks", "tasks.json", "--harness", "react", "--model", server.spec())
    with zipfile.ZipFile(export(run)) as archive:
        assert b"invented-key" not in archive.read("recordings.jsonl")
    assert "A reply to react on task t0 held text like a key" in capsys.readouterr().err


def test_a_bundle_that_there_is_no_room_to_unpack_is_not_called_damaged(half):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))

    command = [sys.executable, "-B", "-m", "harnesses", "analyze", export(half)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert (done.returncode, "no room to unpack" in done.stderr) == (2, True), done.stderr


def test_an_export_that_fails_leaves_the_earlier_bundle(half, monkeypatch):
    def fill(archive, *_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = (bundle := export(half)).read_bytes()
    monkeypatch.setattr(zipfile.ZipFile, "writestr", fill)
    assert main(["export", str(half.folder), "--format", "bundle", "--out", str(bundle)]) == 2
    assert (bundle.read_bytes(), list(bundle.parent.glob(".*"))) == (before, [])


def test_an_interrupted_reproduction_goes_on_and_no_other_run_is_taken_for_one(half, tmp_path):
    sums(tmp_path)
    gate, out = tmp_path / "gate", tmp_path / "again"
    write(tmp_path / "waiting.py", WAITING.format(gate=bytes(gate).hex()))
    run = compare(tmp_path, "--tasks", "tasks.json", "--harness", "waiting.py:run", "--model", half.server.spec())
    command = [sys.executable, "-m", "harnesses", "reproduce", export(run), "--out", out]
    gate.touch()
    with subprocess.Popen(command) as first:
        while first.poll() is None and not any(file.stat().st_size for file in out.glob("trials.jsonl")):
            time.sleep(0.05)
        first.send_signal(signal.SIGINT)
    assert first.returncode == 130
    gate.unlink()
    kept = (out / "trials.jsonl").read_bytes()
    assert main(["reproduce", str(export(half)), "--out", str(out)]) == 2
    assert subprocess.run(command).returncode == 0
    assert (out / "trials.jsonl").read_bytes().startswith(kept)
    assert main(list(map(str, command[3:]))) == 2
