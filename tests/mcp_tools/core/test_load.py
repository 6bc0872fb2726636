import os
import subprocess
import sys
import time

import pytest

from mcp_tools.core import load
from mcp_tools.core.load import TreeWait, processor_time
from tests.support.load import measures_waits, neighbours, one_core, spin

pytestmark = measures_waits
SPINNER = f"{sys.executable} -Sc '{spin(0.2)}'"


def own_seconds(script):
    began, lost = time.monotonic(), 0
    with subprocess.Popen(script, shell=True) as shell:
        wait = TreeWait(shell.pid)
        while not os.waitid(os.P_PID, shell.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            time.sleep(0.02)
            lost += wait.sample()
    return time.monotonic() - began - lost


def test_a_tree_is_credited_what_its_neighbours_took():
    with one_core(), neighbours(4):
        began = time.monotonic()
        own = own_seconds(f"{SPINNER}; {SPINNER}; true")
        # A share, since the wait before each process's end is missed, and a busier machine makes it longer.
        assert 0.35 < own < 0.6 * (time.monotonic() - began)


def test_processes_that_crowd_each_other_earn_nothing():
    with one_core():
        assert own_seconds(f"{SPINNER} & {SPINNER} & {SPINNER} & wait") > 0.55


def test_sleep_is_not_a_wait_for_a_core():
    assert own_seconds("sleep 0.3") > 0.25


def test_a_thread_that_hangs_uses_up_its_time(monkeypatch):
    monkeypatch.setattr(load, "_STALLED_SECONDS", 0.05)
    monkeypatch.setattr(time, "clock_gettime", lambda _: 1.0)
    now = processor_time()
    assert now() == pytest.approx(1)
    time.sleep(0.1)
    assert now() >= 1.1
