"""A process that runs a stdio server for a worker, passes on its messages, and ends all its processes afterwards."""

import json
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcp_tools.sandbox.confinement import python_command
from mcp_tools.sandbox.process_tree import ProcessTree

MOST_MESSAGE_BYTES = 64 * 2**20
LAST_BYTES = 2000
_CHECK_SECONDS = 0.2
_PARTING_SECONDS = 0.5


def kept_command(command: Sequence[str], pid_file: str, *, quiet: bool) -> list[str]:
    """Runs `command`, and ends all its processes when it exits, on SIGTERM, or when the calling process has gone.

    Standard output has only its messages. Of its standard error, `quiet` keeps only the end.
    """
    python, *arguments = python_command(__name__, "_keep", str(os.getpid()), pid_file, "quiet" * quiet, *command)
    return [python, "-E", *arguments]  # The environment is the server's, and may be meant for another Python.


class _Output:
    """What a server writes: its messages, which are passed on at once, and the last of all else."""

    def __init__(self) -> None:
        self.printed = self.logged = b""
        self.is_flooded = False
        self._line = bytearray()

    def log(self, chunk: bytes) -> None:
        self.logged = (self.logged + chunk)[-LAST_BYTES:]

    def read(self, chunk: bytes) -> None:
        if self.is_flooded:
            return
        self._line += chunk
        if b"\n" in chunk:
            *lines, self._line = self._line.split(b"\n")
            for line in lines:
                if message := _message_in(line):
                    with suppress(BrokenPipeError):
                        sys.stdout.buffer.write(message + b"\n")
                        sys.stdout.buffer.flush()
                else:
                    self.printed = (self.printed + line + b"\n")[-LAST_BYTES:]
        self.is_flooded = len(self._line) > MOST_MESSAGE_BYTES

    def last_words(self) -> bytes:
        if self.is_flooded:
            return f"a line of more than {MOST_MESSAGE_BYTES >> 20} MB, for which it was stopped\n".encode()
        return self.printed + self.logged


def _message_in(line: bytearray) -> bytearray | None:
    """A reply may follow something that was printed without a line end. A request there is only being logged."""
    if b'"jsonrpc"' not in line or (start := line.find(b"{")) < 0:
        return None
    if not line[:start].strip():
        return line
    with suppress(ValueError):
        if "method" not in json.loads(line[start:]):
            return line[start:]
    return None


def _keep(parent: str, pid_file: str, quiet: str, *command: str) -> None:
    keep(int(parent), pid_file, lambda tree, pipes: tree.spawn(command, None, **pipes), quiet=bool(quiet))


def keep(
    parent: int,
    pid_file: str,
    start: Callable[[ProcessTree, dict[str, Any]], ProcessTree],
    *,
    quiet: bool,
    caller: int | None = None,
) -> None:
    """Becomes the keeper of the server that `start` starts. It is killed at once when `caller` closes."""
    Path(pid_file).write_text(str(os.getpid()))
    stops: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: stops.append(number))
    deadline, tree, output = math.inf, ProcessTree(), _Output()
    pipes = {"stdout": tree.pipe_to(output.read), "stderr": tree.pipe_to(output.log) if quiet else None}
    with start(tree, pipes) as server:
        for _ in server.watch(_CHECK_SECONDS, caller):
            if deadline == math.inf and (stops or os.getppid() != parent):
                os.kill(server.pid, signal.SIGTERM)
                deadline = time.monotonic() + _PARTING_SECONDS
            if not server.reap() or time.monotonic() > deadline or output.is_flooded:
                break
    if quiet or output.is_flooded or (server.status or 0) > 0:
        sys.stderr.buffer.write(output.last_words())
