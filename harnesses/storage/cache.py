"""Results that trials share."""

import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path

from evaluation.records.folder import write_atomically


class FolderCache:
    """Results by key, kept in the run folder so that a resumed run gives the same ones."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._computing: dict[str, asyncio.Event] = {}

    async def claim(self, key: str) -> bytes | None:
        """The result; or None, and the caller must compute and settle it while equal claims wait."""
        while key in self._computing:
            await self._computing[key].wait()
        with suppress(FileNotFoundError):
            return self._path(key).read_bytes()
        self._computing[key] = asyncio.Event()
        return None

    def settle(self, key: str, value: bytes | None) -> None:
        if value is not None:
            # A full disk stops the run when the trial is written.
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                write_atomically(self._path(key), value)
        self._computing.pop(key).set()

    def _path(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode()).hexdigest()
