"""A warm process: one that imports libraries once, and then forks for each caller."""

import atexit
import gc
import os
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from mcp_tools.core.errors import BackendError

_START_SECONDS = 300


class WarmProcess:
    """It starts when it is first needed, and again if it has died."""

    def __init__(self, command: Sequence[str], environment: Callable[[], Mapping[str, str]], **options: Any) -> None:
        """`command` gets one more argument, for `forks`. `options` are Popen's."""
        self._command = command
        self._environment = environment
        self._options = options
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def hand_over(self, descriptor: int) -> None:
        with self._lock:
            if not self._running or self._running[0].poll() is not None:
                self.close()
                self._running = self._start()
            socket.send_fds(self._running[1], [b"."], [descriptor])

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._running:
            process, door = self._running
            door.close()
            process.kill()
            process.wait()

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        door, theirs = socket.socketpair()
        with tempfile.TemporaryFile() as errors:
            with theirs:
                options: Any = {"stdout": subprocess.DEVNULL, "stderr": errors, "cwd": "/"} | self._options
                process = subprocess.Popen(
                    [*self._command, str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    env=self._environment(),
                    start_new_session=True,
                    **options,
                )
            self._running = process, door
            atexit.register(self.close)
            door.settimeout(_START_SECONDS)
            if not door.recv(1):
                process.wait()
                errors.seek(0)
                cause = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise BackendError(f"A supervising process did not start: {cause}")
        return process, door


def forks(descriptor: str) -> int:
    """Returns in a new fork with each descriptor that is handed over. The warm process ends when its owner has."""
    gc.freeze()  # A collection in a fork would copy every page.
    signal.signal(signal.SIGCHLD, _reap)
    with socket.socket(fileno=int(descriptor)) as door:
        door.sendall(b"+")
        while callers := socket.recv_fds(door, 1, 1)[1]:
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return callers[0]
            os.close(callers[0])
    os._exit(0)


def _reap(*_: object) -> None:
    """Ignoring the signal would reap them too, but leave their processor time out of every count."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
