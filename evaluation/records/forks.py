"""What `why --fork` found for each lost trial. It lies under `forks/`, apart from the run's own trials."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from evaluation.records.trial import Record, TrialKey

FORKS = "forks"
DECISIVE = "decisive.json"


class StepTally(Record):
    """The rollouts that made this model call afresh, and kept those before it."""

    step: int
    solved: int
    rollouts: int


class Decisive(Record):
    task: str
    harness: str
    model: str
    repeat: int
    step: int | None
    """The model call, from 1, at which the chance of success fell. None when no step stands out."""
    before: float | None
    """The share of rollouts that solve the task when that call is made afresh."""
    after: float | None
    """The share when it is kept. If it is the last call, that is the lost trial itself, and so 0."""
    rollouts: int
    shape: Literal["step", "low", "gradual", "unclear"]
    curve: tuple[StepTally, ...]
    calls: int
    """The model calls of the lost trial."""
    live_calls: int
    """Those that the rollouts made, without the replayed ones."""
    taken_over_by: str | None = None
    unfinished: str | None = None
    """Why the search stopped short."""

    @property
    def key(self) -> TrialKey:
        return TrialKey(self.task, self.harness, self.model, self.repeat)


def read_decisive(folder: Path) -> list[Decisive]:
    """From one folder under `forks/`. A damaged file counts as none, since the next search writes it again."""
    with suppress(OSError, ValidationError):
        return TypeAdapter(list[Decisive]).validate_json((folder / DECISIVE).read_bytes())
    return []


def all_decisive(run: Path) -> list[Decisive]:
    return [found for folder in sorted((run / FORKS).glob("*")) for found in read_decisive(folder)]
