"""A call's own time, apart from the time it waits for the framework."""

import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from typing import Protocol


class Clock(Protocol):
    """A trial's clock."""

    def paused(self) -> AbstractContextManager[None]: ...

    def adjust(self, seconds: float) -> None: ...


class Stopwatch:
    """Times one call. Any thread may pause it, while the trial's clock is touched only on the event loop."""

    def __init__(self, clock: Clock | None) -> None:
        self.stopped = False
        self._clock = clock
        self._loop = asyncio.get_running_loop()
        self._loop_thread = threading.get_ident()
        self._lock = threading.Lock()
        self._waits = 0
        self._banked = 0.0
        self._since = time.monotonic()
        self._trial_pause: ExitStack | None = None

    @property
    def seconds(self) -> float:
        with self._lock:
            return self._banked + (0 if self._waits else time.monotonic() - self._since)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._count_wait(1)
        try:
            yield
        finally:
            self._count_wait(-1)

    def stop(self) -> None:
        self.stopped = True
        self._update_trial_clock()

    def _count_wait(self, change: int) -> None:
        with self._lock:
            now = time.monotonic()
            self._banked += 0 if self._waits else now - self._since
            self._since = now
            self._waits += change
        if threading.get_ident() == self._loop_thread:
            self._update_trial_clock()
        else:
            with suppress(RuntimeError):  # An abandoned call can outlive its loop.
                self._loop.call_soon_threadsafe(self._update_trial_clock)

    def _update_trial_clock(self) -> None:
        pause = self._waits and not self.stopped
        if pause and self._clock and not self._trial_pause:
            self._trial_pause = ExitStack()
            self._trial_pause.enter_context(self._clock.paused())
        elif not pause and self._trial_pause:
            self._trial_pause.close()
            self._trial_pause = None


current_stopwatch: ContextVar[Stopwatch | None] = ContextVar("current_stopwatch", default=None)


def waiting() -> AbstractContextManager[None]:
    """Time that counts against neither the tool's limit nor the trial's: loading, a queue, the pause before a retry."""
    stopwatch = current_stopwatch.get()
    return stopwatch.paused() if stopwatch else nullcontext()


def abandoned() -> bool:
    """Whether the current call has timed out or was cancelled, so that nobody will read its result."""
    stopwatch = current_stopwatch.get()
    return bool(stopwatch and stopwatch.stopped)
