"""What one trial has spent, and whether it may go on."""

import asyncio
from bisect import insort
from collections.abc import Callable
from dataclasses import dataclass

from evaluation.messages import Usage
from evaluation.records.conditions import Budget
from evaluation.records.trial import Cause, Status
from evaluation.words import counted
from harnesses.execution.clock import TrialClock
from harnesses.gateway.call import BudgetExceeded
from harnesses.trial import Remaining
from mcp_tools.core.secrets import scrub

FEWEST_TIMED_TURNS = 3
"""With fewer, one slow reply would pass for the typical one."""


@dataclass(frozen=True)
class TrialStop:
    status: Status
    reason: str
    cause: Cause


class BudgetMeter:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.clock = TrialClock(limit=budget.timeout)
        self.model_calls = 0
        self.tool_calls = 0
        self.stop: TrialStop | None = None
        self.stopped = asyncio.Event()
        self._tokens = _Spend(budget.max_total_tokens)
        self._cost = _Spend(budget.max_cost)
        self.last_turn: Cause = "answered"
        """The cause to record if the harness returns after its latest model call."""
        self.waited: Callable[[], float] | None = None
        """Tells the seconds that the harness's thread has lost to others since it was last asked."""
        self._turns: list[float] = []
        self._turn_began = 0.0

    def remaining(self) -> Remaining:
        calls = self.budget.max_model_calls - self.model_calls
        seconds = max(0.0, self.budget.timeout - self.clock.elapsed)
        turns = [calls, self._tokens.turns(calls), self._cost.turns(calls)]
        if len(self._turns) >= FEWEST_TIMED_TURNS and (typical := self._turns[len(self._turns) // 2]) > 0:
            turns.append(max(1, int(seconds / typical)))
        tokens = self._tokens.left
        return Remaining(
            model_calls=calls,
            tool_calls=self.budget.max_tool_calls - self.tool_calls,
            tokens=None if tokens is None else int(tokens),
            cost=self._cost.left,
            seconds=seconds,
            turns=min(turns),
        )

    def is_last_turn(self) -> bool:
        left = self.remaining()
        return left.turns <= 1 or (self.tool_calls > 0 and not left.tool_calls)

    def admit_model_call(self) -> None:
        """Count a call, or refuse it and so end the trial. It counts from now, so parallel calls cannot overdraw."""
        if self.model_calls >= self.budget.max_model_calls:
            self._spent(counted(self.budget.max_model_calls, "model call"), "budget_model_calls")
        elif self._tokens.left == 0:
            self._spent(f"{self.budget.max_total_tokens} tokens", "budget_tokens")
        elif self._cost.left == 0:
            self._spent(f"${self.budget.max_cost}", "budget_cost")
        self.out_of_time()
        self.raise_if_stopped()
        self.model_calls += 1

    def admit_tool_call(self) -> None:
        if self.tool_calls >= self.budget.max_tool_calls:
            self._spent(counted(self.budget.max_tool_calls, "tool call"), "budget_tool_calls")
        self.out_of_time()
        self.raise_if_stopped()
        self.tool_calls += 1

    def raise_if_stopped(self) -> None:
        if self.stop:
            raise BudgetExceeded(self.stop.reason)

    def out_of_time(self, *, patient: bool = False) -> bool:
        """`patient` lets a model call in flight pass the limit, since its time is given back if it has stalled."""
        if self.waited:
            self.clock.credit(self.waited())
        if late := self.clock.elapsed >= self.budget.timeout + (self.clock.overtime if patient else 0):
            self._spent(f"{self.budget.timeout:g} second{'s' * (self.budget.timeout != 1)}", "budget_time")
        return late

    def end(self, status: Status, reason: str, cause: Cause = "outage") -> None:
        """End the trial. The first cause stands, but an outage overrides it, so that no harness is scored on one."""
        if self.stop is None or (status == "infra_error" and self.stop.status != "infra_error"):
            self.stop = TrialStop(status, scrub(reason), cause)
            self.stopped.set()

    def charge(self, usage: Usage, now: float) -> None:
        self._tokens.add(usage.charged_tokens)
        self._cost.add(usage.charged_usd)
        insort(self._turns, now - self._turn_began)
        self._turn_began = now

    def _spent(self, limit: str, cause: Cause) -> None:
        self.end("budget", f"The budget of {limit} is spent.", cause)


@dataclass
class _Spend:
    """A limit that a call can pass, since its size is known only afterwards."""

    limit: float | None
    total: float = 0
    largest: float = 0

    @property
    def left(self) -> float | None:
        return None if self.limit is None else max(0, self.limit - self.total)

    def add(self, amount: float) -> None:
        self.total += amount
        self.largest = max(self.largest, amount)

    def turns(self, at_most: int) -> int:
        if self.left is None or not self.largest:
            return at_most
        return max(1, int(self.left / self.largest)) if self.left else 0
