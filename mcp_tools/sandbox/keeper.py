"""A process that runs a stdio server for a worker, and ends all of the server's processes afterwards."""

import math
import os
import signal
import time
from collections.abc import Sequence
from pathlib import Path

from mcp_tools.sandbox.confinement import python_command
from mcp_tools.sandbox.process_tree import ProcessTree

_CHECK_SECONDS = 0.2
_PARTING_SECONDS = 0.5


def kept_command(command: Sequence[str], pid_file: str) -> list[str]:
    """Runs `command`, and ends all its processes when it exits, on SIGTERM, or when the calling process has gone."""
    python, *arguments = python_command(__name__, "_keep", str(os.getpid()), pid_file, *command)
    return [python, "-E", *arguments]  # The environment is the server's, and may be meant for another Python.


def _keep(parent: str, pid_file: str, *command: str) -> None:
    Path(pid_file).write_text(str(os.getpid()))
    stops: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: stops.append(number))
    deadline = math.inf
    with ProcessTree().spawn(command) as server:
        for _ in server.watch(_CHECK_SECONDS):
            if deadline == math.inf and (stops or os.getppid() != int(parent)):
                os.kill(server.pid, signal.SIGTERM)
                deadline = time.monotonic() + _PARTING_SECONDS
            if not server.reap() or time.monotonic() > deadline:
                break
