"""A call's own time, apart from the time it waits for the framework or for a core."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Protocol

from mcp_tools.core.errors import ToolError


class ToolClock(Protocol):
    """A trial's clock. It is paused for the whole of a call, and moved on by what the call's stopwatch counts."""

    def paused(self) -> AbstractContextManager[None]: ...

    def adjust(self, seconds: float) -> None:
        """Charge time that did not pass, or with a negative number give back time that did."""


class Stopwatch:
    """Times one call. Any thread may use it, except for `charge`, which belongs to the event loop."""

    def __init__(self, clock: ToolClock | None) -> None:
        self.stopped = False
        self.asleep = False
        """Whether the call's work was last seen to have no use for a core."""
        self._clock = clock
        self._lock = threading.Lock()
        self._now: Callable[[], float] | None = None
        self._since = 0.0
        self._waits = 0
        self._counted = 0.0
        self._charged = 0.0

    @contextmanager
    def running(self, now: Callable[[], float]) -> Iterator[None]:
        """Count the time that passes on `now`."""
        with self._lock:
            self._now, self._since = now, now()
        try:
            yield
        finally:
            with self._lock:
                self._count()
                self._now = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._add_waits(1)
        try:
            yield
        finally:
            self._add_waits(-1)

    def add(self, seconds: float) -> None:
        with self._lock:
            self._counted += seconds

    def charge(self) -> float:
        """Bring the trial's clock up to date, and give the call's seconds so far."""
        with self._lock:
            self._count()
            seconds = max(0, self._counted)
        if self._clock and seconds != self._charged:
            self._clock.adjust(seconds - self._charged)
        self._charged = seconds
        return seconds

    def _add_waits(self, change: int) -> None:
        with self._lock:
            self._count()
            self._waits += change

    def _count(self) -> None:
        if self._now:
            since, self._since = self._since, self._now()
            self._counted += 0 if self._waits else self._since - since


current_stopwatch: ContextVar[Stopwatch | None] = ContextVar("current_stopwatch", default=None)


def waiting() -> AbstractContextManager[None]:
    """Time that counts against neither the tool's limit nor the trial's: loading, a queue, the pause before a retry."""
    stopwatch = current_stopwatch.get()
    return stopwatch.paused() if stopwatch else nullcontext()


def worked_elsewhere(seconds: float, *, asleep: bool) -> None:
    """Count time that another process has spent on the current call."""
    if stopwatch := current_stopwatch.get():
        stopwatch.add(seconds)
        stopwatch.asleep = asleep


def abandoned() -> bool:
    """Whether the current call has timed out or was cancelled, so that nobody will read its result."""
    stopwatch = current_stopwatch.get()
    return bool(stopwatch and stopwatch.stopped)


def stop_if_abandoned() -> None:
    if abandoned():
        raise ToolError("The call was cancelled.")
