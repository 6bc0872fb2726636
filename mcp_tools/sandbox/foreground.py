"""Runs a program in this process's place: it prints here and gets Ctrl-C, and leaves no process behind."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from mcp_tools.sandbox.confinement import python_command
from mcp_tools.sandbox.process_tree import ProcessTree

_CHECK_SECONDS = 0.2


def run_in_foreground(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Returns its exit status, as a shell would."""
    attending = python_command(__name__, "_attend", str(os.getpid()), *command)
    # In a session of its own it cannot read the terminal, and gets each Ctrl-C once.
    supervisor = subprocess.Popen(attending, env=environment, stdin=subprocess.DEVNULL, start_new_session=True)
    with _passing_stops_to(supervisor.pid):
        return _as_in_a_shell(supervisor.wait())


def _attend(parent: str, *command: str) -> None:
    with ProcessTree().spawn(command) as program, _passing_stops_to(program.pid):
        for _ in program.watch(_CHECK_SECONDS):
            if os.getppid() != int(parent):
                break
    assert program.status is not None
    sys.exit(_as_in_a_shell(program.status))


@contextmanager
def _passing_stops_to(pid: int) -> Iterator[None]:
    stops = (signal.SIGINT, signal.SIGTERM)
    before = {stop: signal.signal(stop, lambda number, _: os.kill(pid, number)) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


def _as_in_a_shell(status: int) -> int:
    return status if status >= 0 else 128 - status
