"""The one place where work becomes a grade, for live trials and for results from elsewhere alike."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from evaluation.patterns.reference import skipped_tools, unasked_calls
from evaluation.records.conditions import Mode, ScoringEntry
from evaluation.records.grade import Grade
from evaluation.scoring.answers import grade_steps, grade_work
from evaluation.scoring.checkpoints import scored_tree
from evaluation.scoring.judge import JUDGE_PROMPT_HASH, Judge, Judgement, JudgeModel
from evaluation.scoring.judge.evidence import Capacity
from evaluation.scoring.similarity import Embed, Similarity, missing_embeddings, official_embeddings
from evaluation.scoring.work import Purpose, Scored, ScoringError, Work
from mcp_tools.sandbox.confinement import Confinement
from tasks.task import Step, Task

__all__ = ["JUDGE_PROMPT_HASH", "Capacity", "JudgeModel", "Scored", "Scorer", "Work", "needs_judge"]


def needs_judge(task: Task) -> bool:
    return any(leaf.check is None or leaf.check.judged for leaf in task.leaves())


class Scorer:
    """One for a run. It never blocks the event loop, and a failure of its own leaves the work unscored.

    An `InputError` from the judge, as for a wrong key, passes through: every other request would fail too.
    """

    def __init__(
        self,
        scoring: ScoringEntry,
        judge: JudgeModel | None = None,
        cache_dir: Path | None = None,
        *,
        capacity: Capacity | None = None,
        embed: Embed = official_embeddings,
    ) -> None:
        self._threshold = scoring.threshold
        self._rule = scoring.answer_rule
        self._judge = Judge(judge, scoring, cache_dir, capacity or Capacity()) if judge else None
        self._similarity = Similarity(embed)

    def unavailable(self, task: Task, mode: Mode = "end-to-end") -> str | None:
        """Why this task cannot be scored here, and the remedy."""
        if mode == "step":
            if not task.chain:
                return "step mode needs a reference chain, and it has none"
            return missing_embeddings() if task.references else None
        if needs_judge(task) and not self._judge:
            return "its checkpoints need a judge: pass --judge MODEL"
        if any(leaf.check and leaf.check.run for leaf in task.leaves()) and (reason := Confinement().unavailable()):
            return f"its check runs a command, which cannot be confined because {reason}"
        return missing_embeddings() if task.kind == "similarity" else None

    async def score(self, task: Task, work: Work, purpose: Purpose = "final") -> Scored:
        try:
            if task.checkpoints:
                scored = await self._score_checkpoints(task, work, purpose)
            else:
                scored = Scored(await grade_work(task, work, self._similarity, self._rule))
        except ScoringError as error:
            return Scored(None, error=str(error))
        if not (scored.grade and work.steps):
            return scored
        departures = {"skipped": skipped_tools(task, work.steps), "unasked": unasked_calls(task, work.steps)}
        return replace(scored, grade=scored.grade.model_copy(update=departures))

    async def score_steps(self, task: Task, predicted: Sequence[Step]) -> Scored:
        try:
            return Scored(await grade_steps(task, predicted, self._similarity, self._rule))
        except ScoringError as error:
            return Scored(None, error=str(error))

    async def _score_checkpoints(self, task: Task, work: Work, purpose: Purpose) -> Scored:
        from evaluation.scoring.checks import run_checks

        checked = await asyncio.to_thread(run_checks, task, work)
        judged = Judgement(dict(work.verdicts or {}))
        if not all(leaf.check for leaf in task.leaves()) and work.verdicts is None:
            if not self._judge:
                raise ScoringError("The task's checkpoints need a judge: pass --judge MODEL.")
            judged = await self._judge.judge(task, work, purpose)
        if self._judge and (questions := {name: mark.question for name, mark in checked.items() if mark.question}):
            judged = await self._judge.answer(questions, purpose, judged)
        marks = checked | judged.marks
        tree = scored_tree(task, marks)
        if tree.score is None:
            name, mark = next((name, mark) for name, mark in marks.items() if mark.score is None)
            return Scored(None, tree, judged.usage, f"Checkpoint {name} is unscored. {mark.reason}")
        spreads = [max(mark.samples) - min(mark.samples) for mark in marks.values() if mark.samples]
        grade = Grade(
            score=tree.score / 10,
            solved=tree.score > self._threshold,
            leaves={leaf.id: score for leaf in task.leaves() if (score := marks[leaf.id].score) is not None},
            judged=tuple(judged.marks),
            spread=fmean(spreads) if spreads else None,
            cut=judged.cut,
        )
        return Scored(grade, tree, judged.usage)
