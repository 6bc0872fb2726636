"""For `--debug`: a worker inside the main process, where a debugger has the terminal."""

import asyncio
import shutil
import socket
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from harnesses.execution.job import Job
from harnesses.workers.machines import WorkerHost
from harnesses.workers.main import Worker
from harnesses.workers.protocol import WorkerSetup


class Foreground:
    cores = 1

    def workers(self, concurrency: int) -> int:
        return 1

    def new_host(self) -> WorkerHost:
        return _InThisProcess()


class _InThisProcess:
    def __init__(self) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="gta-harness-"))
        self._folders = count()
        self._ours, theirs = socket.socketpair()
        self._serving = asyncio.create_task(Worker(self._scratch).serve(theirs))

    async def start(self, setup: WorkerSetup) -> tuple[socket.socket, WorkerSetup]:
        # The environment is the caller's, and keeps its keys.
        return self._ours, replace(setup, key_variables=())

    async def place(self, job: Job) -> tuple[Job, Path]:
        return replace(job, debug=True), self._scratch / str(next(self._folders))

    @asynccontextmanager
    async def fetched(self, folder: Path, job: Job) -> AsyncIterator[Path]:
        yield folder

    async def status(self) -> int | None:
        return 0 if self._serving.done() else None

    async def kill(self) -> None:
        self._serving.cancel()

    async def close(self) -> None:
        self._serving.cancel()
        await asyncio.wait([self._serving])
        shutil.rmtree(self._scratch, ignore_errors=True)
