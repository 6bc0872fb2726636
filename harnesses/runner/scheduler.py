"""Decides when the next trial starts."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Literal, Protocol

from evaluation.records import counts
from evaluation.records.trial import TrialKey, TrialRecord
from harnesses.gateway.rate_limits import RunCost

Decision = Literal["run", "wait", "spare"]


class Rule(Protocol):
    def decide(self, key: TrialKey) -> Decision:
        """`wait` is asked again when a trial has ended. If none is running, the trial is left for a later command."""

    def add(self, record: TrialRecord) -> None: ...


async def run_trials(
    keys: Iterable[TrialKey],
    trial: Callable[[TrialKey], Awaitable[TrialRecord]],
    at_once: int,
    run_cost: RunCost,
    report: Callable[[TrialRecord], None],
    rules: Sequence[Rule] = (),
) -> int:
    """Returns how many trials were spared. Fewer start as the money runs out, so that few are then cut short."""
    running, finished, spared, dollars = 0, 0, 0, 0.0
    one_ended = asyncio.Event()

    async def run(key: TrialKey) -> None:
        nonlocal running, finished, dollars
        record = await trial(key)
        running, finished, dollars = running - 1, finished + 1, dollars + counts.dollars(record)
        report(record)
        for rule in rules:
            rule.add(record)
        one_ended.set()

    def decide(key: TrialKey) -> Decision:
        if running and (running >= at_once or (running + 1) * dollars / max(1, finished) > run_cost.left):
            return "wait"
        return next((decision for rule in rules if (decision := rule.decide(key)) != "run"), "run")

    try:
        async with asyncio.TaskGroup() as group:
            for key in keys:
                while (decision := decide(key)) == "wait" and running:
                    one_ended.clear()
                    await one_ended.wait()
                spared += decision == "spare"
                if decision == "run" and run_cost.left > 0:
                    running += 1
                    group.create_task(run(key))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
    return spared
