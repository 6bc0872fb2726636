import subprocess
import sys
import time
from subprocess import PIPE
from types import SimpleNamespace

import pytest

from mcp_tools.core import load
from mcp_tools.core.load import TreeWait, processor_time
from tests.support.load import measures_waits, neighbours, one_core, spin

pytestmark = measures_waits


@pytest.mark.parametrize(
    ("threads", "lost"),
    [
        pytest.param([(2, 8)], 8, id="neighbours took the core"),
        pytest.param([(2, 8), (2, 8)], 6, id="neighbours took some, and its own processes the rest"),
        pytest.param([(5, 5), (5, 5)], 0, id="its processes crowd each other"),
        pytest.param([(1, 0)], 0, id="it sleeps"),
    ],
)
def test_what_a_tree_is_credited_of_ten_seconds_on_one_core(monkeypatch, threads, lost):
    """`threads` has the seconds that each ran and waited."""
    monkeypatch.setattr(load, "time", SimpleNamespace(monotonic=iter([0, 10]).__next__))
    monkeypatch.setattr(load, "cores", lambda: [0])
    monkeypatch.setattr(load, "_threads_under", lambda *_: range(len(threads)))
    monkeypatch.setattr(load, "_run_and_wait", threads.__getitem__)
    assert TreeWait(1).sample() == lost


def test_the_waits_of_a_grandchild_are_read_from_the_system():
    script = f"{sys.executable} -Sc '{spin(0.1)}; print(flush=True); input()'; true"
    with one_core(), neighbours(2), subprocess.Popen(script, shell=True, stdin=PIPE, stdout=PIPE) as shell:
        wait = TreeWait(shell.pid, with_root=False)
        shell.stdout.readline()
        lost = wait.sample()
        shell.communicate(b"\n")
    assert lost > 0


def test_a_thread_that_hangs_uses_up_its_time(monkeypatch):
    monkeypatch.setattr(load, "_STALLED_SECONDS", 0.05)
    monkeypatch.setattr(time, "clock_gettime", lambda _: 1.0)
    now = processor_time()
    assert now() == pytest.approx(1)
    time.sleep(0.1)
    assert now() >= 1.1
