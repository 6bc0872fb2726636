"""A trial's clock, which counts the harness's time and not the time it waits for the framework."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

ON_THE_CLOCK: ContextVar["CallClock | TrialClock | None"] = ContextVar("on_the_clock", default=None)
"""The clock that times the code in this context. It is credited while that code waits for the event loop."""


class CallClock:
    """The trial's time as one call in flight sees it."""

    def __init__(self, start: float, now: Callable[[], float], limit: float = math.inf) -> None:
        self.exchanges: list[str] = []
        self.overtime = 0.0
        """How long past the time limit it may take to learn whether the call has stalled."""
        self._limit = limit
        self._start = start
        self._now = now
        self._pauses = 0
        # One tuple, so that the harness's thread never reads half of a change.
        self._state: tuple[float, float | None] = (start, now())
        self._excused_until = now()

    @property
    def reading(self) -> float:
        banked, since = self._state
        return max(self._start, banked if since is None else banked + self._now() - since)

    @property
    def charged(self) -> float:
        return self.reading - self._start

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        self._state = (self.reading, None)
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._state = (self.reading, self._now())
                self._excused_until = self._now()

    def adjust(self, seconds: float) -> None:
        self._state = (self.reading + seconds, None if self._pauses else self._now())

    def excuse(self, began: float, ended: float, busy: float) -> None:
        """Of the time between two moments, charge only `busy` seconds. No moment is excused twice."""
        banked, since = self._state
        if since is not None and (waited := ended - max(began, self._excused_until) - busy) > 0:
            self._state = (banked - waited, since)
        self._excused_until = ended

    def set_back(self, seconds: float) -> None:
        """As if it had started that much earlier in the trial."""
        self._start -= seconds
        self._state = (self._state[0] - seconds, self._state[1])

    def allow_silence(self, seconds: float) -> float:
        seconds = min(seconds, self._limit)
        self.overtime = seconds + 1
        return seconds


class TrialClock:
    """While calls are in flight the time is that of the one furthest on, so parallel calls are charged once."""

    def __init__(self, now: Callable[[], float] = time.monotonic, limit: float = math.inf) -> None:
        self._limit = limit
        self._now = now
        self._own = CallClock(0, now)
        self._settled = 0.0
        self._exchanges: list[str] = []
        self._calls: tuple[CallClock, ...] = ()
        # All three count seconds with no call in flight: the total before the present stretch, the total at the last
        # credit, and how many can no longer be credited.
        self._between_calls = self._last_credit = self._credited = 0.0

    @property
    def elapsed(self) -> float:
        calls = self._calls
        return max(self._settled, *(call.reading for call in calls)) if calls else self._own.reading

    def excuse(self, began: float, ended: float, busy: float) -> None:
        if not self._calls:
            self._own.excuse(began, ended, busy)

    @property
    def overtime(self) -> float:
        return max((call.overtime for call in self._calls), default=0)

    def credit(self, seconds: float) -> None:
        """Give back a wait that was measured since the last credit, as far as it can have lain between calls."""
        own = self._own_seconds()
        self._credited, self._last_credit = max(self._credited, self._last_credit - seconds), own
        if (seconds := min(seconds, own - self._credited)) > 0:
            self._credited += seconds
            self._settled -= seconds
            for watch in (self._own, *self._calls):
                watch.set_back(seconds)

    def _own_seconds(self) -> float:
        return self._between_calls + (0 if self._calls else self._own.charged)

    @contextmanager
    def call(self) -> Iterator[CallClock]:
        self._between_calls, self._settled = self._own_seconds(), self.elapsed
        watch = CallClock(self._settled, self._now, self._limit)
        watch.exchanges = self._exchanges
        self._calls += (watch,)
        outer = ON_THE_CLOCK.get()
        ON_THE_CLOCK.set(watch)
        try:
            yield watch
        finally:
            ON_THE_CLOCK.set(outer)
            self._settled = max(self._settled, watch.reading)
            self._own = CallClock(self._settled, self._now)
            self._calls = tuple(call for call in self._calls if call is not watch)
