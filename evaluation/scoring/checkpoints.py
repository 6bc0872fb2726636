"""From the scores of a task's leaves to the score of its root."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from evaluation.records.grade import ScoredCheckpoint
from tasks.check import JudgeQuestion
from tasks.task import Checkpoint, Task


class Mark(NamedTuple):
    """What one leaf earned."""

    score: float | None
    """From 0 to 10; None when it could not be scored."""
    reason: str
    samples: tuple[float, ...] = ()
    question: JudgeQuestion | None = None
    """What a check leaves to the judge."""


def scored_tree(task: Task, marks: Mapping[str, Mark]) -> ScoredCheckpoint:
    """A parent is the weighted mean of its children, and is unscored if any of them is."""
    return _scored(
        Checkpoint(id="root", requirements=task.prompt or "The conversation", sub_tasks=task.checkpoints), marks
    )[0]


def _scored(node: Checkpoint, marks: Mapping[str, Mark]) -> tuple[ScoredCheckpoint, Fraction | None]:
    children = [_scored(child, marks) for child in node.sub_tasks]
    if children:
        mark, exact = Mark(None, ""), None
        parts = [(_exact(child.weight), score) for child, score in children if score is not None]
        if len(parts) == len(children):
            exact = sum(weight * score for weight, score in parts) / sum((weight for weight, _ in parts), Fraction())
    else:
        mark = marks[node.id]
        exact = None if mark.score is None else _exact(mark.score)
    scored = ScoredCheckpoint(
        id=node.id,
        requirements=node.requirements,
        weight=node.weight,
        score=None if exact is None else float(exact),
        reason=mark.reason,
        samples=mark.samples,
        sub_tasks=tuple(child for child, _ in children),
    )
    return scored, exact


def _exact(number: float) -> Fraction:
    # In floating point, a mean that is exactly the threshold can come out above it.
    return Fraction(str(float(number)))
