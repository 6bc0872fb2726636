"""Results shared within a run, so that equal calls give every harness the same result, and run once."""

import asyncio
import json
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from mcp_tools.core.hashes import file_hash, hash_of
from mcp_tools.core.workspace import Workspace
from mcp_tools.core.writing import write_whole

OFFERED = "offered"
"""The folder within a cache for values of another run. Each moves into the cache when it is first asked for."""


class Cache(Protocol):
    async def claim(self, key: str) -> bytes | None:
        """The value, or None: the caller is to compute it and `settle`, and equal claims wait until then."""

    def settle(self, key: str, value: bytes | None) -> None:
        """None says that it failed, and the next claimant computes."""


class FolderCache:
    """Values by key, a file each, so that a resumed run gets the same ones. Claims are for one event loop.

    With no folder, or a full one, values are kept in memory. So are those that are `private`.
    """

    def __init__(
        self,
        folder: Path | None = None,
        file_name: Callable[[str], str] = hash_of,
        private: Callable[[bytes], object] = lambda _: False,
    ) -> None:
        self._private = private
        self._folder = folder
        self._file_name = file_name
        self._unwritten: dict[str, bytes] = {}
        self._claims: dict[str, asyncio.Event] = {}

    def get(self, key: str) -> bytes | None:
        if self._folder:
            file = self._folder / self._file_name(key)
            with suppress(OSError):
                if not file.exists():
                    (self._folder / OFFERED / file.name).replace(file)
                return file.read_bytes()
        return self._unwritten.get(key)

    def put(self, key: str, value: bytes) -> None:
        if self._folder and not self._private(value):
            with suppress(OSError):
                write_whole(self._folder / self._file_name(key), value)
                return
        self._unwritten[key] = value

    async def claim(self, key: str) -> bytes | None:
        while key in self._claims:
            await self._claims[key].wait()
        if (value := self.get(key)) is None:
            self._claims[key] = asyncio.Event()
        return value

    def settle(self, key: str, value: bytes | None) -> None:
        if value is not None:
            self.put(key, value)
        self._claims.pop(key).set()


@dataclass(frozen=True)
class CallResult:
    """What a successful call leaves behind."""

    text: str
    seconds: float
    file: str | None = None

    def pack(self, workspace: Workspace) -> bytes:
        content = b64encode(workspace.file(self.file).read_bytes()).decode() if self.file else None
        return json.dumps([self.text, self.seconds, self.file, content]).encode()

    @classmethod
    def unpack(cls, packed: bytes, workspace: Workspace) -> Self:
        """Also puts the result's file into this workspace."""
        text, seconds, file, content = json.loads(packed)
        if file:
            path = workspace.resolve(file)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.write_bytes(b64decode(content))
        return cls(text, seconds, file)


def digest(call: object, workspace: Workspace, *, contents: bool) -> str:
    """A hash that is the same in every workspace. Files count by their relative path, and by `contents` if asked."""

    def describe(value: object) -> object:
        if not isinstance(value, Path):
            return repr(value)
        return (workspace.relative(value), file_hash(value)) if contents else workspace.relative(value)

    return hash_of(json.dumps(call, default=describe))
