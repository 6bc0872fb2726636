"""The main process's hold on one worker: it starts it, watches it and ends it."""

import asyncio
import math
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from harnesses.runner.channel import Channel, ChannelClosed
from harnesses.runner.jobs import Ending, Heartbeat, Job, Run, Setup
from harnesses.runner.shared import Loans

SILENCE_SECONDS = 30.0
"""A worker that has several trials is stuck after this long without a heartbeat."""
OVERTIME_SECONDS = 5.0
"""Any worker is stuck when it is silent for this long past a trial's time limit."""
_TICK = 0.5


class WorkerLost(Exception):
    """The worker died, or was stuck and has been ended."""


class WorkerFailed(Exception):
    """A worker could not start, so no trial can run."""


class WorkerProcess:
    def __init__(self, setup: Setup, loans: Loans, *, alone: bool) -> None:
        self.trials = 0
        self.retired = False
        self.stuck = False
        self._alone = alone
        self._killed = False
        self._loans = loans
        self._silence = 0.0
        self._seconds_left = math.inf
        self._folders = count()
        self._scratch = Path(tempfile.mkdtemp(prefix="gta-harness-"))
        ours, theirs = socket.socketpair()
        with theirs:
            # -P keeps a user's own tasks.py from shadowing ours; a new session keeps Ctrl-C for the main process.
            command = [sys.executable, "-P", "-m", "harnesses.runner.worker", str(theirs.fileno()), str(self._scratch)]
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], start_new_session=True
            )
        self._channel: Channel | None = None
        self._chores: list[asyncio.Task[None]] = []
        self._ready = asyncio.create_task(self._start(ours, setup))

    def new_folder(self) -> Path:
        return self._scratch / str(next(self._folders))

    async def run(self, job: Job, folder: Path) -> Ending:
        channel = await asyncio.shield(self._ready)
        self._seconds_left = min(self._seconds_left, job.budget.timeout)
        try:
            ending: Ending = await channel.ask(Run(job, folder))
        except ChannelClosed:
            self.retired = True
            raise WorkerLost from None
        return ending

    async def death(self) -> int:
        """How a lost worker ended: its exit status, or minus the signal."""
        status = await self._exit(patience=2)
        self._kill()
        return self._process.wait() if status is None else status

    async def close(self) -> None:
        self.retired = True
        self._ready.cancel()
        if self._channel:
            self._channel.close()
            # It stops its trials, and the programs that they started, when the channel closes.
            await self._exit(patience=5 if self._chores[1:] else 0)
        self._kill()
        self._process.wait()
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(self._ready, *self._chores, return_exceptions=True)
        shutil.rmtree(self._scratch, ignore_errors=True)

    async def _start(self, connection: socket.socket, setup: Setup) -> Channel:
        channel = self._channel = await Channel.over(connection, self._handle)
        self._chores.append(asyncio.create_task(self._listen(channel)))
        try:
            await channel.ask(setup)
        except ChannelClosed:
            self.retired = True
            if (status := await self.death()) == -signal.SIGKILL:
                raise WorkerLost from None
            raise WorkerFailed(f"A worker process ended with status {status} while it was starting.") from None
        self._chores.append(asyncio.create_task(self._watch()))
        return channel

    async def _listen(self, channel: Channel) -> None:
        try:
            await channel.listen()
        finally:
            self.retired = True
            self._loans.give_back()

    async def _handle(self, message: Any) -> object:
        if isinstance(message, Heartbeat):
            self._silence, self._seconds_left = 0, message.seconds_left
            return None
        return await self._loans.handle(message)

    async def _watch(self) -> None:
        while self._process.poll() is None:
            await asyncio.sleep(_TICK)
            # Ticks and not the time, so that a stall of this process is not blamed on the worker.
            self._silence += _TICK
            if self._silence > min(self._seconds_left + OVERTIME_SECONDS, math.inf if self._alone else SILENCE_SECONDS):
                self.stuck = True
                break
        self._kill()

    async def _exit(self, patience: float) -> int | None:
        deadline = asyncio.get_running_loop().time() + patience
        while self._process.poll() is None and asyncio.get_running_loop().time() < deadline:
            await asyncio.sleep(0.01)
        return self._process.poll()

    def _kill(self) -> None:
        """End the worker and whatever its harnesses started, once: its id may be another's later."""
        if not self._killed:
            self._killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
