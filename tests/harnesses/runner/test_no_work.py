"""What doing nothing earns, beside the score."""

import json

from evaluation.records.folder import read_trials
from harnesses.cli import main
from tests.support.model_server import ModelServer
from tests.support.runs import write

CHECKS = """
from pathlib import Path

def is_idle(deliverable, wanted):
    with Path(__file__).with_name("runs.log").open("a") as log:
        log.write(deliverable.metadata["name"] + " ")
    return wanted == (not deliverable.calls)
"""


def task(name, *wanted, **more):
    checks = ({"python": "checks.py:is_idle", "arguments": {"wanted": each}} for each in wanted)
    leaves = [{"id": at, "requirements": "As wanted.", "check": check} for at, check in enumerate(checks)]
    return {"id": name, "prompt": "Decide.", "tools": [], "checkpoints": leaves, "metadata": {"name": name}, **more}


def compare(folder, *tasks):
    write(folder / "checks.py", CHECKS)
    (folder / "seed").mkdir()
    given = write(folder / "tasks.json", json.dumps(tasks))
    with ModelServer() as server:
        flags = ["--harness", "noop", "--model", server.spec(), "--repeats", "2"]
        assert main(["compare", "--tasks", str(given), *flags, "--out", str(folder / "out")]) == 0
    return json.loads((folder / "out/summary.json").read_text())["cells"][0], (folder / "runs.log").read_text().split()


def test_it_is_what_noop_scores_and_costs_one_run_of_a_tasks_checks(tmp_path, capsys):
    tasks = task("leave", True, state="seed"), task("half", True, False, state="seed"), task("act", False, state="seed")
    cell, runs = compare(tmp_path, *tasks)
    assert (cell["score"], cell["no_work"], runs.count("leave")) == (0.5, 0.5, 3)
    assert {trial.task: trial.grade.no_work for trial in read_trials(tmp_path / "out")}["half"] == 0.5
    assert "no work" in capsys.readouterr().out


def test_other_tasks_pay_nothing_for_it(tmp_path, capsys):
    cell, runs = compare(tmp_path, task("plain", True))
    assert (cell["no_work"], runs) == (None, ["plain"] * 2)
    assert "no work" not in capsys.readouterr().out
