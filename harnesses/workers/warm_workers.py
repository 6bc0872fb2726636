"""Workers for a command that makes many short runs, forked from a warm process that holds only their imports."""

import os
import signal
import socket
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path

from harnesses.workers.machines import ThisMachine, WorkerFailed
from harnesses.workers.spawn import WORKER, WorkerChild
from mcp_tools.core.errors import BackendError
from mcp_tools.sandbox.warm import WarmProcess, forks
from mcp_tools.server.catalog import all_tools


@contextmanager
def warm_machine(modules: Iterable[str]) -> Iterator[ThisMachine]:
    """Its workers have `modules` imported too. Off Linux, where a fork is not safe, each starts afresh."""
    command = [sys.executable, "-P", "-m", __name__, *modules]
    with closing(WarmProcess(command, os.environ.copy, cwd=None, stdout=None, stderr=None)) as warm:
        yield ThisMachine(lambda: _WarmChild(warm)) if sys.platform == "linux" else ThisMachine()


class _WarmChild(WorkerChild):
    """It is no child of this process, so its own parent sends its id, and later its exit status."""

    def __init__(self, warm: WarmProcess) -> None:
        super().__init__()
        self._parent, theirs = Pipe()
        try:
            with theirs, self._theirs:
                warm.hand_over(theirs.fileno())
                send_handle(self._parent, self._theirs.fileno(), 0)
            self._parent.send(self.scratch)
            self._pid = self._parent.recv()
        except (BackendError, EOFError, OSError) as error:
            raise WorkerFailed("A worker process ended while it was starting.") from error

    def status(self) -> int | None:
        if self._status is None and self._parent.poll():
            try:
                self._status = self._parent.recv()
            except EOFError:
                self._status = -signal.SIGKILL
        return self._status

    def close(self) -> None:
        self.kill()
        with self._parent:
            self._parent.poll(None)
            self.status()
        super().close()


def _serve(*modules: str, door: str) -> None:
    for module in (WORKER, *modules):
        import_module(module)
    all_tools()
    caller: Connection[int, Path] = Connection(forks(door))
    try:
        connection, scratch = socket.socket(fileno=recv_handle(caller)), caller.recv()
        if pid := os.fork():
            connection.close()
            caller.send(pid)
            caller.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        else:
            caller.close()
            os.setsid()
            import_module(WORKER).main(connection, scratch)
    except (EOFError, ConnectionError):
        pass  # The main process has gone.
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve(*sys.argv[1:-1], door=sys.argv[-1])
