"""What all workers share, kept by the main process: the gates of the models, and results computed once."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path

from harnesses.gateway.call import Gate
from harnesses.runner.folder import write_whole
from harnesses.runner.jobs import AskReview, Claim, EnterGate, LeaveGate, Reviewed, Settle, Spend
from harnesses.runner.limits import Purse

Reviewer = Callable[[AskReview], Awaitable[Reviewed]]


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
                write_whole(self._path(key), value)
        self._computing.pop(key).set()

    def _path(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode()).hexdigest()


class Loans:
    """What one worker holds of the shared things, so that it is given back if the worker dies."""

    def __init__(self, gates: Mapping[str, Gate], purse: Purse, cache: FolderCache, review: Reviewer) -> None:
        self._purse = purse
        self._gates = gates
        self._review = review
        self._cache = cache
        self._entered: Counter[str] = Counter()
        self._claimed: set[str] = set()

    async def handle(self, message: object) -> bytes | Reviewed | None:
        match message:
            case AskReview():
                return await self._review(message)
            case EnterGate(model):
                await self._gates[model].enter()
                self._entered[model] += 1
            case LeaveGate(model, tokens, throttled):
                self._entered[model] -= 1
                self._gates[model].leave(tokens=tokens, throttled=throttled)
            case Spend(dollars):
                self._purse.spend(dollars)
            case Claim(key):
                if (value := await self._cache.claim(key)) is not None:
                    return value
                self._claimed.add(key)
            case Settle(key, value) if key in self._claimed:
                self._claimed.remove(key)
                self._cache.settle(key, value)
        return None

    def give_back(self) -> None:
        for model in self._entered.elements():
            self._gates[model].leave(tokens=0, throttled=False)
        for key in self._claimed:
            self._cache.settle(key, None)
        self._entered.clear()
        self._claimed.clear()
