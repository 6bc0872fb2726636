"""A live run with a clear loser."""

import signal
import subprocess
import time

import pytest

from evaluation.records.folder import read_manifest
from harnesses.cli import main
from tests.support.runs import command, compare, sums, write

AGENTS = """
import asyncio

async def run(trial, right: int):
    number = int(trial.prompt.split()[-1])
    await asyncio.sleep(number % 3 / 50)
    return str(11 * number if number % 10 < right else 0)
"""
FLAGS = [
    "--tasks",
    "tasks.json",
    "--model",
    "openai/uncalled,base_url=http://127.0.0.1:1/v1",
    "--stop-early",
    "--seed",
    3,
]
FLAGS += ["--harness", "agents.py:run,right=9,as=good", "agents.py:run,right=2,as=poor"]


def outcome(run):
    (comparison,) = run.json("summary.json")["comparisons"]
    return [comparison[key] for key in ("winner", "tasks", "diff", "ci")], sorted(
        (t["task"], t["harness"]) for t in run.lines
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("early")
    write(folder / "agents.py", AGENTS)
    sums(folder, 120)
    return compare(folder, *FLAGS, "--concurrency", 64)


def test_it_ends_on_under_half_of_its_trials_and_none_is_missing(run):
    assert (run.status, outcome(run)[0][0]) == (0, "good"), run.stdout + run.stderr
    assert len(run.lines) < 120


def test_the_outcome_is_the_same_one_at_a_time_and_after_a_kill(run):
    folder, flags = run.folder.parent, [*FLAGS, "--concurrency", 1]
    trials = folder / "slow/trials.jsonl"
    with subprocess.Popen(command(*flags, out="slow"), cwd=folder, stdout=subprocess.DEVNULL) as killed:
        while killed.poll() is None and not (trials.exists() and trials.read_text().count("\n") > 5):
            time.sleep(0.01)
        killed.send_signal(signal.SIGKILL)
    assert outcome(compare(folder, *flags, out="slow")) == outcome(run)


def test_another_seed_is_refused_and_a_loss_fails_the_gate(run):
    refused = compare(run.folder.parent, *FLAGS, "--seed", 4)
    assert (refused.status, "change --seed from 3" in refused.stderr) == (2, True)
    assert compare(run.folder.parent, *FLAGS, "--baseline", "good", "--fail-if-worse", 5).status == 3


def test_score_keeps_the_stop(run, tmp_path):
    main(["score", "--from", str(run.folder), "--answer-rule", "strict", "--out", str(tmp_path / "again")])
    (stop,) = read_manifest(tmp_path / "again").analysis.stops
    assert 2 * stop.clusters == len(run.trials)
