"""One trial, from a filled workspace to its ending."""

import asyncio
import traceback
from pathlib import Path
from typing import Any

from evaluation.records.trial import Cause
from harnesses.execution.budget import BudgetMeter
from harnesses.execution.clock import ON_THE_CLOCK
from harnesses.execution.debugging import open_debugger
from harnesses.execution.hosts import OnOwnThread, OnThisLoop
from harnesses.execution.in_process import InProcessDoors, clean
from harnesses.execution.job import TrialOutcome
from harnesses.storage.room import lacks_room
from harnesses.trial import Harness

GRACE_SECONDS = 2
"""How long a harness that was stopped has to clean up."""

_FRAMEWORK = tuple(str(Path(__file__).parents[1] / name) for name in ("execution", "loading"))


async def execute(harness: Harness, backend: InProcessDoors, *, trusted_to_yield: bool) -> TrialOutcome:
    """Raises ModelUnusable, since no other trial could succeed either."""
    doors, meter = backend.doors, backend.doors.meter
    result: str | BaseException | None = None

    async def body() -> None:
        nonlocal result
        async with backend.trial() as trial:
            try:
                result = await backend.run(harness, trial)
            except BaseException as error:
                result = error
                doors.short_of_room |= isinstance(error, Exception) and lacks_room(doors.folder)
                if doors.job.debug and not meter.stop:
                    open_debugger(_first(error))

    ON_THE_CLOCK.set(meter.clock)
    host = OnThisLoop(body) if trusted_to_yield else OnOwnThread(body)
    ON_THE_CLOCK.set(None)
    if isinstance(host, OnOwnThread):
        meter.waited = host.waits.sample
    stopped = asyncio.create_task(meter.stopped.wait())
    try:
        await _wait({host.done, stopped}, meter, until=asyncio.FIRST_COMPLETED)
        meter.out_of_time()
        # What happens from here on is not the harness's doing, unless it is an outage.
        stop, seconds = meter.stop, min(meter.clock.elapsed, meter.budget.timeout)
        if not host.done.done():
            host.cancel()
            await asyncio.wait({host.done}, timeout=GRACE_SECONDS)
        await backend.close()
        await _wait(set(doors.in_flight), meter, until=asyncio.ALL_COMPLETED)
    finally:
        stopped.cancel()
        host.cancel()
        meter.end("completed", "The trial is over.")
        await backend.close()
        for call in doors.in_flight:
            call.cancel()
        await asyncio.gather(*doors.in_flight, return_exceptions=True)
    if doors.unusable:
        raise doors.unusable
    runaway = not host.done.done()
    if meter.stop and meter.stop.status == "infra_error":
        stop = meter.stop
    if stop and stop.status == "completed" and doors.conversation:
        return TrialOutcome("completed", stop.cause, seconds, answer=clean(doors.conversation.answer), runaway=runaway)
    if stop:
        return TrialOutcome(stop.status, stop.cause, seconds, error=stop.reason, runaway=runaway)
    if isinstance(result, str):
        cause = "turn_limit" if doors.recorder.at_own_limit and meter.last_turn == "answered" else meter.last_turn
        return TrialOutcome("completed", cause, seconds, answer=clean(result))
    if result is None:
        return TrialOutcome("infra_error", "outage", seconds, error="The MCP client could not be connected.")
    doors.recorder.note("traceback", _traceback(result))
    error = _first(result)
    described = clean(f"{type(error).__name__}: {error}".removesuffix(": "))[:2000]
    return TrialOutcome("harness_error", _cause_of_error(meter), seconds, error=described)


def _cause_of_error(meter: BudgetMeter) -> Cause:
    """Goes by the last model call, since an outside agent or an SDK reports a refusal as an error of its own."""
    if not meter.model_calls and not meter.tool_calls:
        return "never_started"
    return meter.last_turn if meter.last_turn in ("overflow", "refused", "reply_cut") else "crashed"


async def _wait(futures: set[asyncio.Future[Any]], meter: BudgetMeter, until: str) -> None:
    """`asyncio.wait`, by the trial's clock."""
    while not meter.out_of_time(patient=until == asyncio.FIRST_COMPLETED) and futures:
        # At most a second, since a cached result can move the clock forwards.
        timeout = min(1, max(0.02, meter.budget.timeout - meter.clock.elapsed))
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
