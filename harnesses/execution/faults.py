"""Injected faults at the tool door. They stand outside the toolbox, so its cache holds only real results."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from random import Random

from evaluation.records.events import Event, ToolEvent
from evaluation.records.faults import FaultKind, rates_of
from harnesses.execution.additions import READ_SKILL
from harnesses.execution.clock import CallClock
from harnesses.execution.job import Job
from mcp_tools.core.outcome import Outcome

TIMEOUT_SECONDS = 30
"""What a time-out is charged, or a tenth of the trial's limit if that is less. Nothing really waits."""
ERRORS = ("503 Service Unavailable", "502 Bad Gateway", "500 Internal Server Error", "Connection reset by peer")


class Faults:
    """A call's fault depends only on the task, the repeat, the tool and how often that has been called."""

    def __init__(self, job: Job) -> None:
        self._rates = rates_of(job.conditions.faults or "")
        self._seed = f"{job.key.task}\n{job.like_repeat}"
        self._timeout = min(TIMEOUT_SECONDS, job.budget.timeout / 10)
        self._calls: Counter[str] = Counter()
        self._down: set[str] = set()

    def pass_over(self, events: Iterable[Event]) -> None:
        """Go on from the calls of a first round that this trial has taken over from another."""
        for event in events:
            if isinstance(event, ToolEvent):
                self._draw(event.name)

    async def call(
        self, name: str, run: Callable[[], Awaitable[Outcome]], watch: CallClock
    ) -> tuple[Outcome, FaultKind | None]:
        """The outcome of a call that `run` makes, and the fault that changed it."""
        kind, size = self._draw(name)
        if kind == "error":
            return Outcome(f"{name} failed: {ERRORS[int(size * len(ERRORS))]}.", "failed"), kind
        if kind == "down":
            return Outcome(f"{name} failed: Connection refused.", "failed"), kind
        if kind == "timeout":
            # Half of them lose the request, and half the reply. A real outage is never hidden.
            if size < 0.5 and (outcome := await run()).error == "backend":
                return outcome, None
            watch.adjust(max(0, self._timeout - watch.charged))
            return Outcome(f"{name} failed: The request timed out.", "failed"), kind
        outcome = await run()
        if not kind or outcome.error or not (outcome.text or outcome.images):
            return outcome, None
        kept = int(len(outcome.text) * (0.25 + size / 2)) if kind == "truncated" else 0
        return replace(outcome, text=outcome.text[:kept], images=()), kind

    def _draw(self, name: str) -> tuple[FaultKind | None, float]:
        """The fault of the tool's next call, and a number from 0 to 1 that settles its details."""
        if name == READ_SKILL:  # An agent that loads skills in its own way would be spared these faults.
            return None, 0
        self._calls[name] += 1
        # Of `Random`, only `random()` is promised to give the same numbers in every version of Python.
        dice = Random(f"{self._seed}\n{name}\n{self._calls[name]}")
        place, size = dice.random(), dice.random()
        if name in self._down:
            return "down", size
        for kind, rate in self._rates.items():
            if (place := place - rate) < 0:
                if kind == "down":
                    self._down.add(name)
                return kind, size
        return None, size
