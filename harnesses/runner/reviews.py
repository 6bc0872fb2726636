"""Answers `trial.review` in the main process, which holds the rubric. Only what the harness may know goes back."""

import asyncio
from collections.abc import Collection, Iterable, Iterator

from evaluation.records.folder import STATE, WORKSPACE
from evaluation.records.grade import ScoredCheckpoint
from evaluation.records.reveal import revealed
from evaluation.scoring.scorer import Scorer, Work
from harnesses.execution.job import AskReview, Reviewed
from harnesses.storage import workspace
from harnesses.trial import Finding
from tasks.task import Checkpoint, Task

RIGHT_ANSWER = "The final answer is right."
"""The one checkpoint of a task with a plain answer."""


async def review(task: Task, asked: AskReview, scorer: Scorer, threshold: float) -> Reviewed:
    if task.kind == "similarity":
        # Likeness has no pass mark, so nothing can be said to fail.
        return Reviewed(())
    work = asked.folder / WORKSPACE
    deliverables = await asyncio.to_thread(workspace.deliverables, work, task.files)
    shown = revealed(task.id, (leaf.id for leaf in task.leaves()), asked.reveal)
    # Hidden leaves are not even scored: they must not decide when the loop ends.
    visible = task.model_copy(update={"checkpoints": tuple(_pruned(task.checkpoints, shown))})
    handed_in = Work(asked.answer, work, deliverables, None, state=asked.folder / STATE)
    scored = await scorer.score(visible, handed_in, "review")
    if not scored.grade:
        return Reviewed((), scored.judge_usage, scored.error or "The review failed.")
    if not scored.tree:
        return Reviewed(() if scored.grade.solved else (Finding("answer", RIGHT_ANSWER, ""),))
    failed = (leaf for leaf in _leaves(scored.tree) if (leaf.score or 0) <= threshold)
    return Reviewed(tuple(Finding(leaf.id, leaf.requirements, leaf.reason) for leaf in failed), scored.judge_usage)


def _pruned(nodes: Iterable[Checkpoint], shown: Collection[str]) -> Iterator[Checkpoint]:
    """Weights are all 1, since those that remain may be all 0, and a review has no use for the root."""
    for node in nodes:
        children = tuple(_pruned(node.sub_tasks, shown))
        if children or node.id in shown:
            yield node.model_copy(update={"sub_tasks": children, "weight": 1})


def _leaves(node: ScoredCheckpoint) -> Iterator[ScoredCheckpoint]:
    if not node.sub_tasks:
        yield node
    for child in node.sub_tasks:
        yield from _leaves(child)
