"""The Ray actor: on its node, the parent of one worker."""

import asyncio
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from harnesses.storage import archive
from harnesses.workers.spawn import WorkerChild
from tasks.task import TaskFile

CHUNK = 4 * 2**20


class WorkerActor:
    async def start(self, environment: dict[str, str]) -> Path:
        """Returns the worker's scratch folder. Keys come as an argument, since Ray logs a `runtime_env`."""
        self._child = WorkerChild().spawn(environment)
        self._reader, self._writer = await asyncio.open_connection(sock=self._child.connection.dup())
        return self._child.scratch

    async def versions(self, packages: Iterable[str]) -> dict[str, str]:
        found = {}
        for package in packages:
            with suppress(PackageNotFoundError):
                found[package] = version(package)
        return found

    async def write(self, data: bytes) -> None:
        """Empty data ends the channel."""
        with suppress(OSError):
            if data:
                self._writer.write(data)
                await self._writer.drain()
            else:
                self._writer.write_eof()

    async def read(self) -> bytes:
        with suppress(ConnectionError):
            return await self._reader.read(CHUNK)
        return b""

    async def make_folder(self, path: Path) -> None:
        path.mkdir(parents=True, exist_ok=True)

    async def append(self, path: Path, data: bytes, executable: bool) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(data)
        path.chmod(0o755 if executable else 0o644)

    async def pack(self, folder: Path, files: Sequence[TaskFile]) -> Path:
        """Replace a trial's folder with an archive, and return its path."""

        def pack() -> None:
            folder.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                archive.pack(folder, files, file)
            shutil.rmtree(folder, ignore_errors=True)

        path = folder.with_name(f"{folder.name}.tar")
        await asyncio.to_thread(pack)
        return path

    async def take(self, path: Path, offset: int) -> bytes:
        """A chunk of a file. A short one is the last, and the file is then gone."""
        with path.open("rb") as file:
            file.seek(offset)
            data = file.read(CHUNK)
        if len(data) < CHUNK:
            path.unlink()
        return data

    async def status(self) -> int | None:
        return self._child.status()

    async def kill(self) -> None:
        self._child.kill()

    async def close(self) -> None:
        self._child.close()
