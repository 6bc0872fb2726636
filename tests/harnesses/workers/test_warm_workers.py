"""Workers that are forked from a warm process are watched and ended as all others."""

import sys

import psutil
import pytest

from harnesses.progress.watcher import ConsoleWatcher
from harnesses.runner.comparison import run_comparison
from harnesses.runner.interruption import in_foreground
from harnesses.study.config import StudyConfig
from harnesses.workers.warm_workers import warm_machine
from mcp_tools.core.terminal import plain_console
from tasks.errors import InputError
from tests.support.runs import Finished, is_running, sums, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere every worker starts afresh.")

HARNESSES = """
import os, subprocess, sys

async def tells(trial):
    print("Said by a harness.")
    was_marked, sys.mark = hasattr(sys, "mark"), True
    child = subprocess.Popen(["sleep", "300"])
    return f"{'wave' in sys.modules} {was_marked} {os.getcwd()} {os.getpid()} {child.pid}"

async def crashes(trial):
    os._exit(7)
"""


def run(folder, machine, harness, out):
    settings = {"tasks": str(sums(folder, 1)), "harness": f"own.py:{harness}", "out": folder / out}
    settings["model"] = "openai/unused,base_url=http://127.0.0.1:9/v1"
    log = plain_console(quiet=True)
    in_foreground(lambda stop: run_comparison(StudyConfig.read(settings), ConsoleWatcher(log, log), stop, machine))
    return Finished(0, "", "", folder / out).trial()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "own.py", HARNESSES)
    return tmp_path


def test_each_run_has_new_workers_which_leave_nothing(folder, capfd):
    before = set(psutil.Process().children())
    with warm_machine(["wave"]) as machine:
        assert "exit status 7" in run(folder, machine, "crashes", "a")["error"]
        for out in "bc":
            *said, worker, child = run(folder, machine, "tells", out)["answer"].split()
            assert said == ["True", "False", str(folder)]
            assert not is_running(int(worker))
    assert not is_running(int(child))
    assert set(psutil.Process().children()) <= before
    assert capfd.readouterr().out.count("Said by a harness.") == 2


def test_a_warm_process_that_cannot_start_stops_the_run(folder):
    with warm_machine(["absent"]) as machine, pytest.raises(InputError, match="ended while it was starting"):
        run(folder, machine, "tells", "a")
