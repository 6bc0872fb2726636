"""One trial, from a filled workspace to its ending."""

import asyncio
import errno
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harnesses.runner.handle import Handle, clean
from harnesses.runner.hosts import OnOwnThread, OnThisLoop
from harnesses.runner.jobs import Ending
from harnesses.runner.ledger import Ledger
from harnesses.trial import Harness

GRACE_SECONDS = 2
"""How long a harness that was stopped has to clean up."""

_FRAMEWORK = tuple(str(Path(__file__).parents[1] / name) for name in ("runner", "loading"))


@dataclass
class _Outcome:
    answer: str | None = None
    error: BaseException | None = None


async def execute(harness: Harness, handle: Handle, *, trusted_to_yield: bool) -> Ending:
    """Raises ModelUnusable, since no other trial could succeed either."""
    doors, ledger, outcome = handle.doors, handle.doors.ledger, _Outcome()

    async def body() -> None:
        async with handle.trial() as trial:
            try:
                outcome.answer = await harness(trial)
            except BaseException as error:
                outcome.error = error

    host = OnThisLoop(body) if trusted_to_yield else OnOwnThread(body)
    stopped = asyncio.create_task(ledger.stopped.wait())
    try:
        await _wait({host.done, stopped}, ledger, until=asyncio.FIRST_COMPLETED)
        # What happens from here on is not the harness's doing, unless it is an outage.
        stop, seconds = ledger.stop, min(ledger.clock.elapsed, ledger.budget.timeout)
        if not host.done.done():
            host.cancel()
            await asyncio.wait({host.done}, timeout=GRACE_SECONDS)
        await handle.close()
        await _wait(set(doors.in_flight), ledger, until=asyncio.ALL_COMPLETED)
    finally:
        stopped.cancel()
        host.cancel()
        ledger.end("completed", "The trial is over.")
        await handle.close()
        for call in doors.in_flight:
            call.cancel()
        await asyncio.gather(*doors.in_flight, return_exceptions=True)
    if doors.unusable:
        raise doors.unusable
    runaway = not host.done.done()
    if ledger.stop and ledger.stop.status == "infra_error":
        stop = ledger.stop
    if stop:
        return Ending(stop.status, seconds, error=stop.reason, runaway=runaway)
    if outcome.answer is not None:
        return Ending("completed", seconds, answer=clean(outcome.answer))
    if outcome.error is None:
        return Ending("infra_error", seconds, error="The MCP client could not be connected.")
    ledger.note("traceback", _traceback(outcome.error))
    error = _first(outcome.error)
    disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    described = clean(f"{type(error).__name__}: {error}".removesuffix(": "))[:2000]
    return Ending("infra_error" if disk_full else "harness_error", seconds, error=described)


async def _wait(futures: set[asyncio.Future[Any]], ledger: Ledger, until: str) -> None:
    """`asyncio.wait`, by the trial's clock."""
    while not ledger.out_of_time() and futures:
        # At most a second, since a cached result can move the clock forwards.
        timeout = min(1, max(0.02, ledger.budget.timeout - ledger.clock.elapsed))
        done, waiting = await asyncio.wait(futures, timeout=timeout, return_when=until)
        futures = set() if done and until == asyncio.FIRST_COMPLETED else waiting


def _first(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _traceback(error: BaseException) -> str:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith(_FRAMEWORK):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))
