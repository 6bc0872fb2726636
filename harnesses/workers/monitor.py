"""Starts, watches and ends one worker, from the main process."""

import asyncio
import math
import signal
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from harnesses.execution.job import AskReview, AskUser, Job, TrialOutcome
from harnesses.workers.channel import Channel, ChannelClosed
from harnesses.workers.machines import HostLost, WorkerFailed, WorkerHost
from harnesses.workers.protocol import Heartbeat, RunTrial, WorkerSetup
from harnesses.workers.services import Service, WorkerServices

SILENCE_SECONDS = 30.0
"""A worker that has several trials is stuck after this long without a heartbeat."""
OVERTIME_SECONDS = 5.0
"""Any worker is stuck when it is silent for this long past a trial's time limit."""
_TICK = 0.5


@dataclass(frozen=True)
class WorkerExit:
    status: int
    """The exit status, or minus the signal."""
    stuck: bool
    in_tool: bool

    @property
    def by_request(self) -> bool:
        """These signals come from a person or a scheduler at least as often as from a harness that eats memory."""
        return not self.stuck and -self.status in (signal.SIGKILL, signal.SIGTERM, signal.SIGHUP)

    def __str__(self) -> str:
        number = -self.status
        return f"signal {number}, {signal.strsignal(number)}" if number > 0 else f"exit status {self.status}"


class WorkerProcess:
    def __init__(self, host: WorkerHost, setup: WorkerSetup, services: WorkerServices) -> None:
        self.host = host
        self.trials = 0
        self.retired = False
        self._alone = setup.alone
        self._services = services
        self.jobs: dict[Path, Job] = {}
        self._silence = 0.0
        self._last_beat = Heartbeat(math.inf)
        self._stuck = False
        self._channel: Channel | None = None
        self._chores: list[asyncio.Task[None]] = []
        self._death: asyncio.Task[WorkerExit] | None = None
        self._ready = asyncio.create_task(self._start(setup))

    async def run(self, job: Job) -> tuple[TrialOutcome | WorkerExit, Path]:
        """How the trial or else the worker ended, and the trial's folder at the host. Raises HostLost."""
        try:
            channel = await asyncio.shield(self._ready)
            placed, folder = await self.host.place(job)
            if channel.closed:
                raise HostLost("its worker had ended")
            self.jobs[folder] = job
            try:
                ending: TrialOutcome = await channel.ask(RunTrial(placed, folder))
            except ChannelClosed:
                return await self._died(), folder
            finally:
                del self.jobs[folder]
        except HostLost:
            self.retired = True
            raise
        self.retired |= ending.runaway
        return ending, folder

    async def close(self) -> None:
        self.retired = True
        started = len(self._chores) > 1
        self._ready.cancel()
        if self._channel:
            self._channel.close()
            # It stops its trials, and the programs that they started, when the channel closes.
            with suppress(HostLost, TimeoutError):
                async with asyncio.timeout(5 if started else 0):
                    await self._exit()
        tasks = [self._ready, *self._chores, *filter(None, [self._death])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.host.close()

    async def _start(self, setup: WorkerSetup) -> Channel:
        connection, setup = await self.host.start(setup)
        channel = self._channel = await Channel.over(connection, self._handle)
        self._chores.append(asyncio.create_task(self._listen(channel)))
        try:
            await channel.ask(setup)
        except ChannelClosed:
            if (death := await self._died()).by_request:
                raise HostLost(f"its worker was ended while it was starting ({death})") from None
            raise WorkerFailed(f"A worker process ended while it was starting ({death}).") from None
        self._chores.append(asyncio.create_task(self._watch(channel)))
        return channel

    async def _listen(self, channel: Channel) -> None:
        try:
            await channel.listen()
        finally:
            self.retired = True
            self._services.give_back()

    async def _handle(self, message: Heartbeat | AskReview | AskUser | Service) -> object:
        if isinstance(message, Heartbeat):
            self._silence, self._last_beat = 0, message
            return None
        if isinstance(message, AskReview):
            job = next(job for job in self.jobs.values() if job.key.task == message.task)
            async with self.host.fetched(message.folder, job) as folder:
                return await self._services.handle(replace(message, folder=folder))
        return await self._services.handle(message)

    async def _watch(self, channel: Channel) -> None:
        # Silence is counted in ticks and not by the clock, so a stall of this process or the network is not blamed.
        try:
            while not self._stuck and await self.host.status() is None:
                await asyncio.sleep(_TICK)
                self._silence += _TICK
                # A trial can stop the worker before any heartbeat has told of it.
                left = min([self._last_beat.seconds_left, *(job.budget.timeout for job in self.jobs.values())])
                self._stuck = self._silence > min(left + OVERTIME_SECONDS, math.inf if self._alone else SILENCE_SECONDS)
            await self.host.kill()
        except HostLost:
            channel.close()

    async def _died(self) -> WorkerExit:
        async def find_out() -> WorkerExit:
            with suppress(TimeoutError):
                async with asyncio.timeout(2):
                    await self._exit()
            await self.host.kill()
            return WorkerExit(await self._exit(), self._stuck, self._last_beat.in_tool)

        self.retired = True
        self._death = self._death or asyncio.create_task(find_out())
        return await asyncio.shield(self._death)

    async def _exit(self) -> int:
        while (status := await self.host.status()) is None:
            await asyncio.sleep(0.01)
        return status
