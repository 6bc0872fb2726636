"""Gives each trial a worker, and decides who is charged when a worker is lost."""

import asyncio
import math
import os
import signal
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from harnesses.runner.jobs import Ending, Job, Setup
from harnesses.runner.process import WorkerLost, WorkerProcess
from harnesses.runner.shared import Loans

TRIALS_PER_WORKER = 16
"""Workers are added until each has this many trials, or each core has a worker."""
LONE_WORKERS = 4
KILLS_FORGIVEN = 2
"""SIGKILL comes from outside as often as from a harness that eats memory, so one is not proof."""


class Pool:
    def __init__(self, setup: Setup, loans: Callable[[], Loans], concurrency: int) -> None:
        self._setup = setup
        self._loans = loans
        self._size = min(os.cpu_count() or 1, math.ceil(concurrency / TRIALS_PER_WORKER))
        self._workers: set[WorkerProcess] = set()
        self._shared: list[WorkerProcess] = []
        self._idle_lone: list[WorkerProcess] = []
        self._lone_places = asyncio.Semaphore(LONE_WORKERS)
        self._dangerous: set[str] = set()

    @asynccontextmanager
    async def run(self, job: Job) -> AsyncIterator[tuple[Ending, Path]]:
        """Run a trial. Its folder is there to be taken until the context ends."""
        if job.key.harness not in self._dangerous:
            async with self._using(self._least_busy()) as worker:
                folder = worker.new_folder()
                ending = await _try(worker, job, folder)
                if ending and not ending.crowded:
                    yield ending, folder
                    return
        async with self._lone_places:
            for attempt in range(KILLS_FORGIVEN + 1):
                async with self._using(self._lone()) as worker:
                    folder, began = worker.new_folder(), time.monotonic()
                    ending = await _try(worker, job, folder)
                    if ending is None:
                        status = await worker.death()
                        if status == -signal.SIGKILL and not worker.stuck and attempt < KILLS_FORGIVEN:
                            continue
                        # Its other trials would take their neighbours down too.
                        self._dangerous.add(job.key.harness)
                        ending = _charge(job, worker.stuck, status, time.monotonic() - began)
                    yield ending, folder
                    self._idle_lone.append(worker)
                    return

    async def close(self) -> None:
        await asyncio.gather(*(worker.close() for worker in self._workers))

    @asynccontextmanager
    async def _using(self, worker: WorkerProcess) -> AsyncIterator[WorkerProcess]:
        worker.trials += 1
        yield worker
        worker.trials -= 1
        if worker.retired and not worker.trials:
            await worker.close()
            self._workers.discard(worker)

    def _least_busy(self) -> WorkerProcess:
        self._shared = [worker for worker in self._shared if not worker.retired]
        if len(self._shared) < self._size and all(worker.trials for worker in self._shared):
            self._shared.append(self._start(alone=False))
        return min(self._shared, key=lambda worker: worker.trials)

    def _lone(self) -> WorkerProcess:
        self._idle_lone = [worker for worker in self._idle_lone if not worker.retired]
        return self._idle_lone.pop() if self._idle_lone else self._start(alone=True)

    def _start(self, *, alone: bool) -> WorkerProcess:
        worker = WorkerProcess(self._setup, self._loans(), alone=alone)
        self._workers.add(worker)
        return worker


async def _try(worker: WorkerProcess, job: Job, folder: Path) -> Ending | None:
    try:
        ending = await worker.run(job, folder)
    except WorkerLost:
        return None
    worker.retired |= ending.runaway
    return ending


def _charge(job: Job, stuck: bool, status: int, seconds: float) -> Ending:
    if stuck:
        return Ending("budget", job.budget.timeout, error=f"The harness hung past {job.budget.timeout:g} seconds.")
    how = f"signal {-status}, {signal.strsignal(-status)}" if status < 0 else f"exit status {status}"
    return Ending("harness_error", min(seconds, job.budget.timeout), error=f"The harness ended its process ({how}).")
