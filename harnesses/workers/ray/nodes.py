"""The main process's side of a worker on a Ray node."""

import asyncio
import math
import os
import socket
import tempfile
from collections.abc import AsyncIterator, Awaitable, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from harnesses.execution.job import Job
from harnesses.storage import archive
from harnesses.study.plan import Plan
from harnesses.workers.machines import TRIALS_PER_WORKER, HostLost, WorkerFailed, WorkerHost
from harnesses.workers.protocol import WorkerSetup
from harnesses.workers.ray import harness_files
from harnesses.workers.ray.actor import CHUNK, WorkerActor
from tasks.server_files import server_files
from tasks.suite import files_under
from tasks.task import TaskFile

START_SECONDS = 600
"""Long enough for a cluster to add a node."""
_RESERVED_CPUS = 0.01
"""Trials mostly wait. With a whole core each, a lost node's workers would find no room on the others."""


class Nodes:
    def __init__(self, plan: Plan) -> None:
        cores = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
        self.cores = max(1, int(sum(cores)))
        self._count = sum(map(bool, cores))
        self._actor_class = ray.remote(num_cpus=_RESERVED_CPUS, scheduling_strategy="SPREAD")(WorkerActor)
        # Ray itself insists on one Python, and llama.cpp runs only on this machine.
        self._versions = {k: v for k, v in plan.manifest.versions.items() if k not in ("python", "xllamacpp")}
        names = [name for model in plan.models.compared for name in model.variables]
        names += [f"{model.provider.upper()}_BASE_URL" for model in plan.models.compared if not model.base_url]
        self._environment = {name: os.environ[name] for name in names if name in os.environ}

    def workers(self, concurrency: int) -> int:
        return min(self.cores, max(self._count, math.ceil(concurrency / TRIALS_PER_WORKER)))

    def new_host(self) -> WorkerHost:
        return _OnNode(self._actor_class.remote(), self._environment, self._versions)


class _OnNode:
    _scratch: Path

    def __init__(self, actor: Any, environment: Mapping[str, str], versions: Mapping[str, str]) -> None:
        self._actor = actor
        self._environment = environment
        self._versions = versions
        self._folders = count()
        self._sent: dict[Path, asyncio.Task[None]] = {}
        self._pumps: list[asyncio.Task[None]] = []

    async def start(self, setup: WorkerSetup) -> tuple[socket.socket, WorkerSetup]:
        await self._check_installation()
        self._scratch = await _reply(self._actor.start.remote(self._environment))
        for choice in setup.harnesses:
            await self._send([choice.base, *harness_files.files_of(choice)])
        ours, theirs = socket.socketpair()
        reader, writer = await asyncio.open_connection(sock=ours)
        self._pumps = [asyncio.create_task(self._pump_out(reader)), asyncio.create_task(self._pump_in(writer))]
        harnesses = tuple(harness_files.moved(choice, self._there) for choice in setup.harnesses)
        # The node may share this machine's disk, and a harness's option may have had one of them sent.
        answer_files = (*setup.answer_files, *map(self._there, setup.answer_files))
        return theirs, replace(setup, harnesses=harnesses, answer_files=answer_files)

    async def place(self, job: Job) -> tuple[Job, Path]:
        corpus = [job.corpus, *await asyncio.to_thread(files_under, job.corpus)] if job.corpus else []
        await self._send([*(file.source for file in job.files), *corpus])
        placed = replace(job, files=self._files_there(job), corpus=job.corpus and self._there(job.corpus))
        if environment := job.environment:
            folder, state = environment.folder, environment.state
            files = await asyncio.to_thread(lambda: [*server_files(environment), *environment.state_entries()])
            await self._send([folder, state or folder, *files])
            there = {"folder": self._there(folder), "state": state and self._there(state)}
            placed = replace(placed, environment=environment.model_copy(update=there))
        if servers := job.added_servers:
            await self._send(servers.paths)
            placed = replace(placed, added_servers=servers.moved(self._there))
        return placed, self._scratch / str(next(self._folders))

    @asynccontextmanager
    async def fetched(self, folder: Path, job: Job) -> AsyncIterator[Path]:
        packed = await _reply(self._actor.pack.remote(folder, self._files_there(job)))
        with tempfile.TemporaryDirectory(prefix="gta-harness-") as here:
            with tempfile.TemporaryFile() as file:
                while file.write(await _reply(self._actor.take.remote(packed, file.tell()))) == CHUNK:
                    pass
                file.seek(0)
                await asyncio.to_thread(archive.unpack, file, job.files, Path(here, "trial"))
            yield Path(here, "trial")

    async def status(self) -> int | None:
        status: int | None = await _reply(self._actor.status.remote())
        return status

    async def kill(self) -> None:
        await _reply(self._actor.kill.remote())

    async def close(self) -> None:
        tasks = [*self._pumps, *self._sent.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if hasattr(self, "_scratch"):
            with suppress(HostLost, TimeoutError):
                await asyncio.wait_for(_reply(self._actor.close.remote()), 5)
        ray.kill(self._actor)

    async def _check_installation(self) -> None:
        """Trials that ran on other code than the run's record names would not be comparable."""
        remedy = "Install the same gta-harness, with the same requirements, on every node."
        try:
            found = await asyncio.wait_for(_reply(self._actor.versions.remote(list(self._versions))), START_SECONDS)
        except TimeoutError:
            raise WorkerFailed(f"No node had room for a worker in {START_SECONDS} s: see `ray status`.") from None
        except HostLost as loss:
            if "ModuleNotFoundError" in str(loss.__cause__):
                raise WorkerFailed(f"A node cannot import gta-harness. {remedy}") from None
            raise
        for package, wanted in self._versions.items():
            if found.get(package) != wanted:
                raise WorkerFailed(f"A node has {package} {found.get(package, 'missing')}, not {wanted}. {remedy}")

    def _there(self, path: Path) -> Path:
        return self._scratch.joinpath("sent", *Path(os.path.normpath(path.absolute())).parts[1:])

    def _files_there(self, job: Job) -> tuple[TaskFile, ...]:
        return tuple(TaskFile(path=file.path, source=self._there(file.source)) for file in job.files)

    async def _send(self, paths: Iterable[Path]) -> None:
        """Copy each file to the node once. A folder is created, without its content."""
        for path in paths:
            if (target := self._there(path)) not in self._sent:
                self._sent[target] = asyncio.create_task(self._copy(path, target))
            await asyncio.shield(self._sent[target])

    async def _copy(self, path: Path, target: Path) -> None:
        if path.is_dir():
            await _reply(self._actor.make_folder.remote(target))
            return
        with path.open("rb") as file:
            while True:
                data = file.read(CHUNK)
                await _reply(self._actor.append.remote(target, data, os.access(path, os.X_OK)))
                if len(data) < CHUNK:
                    return

    async def _pump_out(self, reader: asyncio.StreamReader) -> None:
        with suppress(HostLost):
            with suppress(ConnectionError):
                while data := await reader.read(CHUNK):
                    await _reply(self._actor.write.remote(data))
            await _reply(self._actor.write.remote(b""))

    async def _pump_in(self, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(HostLost, ConnectionError):
                while data := await _reply(self._actor.read.remote()):
                    writer.write(data)
                    await writer.drain()
        finally:
            writer.close()


async def _reply(call: Awaitable[Any]) -> Any:
    try:
        return await call
    except RayError as error:
        if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
            raise error.cause from None
        raise HostLost("its Ray node or actor was lost") from error
