"""All that wrappers use of a trial beyond the public API."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from evaluation.events import ModelEvent, read_events
from harnesses import BudgetExceeded, Trial
from harnesses.gateway.call import ModelUnusable


def folder(trial: Trial) -> Path:
    """What is put here is kept in the run folder, and is no deliverable. Its siblings are thrown away."""
    return trial._handle.doors.folder


def outage(trial: Trial, reason: str) -> NoReturn:
    """End the trial without a score, because of a fault that is not the agent's."""
    trial._handle.doors.ledger.end("infra_error", reason)
    raise BudgetExceeded(reason)


def stop_run(trial: Trial, reason: str) -> NoReturn:
    """For a fault that every other trial would meet too, such as a wrong key."""
    trial._handle.doors.unusable = ModelUnusable(reason)
    outage(trial, reason)


@contextmanager
def clock_stopped(trial: Trial) -> Iterator[Callable[[float], None]]:
    """Yields a function that charges seconds. If they spend the time limit, the trial ends with the context."""
    ledger = trial._handle.doors.ledger
    with ledger.clock.call() as watch, watch.paused():
        yield watch.adjust
    ledger.out_of_time()
    ledger.raise_if_stopped()


def offered_tools(trial: Trial) -> set[str]:
    """The name of every tool that the model has been shown."""
    calls = (event for event in read_events(folder(trial)) if isinstance(event, ModelEvent))
    return {tool.name for call in calls for tool in call.tools or ()}
