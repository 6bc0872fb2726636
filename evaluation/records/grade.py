"""What a trial's work earned, in the detail that GTA's metrics need."""

from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field


def _unless_empty(default: Any) -> Any:
    """A field that is written only when it holds something, since a grade is on every line of `trials.jsonl`."""
    return Field(default, exclude_if=lambda value: value == default)


class CallCounts(NamedTuple):
    """The calls to one category of tools."""

    hits: int
    made: int
    reference: int


class StepCounts(NamedTuple):
    """The predictions of step mode."""

    aligned: int
    """Steps of the right kind, call or answer, with no error."""
    right_tool: int
    right_arguments: int
    reference_calls: int


class Grade(BaseModel):
    model_config = ConfigDict(frozen=True)

    score: float
    solved: bool | None
    rule: str = _unless_empty("")
    """The answer rule that gave the score, where the task has an answer."""
    reason: str = _unless_empty("")
    """What that rule found in the answer, as in "it ends on 13"."""
    official: float | None = _unless_empty(None)
    """The answer score by GTA's own rule, where the task has a whitelist or reference texts."""
    corrected: float | None = _unless_empty(None)
    """The same by the corrected rule. Set only when `score` is by another."""
    strict: float | None = _unless_empty(None)
    """The same by the strict rule. A grade from before that rule has none."""
    calls: dict[str, CallCounts] = _unless_empty({})
    """By the initial of the category, where the task has a reference chain."""
    skipped: tuple[str, ...] = _unless_empty(())
    """The tools of the reference chain that the trial never called with success."""
    unasked: tuple[int, ...] = _unless_empty(())
    """The tool calls, counted from 0, that changed the task's state in a way that the reference chain does not."""
    steps: StepCounts | None = _unless_empty(None)
    leaves: dict[str, float] = _unless_empty({})
    """Each leaf checkpoint's score, from 0 to 10."""
    judged: tuple[str, ...] = _unless_empty(())
    """The leaves that the judge scored, and not a check."""
    spread: float | None = _unless_empty(None)
    """With several samples of the judge: the mean over the judged leaves of the highest less the lowest."""
    cut: tuple[str, ...] = _unless_empty(())
    """What the judge could not be shown."""
    no_work: float | None = _unless_empty(None)
    """The score that doing nothing earns on this task, where it has an environment or is a conversation."""


class ScoredCheckpoint(BaseModel):
    """A node of `checkpoints.json` in a trial's folder, which holds the root."""

    model_config = ConfigDict(frozen=True)

    id: str
    requirements: str
    weight: float
    score: float | None
    """From 0 to 10; None when it, or a leaf below it, could not be scored."""
    reason: str = ""
    samples: tuple[float, ...] = _unless_empty(())
    """The judge's scores, when it was asked more than once."""
    sub_tasks: tuple["ScoredCheckpoint", ...] = ()
