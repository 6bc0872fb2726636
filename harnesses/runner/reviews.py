"""Answers `trial.review` in the main process, which holds the rubric. Only what the harness may know goes back."""

import asyncio
from collections.abc import Collection, Iterable, Iterator

from evaluation.records.conditions import Conditions
from evaluation.records.folder import STATE, WORKSPACE
from evaluation.records.grade import ScoredCheckpoint
from evaluation.records.reveal import revealed
from evaluation.scoring.scorer import Scorer, Work
from evaluation.scoring.withholding import withhold
from harnesses.execution.job import AskReview, Reviewed
from harnesses.storage import workspace
from harnesses.trial import Finding
from mcp_tools.core.secrets import Secrets
from tasks.task import Checkpoint, Task

RIGHT_ANSWER = "The final answer is right."
"""The one checkpoint of a task with a plain answer."""


async def review(task: Task, asked: AskReview, scorer: Scorer, conditions: Conditions) -> Reviewed:
    if task.kind == "similarity":
        # Likeness has no pass mark, so nothing can be said to fail.
        return Reviewed(())
    work = asked.folder / WORKSPACE
    deliverables = await asyncio.to_thread(workspace.deliverables, work, task.files)
    await asyncio.to_thread(Secrets().hide_in_files, (work / name for name in deliverables))
    shown = revealed(task.id, (leaf.id for leaf in task.leaves()), asked.reveal)
    # Hidden leaves are not even scored: they must not decide when the loop ends.
    visible = task.model_copy(update={"checkpoints": tuple(_pruned(task.checkpoints, shown))})
    handed_in = Work(asked.answer, work, deliverables, asked.steps, state=asked.folder / STATE, talk=asked.talk)
    scored = await scorer.score(visible, handed_in, "review")
    if not scored.grade:
        return Reviewed((), scored.judge_usage, scored.error or "The review failed.")
    if not scored.tree:
        return Reviewed(() if scored.grade.solved else (Finding("answer", RIGHT_ANSWER, ""),))
    failed = (leaf for leaf in _leaves(scored.tree) if (leaf.score or 0) <= conditions.scoring.threshold)
    findings = (Finding(leaf.id, leaf.requirements, leaf.reason) for leaf in failed)
    told = (finding if conditions.quote_rubric else _without_answers(finding, task) for finding in findings)
    return Reviewed(tuple(told), scored.judge_usage)


def _without_answers(finding: Finding, task: Task) -> Finding:
    leaf = next(leaf for leaf in task.leaves() if leaf.id == finding.id)
    reason = finding.reason if leaf.check else withhold(finding.reason, leaf, task)
    # A built-in check's reason never tells the value. A function's or a command's may, in words of its own.
    if leaf.check and (leaf.check.python or leaf.check.run):
        reason = ""
    return Finding(finding.id, withhold(finding.requirement, leaf, task), reason)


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
