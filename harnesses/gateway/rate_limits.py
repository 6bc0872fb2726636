"""What a whole run may ask of its providers: calls at once, calls and tokens in a minute, and money."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable

from harnesses.gateway.call import ProviderDown
from harnesses.gateway.settings import ModelSettings

NARROWING = 0.7
WIDENING = 0.05
"""The least that a success adds to a window, so that a wide one recovers in a few round trips."""
SLACK_SECONDS = 2
"""How much unused allowance may be made up for."""


class ConcurrencyWindow:
    """How many calls a provider has at once. It narrows when the provider says "too many", and widens again."""

    def __init__(self, most: float = math.inf) -> None:
        self.width = most
        self._most = most
        self._inside = 0
        self._sent_before_narrowing = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def enter(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.release()
            raise

    def learn(self, *, throttled: bool) -> None:
        if self._sent_before_narrowing:
            # One burst of refusals is one signal.
            self._sent_before_narrowing -= 1
        elif throttled:
            self.width = max(1, min(self.width, self._inside) * NARROWING)
            self._sent_before_narrowing = self._inside - 1
        elif self._waiting:
            self.width = min(self._most, self.width + max(WIDENING, 1 / self.width))

    def release(self) -> None:
        self._inside -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._inside + 1 <= self.width:
            if not (turn := self._waiting.popleft()).cancelled():
                self._inside += 1
                turn.set_result(None)


class RatePacer:
    """Spreads a model's calls evenly over the minute, since providers also enforce their limits within it."""

    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self.rpm = self.tpm = math.inf
        self._now = now
        self._next_call = self._next_token = -math.inf
        # A call's tokens are known only afterwards, so it is taken for a typical one and corrected when it ends.
        self._typical: float | None = None
        self._guesses: deque[float] = deque()

    def wait(self) -> float:
        """Seconds until the next call may start, as far as is known now."""
        if self.tpm < math.inf and self._typical is None and self._guesses:
            return math.inf
        return max(0, max(self._next_call, self._next_token) - self._now())

    def start(self) -> None:
        self._next_call = max(self._next_call, self._now() - SLACK_SECONDS) + 60 / self.rpm
        self._guesses.append(self._typical or 0)
        self._use(self._guesses[-1])

    def end(self, tokens: int, *, throttled: bool) -> None:
        self._use(tokens - self._guesses.popleft())
        if tokens:
            self._typical = 0.8 * (self._typical or tokens) + 0.2 * tokens
        elif not throttled:
            self._typical = self._typical or 0

    def _use(self, tokens: float) -> None:
        self._next_token = max(self._next_token, self._now() - SLACK_SECONDS) + 60 * tokens / self.tpm


class RunCost:
    """What the run's model calls have cost, those of abandoned attempts too. `keep` is told each new total."""

    def __init__(self, limit: float | None = None, spent: float = 0, keep: Callable[[float], None] | None = None):
        self.limit = limit
        self.spent = spent
        self._keep = keep

    @property
    def left(self) -> float:
        return math.inf if self.limit is None else self.limit - self.spent

    def spend(self, dollars: float) -> None:
        self.spent += dollars
        if self._keep:
            self._keep(self.spent)

    def check(self) -> None:
        if self.left <= 0:
            # As with an outage, the trial has no score, and is done again on resume.
            raise ProviderDown(f"The run has spent its --max-run-cost of ${self.limit:g}.")


class ModelGate:
    """Admits the calls to one model."""

    def __init__(self, window: ConcurrencyWindow, run_cost: RunCost, rest: float) -> None:
        self.pace = RatePacer()
        self._window = window
        self._run_cost = run_cost
        self._rest = rest
        self._first_in_line = asyncio.Lock()

    async def enter(self) -> None:
        await self._window.enter()
        try:
            async with self._first_in_line:
                while self._run_cost.left > 0 and (seconds := self.pace.wait()):
                    await asyncio.sleep(min(seconds, 0.1))
                self._run_cost.check()
                self.pace.start()
        except BaseException:
            self._window.release()
            raise

    def leave(self, *, tokens: int, throttled: bool) -> None:
        self.pace.end(tokens, throttled=throttled)
        self._window.learn(throttled=throttled)
        if throttled and self._window.width == 1:
            # It can narrow no further, and a refusal is so quick that the whole queue would be refused at once.
            asyncio.get_running_loop().call_later(self._rest, self._window.release)
        else:
            self._window.release()


class RateLimits:
    """Labels, judge and reviewer share a window when they have one provider, and a gate when they are one model."""

    def __init__(self, run_cost: RunCost | None = None) -> None:
        self.run_cost = run_cost or RunCost()
        self._windows: dict[object, ConcurrencyWindow] = {}
        self._gates: dict[object, ModelGate] = {}

    def gate(self, model: ModelSettings) -> ModelGate:
        """The model's server must already be running, since its address tells providers apart."""
        provider = (model.provider, model.base_url, model.key_env)
        window = self._windows.setdefault(provider, ConcurrencyWindow(model.concurrency or math.inf))
        gate = self._gates.setdefault((provider, model.name), ModelGate(window, self.run_cost, model.backoff))
        gate.pace.rpm = min(gate.pace.rpm, model.rpm or math.inf)
        gate.pace.tpm = min(gate.pace.tpm, model.tpm or math.inf)
        return gate
