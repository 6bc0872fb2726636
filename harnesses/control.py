"""What the baselines and the wrappers of outside agents may do to a trial, beyond the public API."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NoReturn

from evaluation.records.events import ModelEvent, read_events
from harnesses.gateway.call import BudgetExceeded
from harnesses.trial import NativeSetup, Trial
from tasks.task import Step


def reference(trial: Trial) -> tuple[Step, ...]:
    """The task's reference solution. It is empty unless the harness's traits ask for it."""
    return trial._backend.reference


def native_setup(trial: Trial) -> NativeSetup:
    """It is empty unless the harness's traits ask for it."""
    return trial._backend.native


def folder(trial: Trial) -> Path:
    """What is put here is kept in the run folder, and is no deliverable. Its siblings are thrown away."""
    return trial._backend.folder


def outage(trial: Trial, reason: str) -> NoReturn:
    """End the trial without a score, because of a fault that is not the agent's."""
    trial._backend.leave_unscored(reason, stop_run=False)
    raise BudgetExceeded(reason)


def stop_run(trial: Trial, reason: str) -> NoReturn:
    """For a fault that every other trial would meet too, such as a wrong key."""
    trial._backend.leave_unscored(reason, stop_run=True)
    raise BudgetExceeded(reason)


def clock_stopped(trial: Trial) -> AbstractContextManager[Callable[[float], None]]:
    """Yields a function that charges seconds. If they spend the time limit, the trial ends with the context."""
    return trial._backend.clock_stopped()


def credit_wait(trial: Trial, seconds: float) -> None:
    """Give back time that the agent has just spent waiting for a core. Time inside a door's call is not given twice."""
    trial._backend.credit_wait(seconds)


def offered_tools(trial: Trial) -> set[str]:
    """The name of every tool that the model has been shown."""
    calls = (event for event in read_events(folder(trial)) if isinstance(event, ModelEvent))
    return {tool.name for call in calls for tool in call.tools or ()}
