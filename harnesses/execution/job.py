"""What a trial is given, and what it hands back. No expected answer is among them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from evaluation.messages import Usage
from evaluation.records.manifest import Budget
from evaluation.records.recording import Recording
from evaluation.records.trial import Cause, Status, TrialKey
from harnesses.trial import Finding
from tasks.task import Step, Task, TaskFile


@dataclass(frozen=True)
class Job:
    key: TrialKey
    prompt: str
    files: tuple[TaskFile, ...]
    tools: tuple[str, ...]
    corpus: Path | None
    budget: Budget
    origin: str
    """Stands for the task, the model's settings and the tools, in the keys of what trials share."""
    may_review: bool = False
    reference: tuple[Step, ...] = ()
    """Only for a harness that declares that it replays it."""
    recording: Recording = ()
    fork_at: int | None = None
    """The number of the first model call that is not replayed."""
    debug: bool = False
    step_task: Task | None = None
    """In step mode, where there is no harness."""


@dataclass(frozen=True)
class TrialOutcome:
    """How a trial ended. All else is read from its folder."""

    status: Status
    cause: Cause
    seconds: float
    answer: str = ""
    error: str | None = None
    predicted: tuple[Step, ...] = ()
    runaway: bool = False
    """The harness would not stop, so its worker must go."""
    crowded: bool = False
    """Other trials may have spoiled it: they kept its worker busy as its time ran out, or broke a shared server."""
    again: str | None = None
    """Why it was no fair trial, where a second one may well be."""


@dataclass(frozen=True)
class AskReview:
    task: str
    answer: str
    folder: Path
    """Holds a sealed copy of the workspace."""
    reveal: float


@dataclass(frozen=True)
class Reviewed:
    failed: tuple[Finding, ...]
    usage: Usage | None = None
    error: str | None = None


Reviewer = Callable[[AskReview], Awaitable[Reviewed]]
