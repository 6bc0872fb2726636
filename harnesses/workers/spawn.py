"""Starts a worker process on this machine. Light to import."""

import atexit
import gc
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn, Self

GC_THRESHOLD = 20_000
"""At Python's default, the collector scans the objects of calls in flight many times before they are garbage."""

WORKER = "harnesses.workers.main"


class WorkerChild:
    """A worker, its end of the channel, and the folder that holds its trials."""

    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="gta-harness-"))
        self.connection, self._theirs = socket.socketpair()
        self._pid = 0
        self._popen: subprocess.Popen[bytes] | None = None
        self._status: int | None = None
        self._killed = False

    def spawn(self, environment: Mapping[str, str] | None = None) -> Self:
        with self._theirs as theirs:
            # -P keeps a user's own tasks.py from shadowing ours; a new session keeps Ctrl-C for the main process.
            self._popen = subprocess.Popen(
                [sys.executable, "-P", "-m", WORKER, str(theirs.fileno()), str(self.scratch)],
                stdin=subprocess.DEVNULL,
                env={**os.environ, **(environment or {})},
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._pid = self._popen.pid
        return self

    def fork(self, earlier_workers: Sequence["WorkerChild"], modules: Iterable[str]) -> Self:
        with self._theirs:
            if not (pid := os.fork()):
                self._become_worker(earlier_workers, modules)
        self._pid = pid
        return self

    def status(self) -> int | None:
        """None while it runs; then its exit status, or minus the signal."""
        if self._popen:
            return self._popen.poll()
        if self._status is None and (ended := os.waitpid(self._pid, os.WNOHANG))[0]:
            self._status = os.waitstatus_to_exitcode(ended[1])
        return self._status

    def kill(self) -> None:
        """End the worker and whatever its harnesses started. Only once, since its process id may be reused."""
        if self._killed:
            return
        self._killed = True
        if self.status() is None:
            os.kill(self._pid, signal.SIGKILL)  # It may not have made its own group yet.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        if self._popen:
            self._popen.wait()
        elif self._status is None:
            self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        self.connection.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _become_worker(self, earlier_workers: Sequence["WorkerChild"], modules: Iterable[str]) -> NoReturn:
        try:
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            for child in (*earlier_workers, self):
                child.connection.close()
            for module in modules:
                import_module(module)
            import_module(WORKER).main(self._theirs, self.scratch)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)


def prefork_workers(workers: int, modules: Sequence[str]) -> list[WorkerChild]:
    """Workers that share this process's imports, which are most of a short run's time and of any run's memory.

    To be called before any task or harness is read, so that they hold no answer. Each goes on to import `modules`.
    There are none where a fork is not safe: off Linux, and in a process that has threads.
    """
    if sys.platform != "linux":
        return []
    gc.disable()  # Imports make many objects and little garbage.
    try:
        import_module(WORKER)
        import_module("mcp_tools.server.catalog").all_tools()
        if len(list(Path("/proc/self/task").glob("*"))) != 1:
            return []
        gc.freeze()  # A collection would write to every shared page.
        gc.set_threshold(GC_THRESHOLD)
        atexit.register(gc.freeze)  # Python would search all the rest for garbage several times as it exits.
    finally:
        gc.enable()
    sys.stdout.flush()
    sys.stderr.flush()
    children: list[WorkerChild] = []
    for _ in range(workers):
        children.append(WorkerChild().fork(children, modules))
    return children
