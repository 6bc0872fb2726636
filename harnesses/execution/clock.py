"""A trial's clock, which counts the harness's time and not the time it waits for the framework."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Stopwatch:
    """The trial's time as one call in flight sees it."""

    def __init__(self, start: float, now: Callable[[], float]) -> None:
        self._start = start
        self._now = now
        self._pauses = 0
        # One tuple, so that the harness's thread never reads half of a change.
        self._state: tuple[float, float | None] = (start, now())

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

    def adjust(self, seconds: float) -> None:
        self._state = (self.reading + seconds, None if self._pauses else self._now())


class TrialClock:
    """While calls are in flight the time is that of the one furthest on, so parallel calls are charged once."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._own = Stopwatch(0, now)
        self._settled = 0.0
        self._calls: tuple[Stopwatch, ...] = ()

    @property
    def elapsed(self) -> float:
        calls = self._calls
        return max(self._settled, *(call.reading for call in calls)) if calls else self._own.reading

    def credit(self, seconds: float) -> None:
        self._own.adjust(-seconds)

    @contextmanager
    def call(self) -> Iterator[Stopwatch]:
        self._settled = self.elapsed
        watch = Stopwatch(self._settled, self._now)
        self._calls += (watch,)
        try:
            yield watch
        finally:
            self._settled = max(self._settled, watch.reading)
            self._own = Stopwatch(self._settled, self._now)
            self._calls = tuple(call for call in self._calls if call is not watch)
