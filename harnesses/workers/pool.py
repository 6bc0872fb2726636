"""Gives each trial a worker, and decides who is charged when a worker is lost."""

import asyncio
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from evaluation.records.trial import TrialKey
from harnesses.execution.job import Job, TrialOutcome
from harnesses.workers.machines import HostLost, Machines
from harnesses.workers.monitor import WorkerExit, WorkerProcess
from harnesses.workers.protocol import WorkerSetup
from harnesses.workers.services import WorkerServices

FEWEST_LONE_WORKERS = 4
KILLS_FORGIVEN = 2
LOSSES_BORNE = 5


class Pool:
    def __init__(
        self, machines: Machines, setup: WorkerSetup, services: Callable[[], WorkerServices], concurrency: int
    ) -> None:
        self._machines = machines
        self._setup = setup
        self._services = services
        self._size = machines.workers(concurrency)
        self._workers: dict[WorkerProcess, bool] = {}
        """Each with whether it runs one trial at a time."""
        self._lone_places = asyncio.Semaphore(max(FEWEST_LONE_WORKERS, machines.cores))
        self._dangerous: set[str] = set()

    @asynccontextmanager
    async def run(self, job: Job) -> AsyncIterator[tuple[TrialOutcome, Path]]:
        """Run a trial. Its folder is there to be taken until the context ends."""
        alone, kills, losses = job.key.harness in self._dangerous, 0, list[str]()
        while len(losses) <= LOSSES_BORNE:
            async with self._lent(alone) as worker, AsyncExitStack() as stack:
                began = time.monotonic()
                try:
                    ending, folder = await worker.run(job)
                    if not alone and (isinstance(ending, WorkerExit) or ending.crowded):
                        alone = True
                        continue
                    if isinstance(ending, WorkerExit):
                        if ending.by_request and (kills := kills + 1) <= KILLS_FORGIVEN:
                            continue
                        # Its other trials would take their neighbours down too.
                        self._dangerous.add(job.key.harness)
                        ending = _charge(job, ending, time.monotonic() - began)
                    folder = await stack.enter_async_context(worker.host.fetched(folder, job))
                    if ending.again:
                        losses.append(ending.again)
                        continue
                except HostLost as loss:
                    worker.retired = True
                    losses.append(str(loss))
                    continue
                yield ending, folder
                return
        with tempfile.TemporaryDirectory() as empty:
            error = f"The trial was lost {len(losses)} times, last because {losses[-1]}."
            yield TrialOutcome("infra_error", "outage", 0, error=error), Path(empty, "trial")

    def running(self) -> dict[Path, TrialKey]:
        """The trials in flight, by their folders at their hosts."""
        return {folder: job.key for worker in self._workers for folder, job in worker.jobs.items()}

    async def close(self) -> None:
        await asyncio.gather(*(worker.close() for worker in self._workers))

    @asynccontextmanager
    async def _lent(self, alone: bool) -> AsyncIterator[WorkerProcess]:
        async with self._lone_places if alone else nullcontext():
            worker = self._least_busy(alone)
            worker.trials += 1
            yield worker
            worker.trials -= 1
        if worker.retired and not worker.trials:
            await worker.close()
            self._workers.pop(worker, None)

    def _least_busy(self, alone: bool) -> WorkerProcess:
        """A new one if all of that kind are busy. Lone workers are bounded by their places, and not by the size."""
        workers = [worker for worker, is_lone in self._workers.items() if is_lone == alone and not worker.retired]
        if (alone or len(workers) < self._size) and all(worker.trials for worker in workers):
            new = WorkerProcess(self._machines.new_host(), replace(self._setup, alone=alone), self._services())
            self._workers[new] = alone
            return new
        return min(workers, key=lambda worker: worker.trials)


def _charge(job: Job, death: WorkerExit, seconds: float) -> TrialOutcome:
    if death.stuck:
        return TrialOutcome(
            "budget", "budget_time", job.budget.timeout, error=f"The harness hung past {job.budget.timeout:g} seconds."
        )
    seconds = min(seconds, job.budget.timeout)
    if death.in_tool:
        return TrialOutcome(
            "infra_error", "outage", seconds, error=f"The worker's process ended during a tool call ({death})."
        )
    return TrialOutcome("harness_error", "crashed", seconds, error=f"The harness ended its process ({death}).")
