"""Processes that compete for one core."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

measures_waits = pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="this system counts no waits")


def spin(seconds):
    """A line of Python that needs so much processor time."""
    return f"import time; end = time.thread_time() + {seconds}; any(time.thread_time() > end for _ in iter(int, 1))"


@contextmanager
def one_core():
    """This thread, and what it starts, keep to one core."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@contextmanager
def neighbours(count):
    """Busy processes on the cores of this thread. Linux shares a core out by session, so each has its own."""
    with ExitStack() as stack:
        for _ in range(count):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-Sc", spin(20)], start_new_session=True))
            stack.callback(process.kill)
        yield
