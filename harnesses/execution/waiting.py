"""Measures how long a trial waits for its worker, so that its neighbours cost it no time."""

import asyncio
import selectors
import sys
import time
from collections.abc import Callable
from contextvars import Context
from pathlib import Path
from typing import Any, TypeVarTuple

from harnesses.execution.clock import ON_THE_CLOCK, CallClock, TrialClock

Arguments = TypeVarTuple("Arguments")


_LONG_ROUND_SECONDS = 0.005


class _Selector(selectors.DefaultSelector):
    """Knows since when the events of the loop's present round can have been waiting."""

    waiting_since = _polled = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        # What is there at once after a long round came at some time in it. The trial gets the benefit of the doubt.
        overdue = super().select(0) if time.monotonic() - self._polled > _LONG_ROUND_SECONDS else []
        events = overdue or super().select(timeout)
        before, self._polled = self._polled, time.monotonic()
        self.waiting_since = before if overdue else self._polled
        return events


class FairLoop(asyncio.SelectorEventLoop):
    """From when a trial's callback is ready until it has run, the trial is charged only the processor time it takes.

    So nothing that runs on this loop may block.
    """

    def __init__(self) -> None:
        self._polls = _Selector()
        super().__init__(self._polls)

    def call_soon(
        self, callback: Callable[[*Arguments], object], *args: *Arguments, context: Context | None = None
    ) -> asyncio.Handle:
        if (clock := ON_THE_CLOCK.get() if context is None else context.get(ON_THE_CLOCK)) is None:
            return super().call_soon(callback, *args, context=context)
        return super().call_soon(_timed, clock, self._polls.waiting_since, callback, args, context=context)

    def call_soon_threadsafe(
        self, callback: Callable[[*Arguments], object], *args: *Arguments, context: Context | None = None
    ) -> asyncio.Handle:
        return super().call_soon_threadsafe(
            _timed, ON_THE_CLOCK.get(), time.monotonic(), callback, args, context=context
        )


def _timed(clock: CallClock | TrialClock | None, ready: float, callback: Callable[..., object], args: Any) -> None:
    began, before = time.monotonic(), time.thread_time()
    if clock:
        clock.excuse(ready, began, 0)  # First, since the callback may begin or end a call, and so change clocks.
    callback(*args)
    if clock:
        (ON_THE_CLOCK.get() or clock).excuse(began, time.monotonic(), time.thread_time() - before)


class ThreadWait:
    """What a harness's thread loses to others, by Linux's scheduler statistics. Elsewhere it finds nothing."""

    def __init__(self, native_id: int) -> None:
        self._statistics = Path(f"/proc/self/task/{native_id}/schedstat")
        self._last = time.monotonic(), time.process_time(), 0.0, 0.0, 0.0

    def sample(self) -> float:
        """The seconds lost since the last sample."""
        try:
            running, queued, turns = map(int, self._statistics.read_bytes().split())
        except (OSError, ValueError):
            return 0
        now = time.monotonic(), time.process_time(), running / 1e9, queued / 1e9, turns
        wall, process, own, for_a_core, wakings = (new - old for new, old in zip(now, self._last, strict=True))
        self._last = now
        # A thread that waits for Python's lock wakes in each switch interval to ask for it. A sleeping one does not.
        for_the_lock = wakings * sys.getswitchinterval() if process - own > wall / 20 else 0
        return for_a_core + max(0, min(for_the_lock, wall - own - for_a_core))
