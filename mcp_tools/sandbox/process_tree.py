"""Starting, watching and ending a program with all that it starts, from a supervising process that has no other child.

The supervisor adopts the program's orphans, so that none can leave by a double fork or `setsid`. Off Linux, a process
that has left both its group and its parent is missed.
"""

import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

import psutil

from mcp_tools.sandbox import kernel
from mcp_tools.sandbox.confinement import Confinement

_SET_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_LINUX = sys.platform == "linux"


class ProcessTree:
    """Entered once it is started. Leaving the context ends every process, and reads the pipes to their end."""

    pid: int

    def __init__(self) -> None:
        self.status: int | None = None
        """The program's exit status, or minus the signal, once it has been reaped."""
        self.open_pipes = 0
        """How many of the pipes that it was started with are still open."""
        self._readers: dict[int, Callable[[bytes], object]] = {}
        self._write_ends: list[int] = []
        _prctl(_SET_CHILD_SUBREAPER, 1)

    def pipe_to(self, reader: Callable[[bytes], object]) -> int:
        """A descriptor for the program to write to, whose content `reader` is given piece by piece."""
        ours, theirs = os.pipe()
        self._readers[ours] = reader
        self._write_ends.append(theirs)
        return theirs

    def spawn(self, command: Sequence[str], confinement: Confinement | None = None, **options: Any) -> Self:
        def prepare() -> None:
            _detach()
            if confinement:
                confinement.apply()

        # It is kept, since a `Popen` that is dropped reaps its process.
        self._popen = subprocess.Popen(command, preexec_fn=prepare, **options)
        self.pid = self._popen.pid
        return self

    def fork(self, run: Callable[[], object]) -> Self:
        if self.split():
            try:
                run()
            finally:
                os._exit(0)
        return self

    def split(self) -> bool:
        """Forks, and tells whether this process is the program."""
        self.pid = os.fork()
        if not self.pid:
            _detach()
        return not self.pid

    def watch(self, seconds: float, caller: int | None = None) -> Iterator[None]:
        """Reads the pipes and yields, at least every `seconds`, until the program ends or `caller` can be read."""
        woken = self.pipe_to(len)
        os.set_blocking(woken, False)
        signal.set_wakeup_fd(woken, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        while not self._has_ended():
            yield
            if caller in self._read(seconds, caller):
                return

    def reap(self) -> bool:
        """Clears away the processes that have ended, and tells whether any is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    self.status = os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            return False
        return True

    def __enter__(self) -> Self:
        while self._write_ends:
            os.close(self._write_ends.pop())
            self.open_pipes += 1
        return self

    def __exit__(self, *_: object) -> None:
        # Listing is slow, and needed only while a process is left. Off Linux, orphans can be found only beforehand.
        left = [] if _LINUX else psutil.Process().children(recursive=True)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)  # It may not have made its own group yet.
            self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        # In rounds, because a process may fork while it is being listed. Its child then falls to this one.
        while left or self.reap():
            for process in left or psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            left = []
        while self._read(0):
            pass

    def _read(self, seconds: float, caller: int | None = None) -> list[int]:
        ready: list[int] = select.select([*self._readers, *filter(None, [caller])], [], [], seconds)[0]
        for pipe in self._readers.keys() & ready:
            if chunk := os.read(pipe, 1 << 16):
                self._readers[pipe](chunk)
            else:
                del self._readers[pipe]
                self.open_pipes -= 1
        return ready

    def _has_ended(self) -> bool:
        if _LINUX and self.status is None:
            # It is left unreaped, so that its last waits for a core can still be read.
            return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
        self.reap()
        return self.status is not None


def _detach() -> None:
    os.setsid()
    _prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)


def _prctl(option: int, value: int) -> None:
    if _LINUX:
        kernel.call("prctl", option, value, 0, 0, 0)
