"""A worker process: it runs the trials that it is sent, many at a time."""

import asyncio
import errno
import gc
import math
import os
import resource
import shutil
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from evaluation.records.folder import STATE, WORKSPACE
from harnesses.execution.additions import with_servers
from harnesses.execution.ask_user import UserLine
from harnesses.execution.closed_files import MAY_READ_ANSWERS, closed
from harnesses.execution.doors import Doors
from harnesses.execution.environment import started
from harnesses.execution.execute import execute
from harnesses.execution.in_process import InProcessDoors, clean
from harnesses.execution.job import TrialOutcome
from harnesses.execution.over_http import Loopback
from harnesses.execution.rounds import Rounds
from harnesses.execution.waiting import FairLoop
from harnesses.gateway.model import Model
from harnesses.loading.bind import BoundHarness
from harnesses.loading.used_files import FileWatch
from harnesses.storage.room import is_full, lacks_room
from harnesses.storage.workspace import fill
from harnesses.trial import ModelInfo, Trial
from harnesses.workers.channel import Channel
from harnesses.workers.protocol import Heartbeat, RunTrial, WorkerSetup
from harnesses.workers.proxies import RemoteCache, RemoteGate
from harnesses.workers.spawn import GC_THRESHOLD
from mcp_tools.core import secrets
from mcp_tools.core.errors import BackendError, SettingsError
from mcp_tools.core.keys import withhold
from mcp_tools.server.toolbox import Toolbox
from tasks.errors import InputError
from tasks.task import Step

HEARTBEAT_SECONDS = 0.5


class Worker:
    channel: Channel

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._setup: asyncio.Future[WorkerSetup] = asyncio.get_running_loop().create_future()
        self._ready: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._running: set[Doors] = set()
        self._had_company: set[Doors] = set()
        self._models: dict[str, Model] = {}
        self._info: dict[str, ModelInfo] = {}
        self._loopback = Loopback()
        self._harnesses: dict[str, BoundHarness] = {}
        self._files = FileWatch(scratch)
        self._tool_calls = 0

    async def serve(self, connection: socket.socket) -> None:
        MAY_READ_ANSWERS.set(True)
        self.channel = await Channel.over(connection, self._handle)
        async with asyncio.TaskGroup() as group:
            chores = [group.create_task(self._beat()), group.create_task(self._hold_resources())]
            await self.channel.listen()
            for chore in chores:
                chore.cancel()

    async def _handle(self, message: WorkerSetup | RunTrial) -> TrialOutcome | None:
        if isinstance(message, WorkerSetup):
            self._setup.set_result(message)
            await self._ready
            return None
        return await self._run(message)

    async def _hold_resources(self) -> None:
        """A task of its own, since the user's MCP servers must be closed by the task that opened them."""
        setup = await self._setup
        secrets.passwords.update(setup.passwords)
        async with AsyncExitStack() as stack:
            try:
                for settings in setup.models:
                    self._info[settings.label] = ModelInfo(settings.name, settings.context_window)
                    gate = RemoteGate(self.channel, settings.label)
                    if setup.uses_models:
                        self._models[settings.label] = Model(settings, gate, gate.spend, gate.dialects)
                stack.push_async_callback(self._loopback.aclose)
                self._toolbox = await stack.enter_async_context(Toolbox(setup.tools, RemoteCache(self.channel)))
                _check_backends(self._toolbox, setup.backends)
                withhold(setup.key_variables)
                self._harnesses = {choice.label: self._files.bind(choice) for choice in setup.harnesses}
                for label, harness in self._harnesses.items():
                    harness.know_inputs(setup.inputs[label])
                    if harness.source_hash() != setup.source_hashes[label]:
                        raise InputError(f"{label} was edited while the run was going. Undo the edit to resume.")
                if not all(harness.built_in for harness in self._harnesses.values()):
                    stack.enter_context(closed(setup.answer_files))
            except Exception as error:
                self._ready.set_exception(error)
            else:
                gc.freeze()  # What has been loaded stays, and need not be searched for garbage again and again.
                self._ready.set_result(None)
            await asyncio.Event().wait()

    async def _beat(self) -> None:
        while True:
            self._tell_state()
            if self._running and is_full(self._scratch):
                for doors in self._running:
                    doors.short_of_room = True
            await asyncio.sleep(HEARTBEAT_SECONDS)

    def _tell_state(self) -> None:
        left = (doors.meter.remaining().seconds for doors in self._running)
        self.channel.tell(Heartbeat(min(left, default=math.inf), in_tool=self._tool_calls > 0))
        self.channel.flush()

    @contextmanager
    def _in_tool(self) -> Iterator[None]:
        def count(change: int) -> None:
            self._tool_calls += change
            if self._setup.result().alone:
                self._tell_state()

        count(1)
        try:
            yield
        finally:
            count(-1)

    async def _run(self, run: RunTrial) -> TrialOutcome:
        """An OSError stops the run: the next trial would meet it too, perhaps after it had been paid for."""
        job = run.job
        if job.files:
            await asyncio.to_thread(fill, run.folder / WORKSPACE, job.files)
        else:
            fill(run.folder / WORKSPACE, ())
        async with AsyncExitStack() as stack:
            try:
                tools = await stack.enter_async_context(with_servers(job.added_servers, self._toolbox))
                tools = await stack.enter_async_context(started(job.environment, run.folder / STATE, tools))
            except (BackendError, SettingsError) as error:
                return TrialOutcome("infra_error", "outage", 0, error=clean(str(error)))
            if job.all_served:
                served = (name for name in tools.task_tools if name not in job.without_tools)
                job = replace(job, tools=tuple(dict.fromkeys([*job.tools, *served])))
            user = UserLine(job, self.channel.ask) if job.has_user else None
            doors = Doors(job, run.folder, self._models.get(job.key.model), tools, self._in_tool, user)
            return await self._run_with(doors)

    async def _run_with(self, doors: Doors) -> TrialOutcome:
        job = doors.job
        self._running.add(doors)
        if len(self._running) > 1:
            self._had_company |= self._running
        began, processor = time.monotonic(), time.process_time()
        rounds, ending = Rounds(doors, RemoteCache(self.channel), self.channel.ask), None
        try:
            ended = await self._execute(InProcessDoors(doors, rounds, self._loopback, self._info[job.key.model]))
            if is_full(self._scratch):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._scratch.parent))
            # A harness that could not write its files has not had a fair trial, whatever it made of the error.
            if doors.short_of_room or (ended.cause == "outage" and lacks_room(self._scratch)):
                ended = replace(ended, again="the disk was full")
            busy = time.process_time() - processor > (time.monotonic() - began) / 2
            late = ended.cause == "budget_time"
            disturbed = self._toolbox.was_disturbed(doors.workspace) and not self._setup.result().alone
            ending = replace(ended, crowded=disturbed or (late and busy and doors in self._had_company))
            return ending
        finally:
            await rounds.share_first(ending)
            self._running.discard(doors)
            self._had_company.discard(doors)
            doors.recorder.close()

    async def _execute(self, backend: InProcessDoors) -> TrialOutcome:
        job = backend.doors.job
        if (task := job.step_task) is None:
            harness = self._harnesses[job.key.harness]
            watched, used_files = self._files.watched(job.key.harness, harness)
            return replace(await execute(watched, backend, trusted_to_yield=harness.built_in), used_files=used_files())
        from harnesses.execution.step_mode import predict_steps

        predicted: list[Step] = []

        async def predict(trial: Trial) -> str:
            predicted.extend(await predict_steps(task, trial.chat))
            return predicted[-1].text if predicted else ""

        return replace(await execute(predict, backend, trusted_to_yield=True), predicted=tuple(predicted))


def _check_backends(toolbox: Toolbox, recorded: dict[str, str]) -> None:
    backends = toolbox.for_corpus() | toolbox.backends
    for name, backend in recorded.items():
        if backends.get(name) != backend:
            found = backends.get(name) or f"none ({toolbox.unavailable.get(name, 'no such tool')})"
            raise InputError(
                f"The run's backend for {name} is {backend}, and on {socket.gethostname()} it is {found}. "
                f"Give both the same packages, keys and files, or pass --without-tool {name}."
            )


def main(connection: socket.socket, scratch: Path) -> None:
    connection.set_inheritable(False)
    # A forked child that kept the socket open would hide this process's death.
    os.register_at_fork(after_in_child=lambda: connection.close())
    # A harness that spins on its thread then holds up the others for less.
    sys.setswitchinterval(0.001)
    gc.set_threshold(GC_THRESHOLD)
    with suppress(ValueError, OSError):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65536) if most > 0 else 10240, most))

    async def serve() -> None:
        await Worker(scratch).serve(connection)
        # The main process is done with this one, or dead: nobody else will clear up, or wait for stray threads.
        shutil.rmtree(scratch, ignore_errors=True)
        sys.stdout.flush()
        os.killpg(os.getpid(), signal.SIGKILL)

    with asyncio.Runner(loop_factory=FairLoop) as runner:
        runner.run(serve())


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))
