"""Where workers run: here, or with `cluster` on the nodes of a Ray cluster."""

from __future__ import annotations

import math
import shutil
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from harnesses.workers.spawn import WorkerChild
from mcp_tools.core.load import cores

if TYPE_CHECKING:
    from harnesses.execution.job import Job
    from harnesses.workers.protocol import WorkerSetup

TRIALS_PER_WORKER = 16
"""Workers are added until each has this many trials, or each core has a worker."""


class HostLost(Exception):
    """A worker is gone through no fault of any trial's, as when its machine is."""


class WorkerFailed(Exception):
    """A worker could not start, so no trial can run."""


class WorkerHost(Protocol):
    """One worker's process and files. All but `close` raise HostLost when they cannot be reached."""

    async def start(self, setup: WorkerSetup) -> tuple[socket.socket, WorkerSetup]:
        """The channel to the worker, and the setup with its paths as they are there."""

    async def place(self, job: Job) -> tuple[Job, Path]:
        """The job with its paths as they are there, and the folder for it."""

    def fetched(self, folder: Path, job: Job) -> AbstractAsyncContextManager[Path]:
        """A folder of the worker's, on this machine. What is not moved out of it is deleted afterwards."""

    async def status(self) -> int | None: ...

    async def kill(self) -> None: ...

    async def close(self) -> None: ...


class Machines(Protocol):
    cores: int

    def workers(self, concurrency: int) -> int: ...

    def new_host(self) -> WorkerHost: ...


class ThisMachine:
    def __init__(self, new_worker: Callable[[], WorkerChild] = lambda: WorkerChild().spawn()) -> None:
        self._new_worker = new_worker
        self.cores = len(cores())
        self.spares: list[WorkerChild] = []

    def workers(self, concurrency: int) -> int:
        return min(self.cores, math.ceil(concurrency / TRIALS_PER_WORKER))

    def new_host(self) -> WorkerHost:
        return _LocalHost(self.spares.pop() if self.spares else self._new_worker())

    def close(self) -> None:
        while self.spares:
            self.spares.pop().close()


class _LocalHost:
    def __init__(self, child: WorkerChild) -> None:
        self._child = child
        self._folders = count()

    async def start(self, setup: WorkerSetup) -> tuple[socket.socket, WorkerSetup]:
        return socket.socket(fileno=self._child.connection.detach()), setup

    async def place(self, job: Job) -> tuple[Job, Path]:
        return job, self._child.scratch / str(next(self._folders))

    @asynccontextmanager
    async def fetched(self, folder: Path, job: Job) -> AsyncIterator[Path]:
        yield folder
        if folder.exists():
            shutil.rmtree(folder, ignore_errors=True)

    async def status(self) -> int | None:
        return self._child.status()

    async def kill(self) -> None:
        self._child.kill()

    async def close(self) -> None:
        self._child.close()
