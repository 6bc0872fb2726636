"""Ending every process that a program started. Off Linux, one that has left its group and its parent is missed."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

from mcp_tools.sandbox import kernel

_SET_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36


def adopt_orphans() -> None:
    """No descendant of this process can then leave it, by a double fork or `setsid`."""
    _prctl(_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    _prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)


def end_descendants(child: subprocess.Popen[bytes]) -> None:
    """In rounds, because a process may fork while it is being listed. Its child then falls to this one."""
    descendants = psutil.Process().children(recursive=True)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
    with suppress(ChildProcessError):
        while True:
            for process in descendants:
                with suppress(psutil.Error):
                    process.kill()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
            descendants = psutil.Process().children(recursive=True)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        kernel.call("prctl", option, value, 0, 0, 0)
