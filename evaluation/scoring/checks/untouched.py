"""What running a task's checks on its untouched state shows about the checks themselves."""

from collections.abc import Iterator

from evaluation.records.conditions import ScoringEntry
from evaluation.scoring.checkpoints import Mark, scored_tree
from evaluation.scoring.checks import check_function, marks_for_no_work
from evaluation.scoring.checks.state import CheckRemark, empty_selections
from tasks.task import Checkpoint, Task


def findings(task: Task) -> Iterator[CheckRemark]:
    if not any(leaf.check for leaf in task.leaves()):
        return
    marks = marks_for_no_work(task)
    for leaf in task.leaves():
        for finding in _leaf_findings(leaf, task, marks):
            yield finding._replace(text=f"checkpoint {leaf.id}: {finding.text}")
    if _root_score(task, marks) > ScoringEntry().threshold:
        yield CheckRemark("it passes with no work. If that is the right outcome, check what the answer says as well.")


def score_for_no_work(task: Task) -> float:
    """From 0 to 1. It blocks."""
    return _root_score(task, marks_for_no_work(task)) / 10


def _root_score(task: Task, marks: dict[str, Mark]) -> float:
    """A leaf that is judged, or whose check gives no mark, counts 0."""
    given = {name: mark for name, mark in marks.items() if mark.score is not None}
    return scored_tree(task, {leaf.id: Mark(0, "") for leaf in task.leaves()} | given).score or 0


def _leaf_findings(leaf: Checkpoint, task: Task, marks: dict[str, Mark]) -> Iterator[CheckRemark]:
    if not (check := leaf.check):
        return
    if check.python:
        try:
            check_function(check.python)
        except Exception as error:
            yield CheckRemark(f"its check cannot be loaded ({type(error).__name__}: {error})", is_problem=True)
            return
    if marks[leaf.id].score is None:
        yield CheckRemark(f"a trial that does nothing would be unscored. {marks[leaf.id].reason}", is_problem=True)
    elif task.environment and (seed := task.environment.state):
        for wanted in check.state:
            for finding in empty_selections(wanted, seed):
                yield finding._replace(text=f"{wanted.file}, before any work: {finding.text}")
