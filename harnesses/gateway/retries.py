"""How long one call goes on trying."""

import asyncio
import random
from contextlib import AbstractContextManager, nullcontext

from harnesses.gateway.call import Clock, Transient
from harnesses.gateway.settings import ModelSettings

_LONGEST_BACKOFF = 60
_LONGEST_RETRY_AFTER = 600
_PATIENCE = 4
"""A provider that throttles a call while it serves others is busy and not down: the call's retries are multiplied."""
_jitter = random.SystemRandom()  # A harness may seed the shared one, and forked workers would draw alike.


class GaveUp(Exception):
    def __init__(self, failures: int, last: Transient) -> None:
        super().__init__(f"failed {'once' if failures == 1 else f'{failures} times'}: {last}")
        self.last = last


class Retries:
    def __init__(self, settings: ModelSettings, clock: Clock | None) -> None:
        self._settings = settings
        self._clock = clock
        self._failures = 0

    async def wait(self, failure: Transient, *, others_served: bool) -> None:
        """Wait until the next attempt is due, or raise `GaveUp`."""
        self._failures += 1
        allowed = self._settings.retries * (_PATIENCE if failure.throttled and others_served else 1)
        if self._failures > allowed or failure.retry_after > _LONGEST_RETRY_AFTER:
            raise GaveUp(self._failures, failure)
        doubled = self._settings.backoff * 2.0 ** min(self._failures - 1, 30)
        with paused(self._clock):
            await asyncio.sleep(max(failure.retry_after, min(doubled, _LONGEST_BACKOFF) * _jitter.uniform(0.5, 1)))


def paused(clock: Clock | None) -> AbstractContextManager[None]:
    return clock.paused() if clock else nullcontext()
