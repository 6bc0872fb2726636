"""Grades for tasks without checkpoints, as GTA-Atomic defines them."""

import asyncio
import json
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from evaluation.metrics import CATEGORIES, CATEGORY_OF
from evaluation.records.grade import CallCounts, Grade, StepCounts
from evaluation.scoring.similarity import Similarity
from evaluation.scoring.work import ScoringError, Work
from tasks.answers import AnswerRule, grade_answer, passes_corrected, passes_official, passes_strict, rule_for
from tasks.task import IMAGE_TOOLS, Step, Task

_LONG_ANSWER = 2_000
"""Matching more characters than this would hold up the event loop."""


class _Scores(NamedTuple):
    """The score of one answer by the run's rule, and by each rule that has a metric."""

    score: float
    official: float
    corrected: float
    strict: float
    reason: str = ""


async def grade_work(task: Task, work: Work, similarity: Similarity, rule: AnswerRule) -> Grade:
    calls = _call_counts(task.chain, work.steps) if task.chain and work.steps is not None else {}
    if task.answer or task.references:
        scores = await _answer_scores(task, work.answer, similarity, rule)
        return Grade(
            score=scores.score,
            solved=scores.score == 1 if task.answer else None,
            rule=rule_for(task, rule) if task.answer else "",
            reason=scores.reason,
            official=scores.official,
            corrected=scores.corrected if rule != "corrected" else None,
            strict=scores.strict,
            calls=calls,
        )
    if work.steps is None:
        raise ScoringError("GTA scores this task by the agent's tool calls, and these results have none.")
    return Grade(score=await _image_score(task.chain, work.steps, similarity), solved=None, calls=calls)


async def grade_steps(task: Task, predicted: Sequence[Step], similarity: Similarity, rule: AnswerRule) -> Grade:
    """The trial's score is the share of the steps that are right. A step with no prediction is wrong."""
    same_kind = [
        (ours, its) for ours, its in zip(predicted, task.chain, strict=False) if bool(ours.tool) == bool(its.tool)
    ]
    same_tool = [(ours, its) for ours, its in same_kind if its.tool and ours.tool == its.tool]
    counts = StepCounts(
        aligned=sum(not ours.failed for ours, _ in same_kind),
        right_tool=len(same_tool),
        right_arguments=sum(ours.arguments == its.arguments for ours, its in same_tool),
        reference_calls=sum(bool(step.tool) for step in task.chain),
    )
    answers = [ours.text for ours, _ in same_kind if not ours.tool]
    right_answers: float = sum(bool(answer.strip()) for answer in answers)
    official, reason = None, ""
    if task.answer or task.references:
        scores = [await _answer_scores(task, answer, similarity, rule) for answer in answers]
        right_answers, official = sum(each.score for each in scores), sum(each.official for each in scores)
        reason = scores[-1].reason if scores else ""
    score = (counts.right_arguments + right_answers) / len(task.chain)
    applied = rule_for(task, rule) if task.answer else ""
    return Grade(score=score, solved=None, rule=applied, reason=reason, official=official, steps=counts)


async def _answer_scores(task: Task, answer: str, similarity: Similarity, rule: AnswerRule) -> _Scores:
    if wanted := task.answer:

        def by_each_rule() -> _Scores:
            passed, reason = grade_answer(answer, task, rule)
            official, corrected = passes_official(answer, wanted), passes_corrected(answer, wanted)
            return _Scores(passed, official, corrected, corrected and passes_strict(answer, wanted), reason)

        return await asyncio.to_thread(by_each_rule) if len(answer) > _LONG_ANSWER else by_each_rule()
    best = max(await similarity.cosines([(answer, text) for text in task.references])) if answer.strip() else 0
    return _Scores(best, best, best, best)


async def _image_score(chain: Sequence[Step], steps: Sequence[Step], similarity: Similarity) -> float:
    last = {step.tool: step for step in steps if not step.failed}
    wanted = [step for step in chain if step.tool in IMAGE_TOOLS]
    if any(step.tool not in last for step in wanted):
        return 0
    pairs = [(json.dumps(last[step.tool].arguments), json.dumps(step.arguments)) for step in wanted]
    return prod(await similarity.cosines(pairs))


def _call_counts(chain: Sequence[Step], steps: Sequence[Step]) -> dict[str, CallCounts]:
    counts = {}
    for initial in CATEGORIES:
        made, reference = (
            [s.tool for s in some if CATEGORY_OF.get(s.tool or "") == initial] for some in (steps, chain)
        )
        if made or reference:
            counts[initial] = CallCounts(sum(tool in made for tool in reference), len(made), len(reference))
    return counts
