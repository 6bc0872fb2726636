"""Decides when the next trial starts."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from evaluation.records import counts
from evaluation.records.trial import TrialKey, TrialRecord
from harnesses.gateway.rate_limits import RunCost


async def run_trials(
    keys: Iterable[TrialKey],
    trial: Callable[[TrialKey], Awaitable[TrialRecord]],
    at_once: int,
    run_cost: RunCost,
    report: Callable[[TrialRecord], None],
) -> int:
    """Runs `at_once` trials at a time, and fewer as the money runs out, so that few are paid for and then cut short."""
    running, finished, dollars = 0, 0, 0.0
    one_ended = asyncio.Event()

    async def run(key: TrialKey) -> None:
        nonlocal running, finished, dollars
        record = await trial(key)
        running, finished, dollars = running - 1, finished + 1, dollars + counts.dollars(record)
        report(record)
        one_ended.set()

    def has_room() -> bool:
        return not running or (running < at_once and (running + 1) * dollars / max(1, finished) <= run_cost.left)

    try:
        async with asyncio.TaskGroup() as group:
            for key in keys:
                while not has_room():
                    one_ended.clear()
                    await one_ended.wait()
                if run_cost.left <= 0:
                    break
                running += 1
                group.create_task(run(key))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
    return 0
