"""Scores the rounds of a finished trial, as its final work is scored."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evaluation.messages import Usage
from evaluation.records import counts
from evaluation.records.events import Event, RoundEvent
from evaluation.records.folder import ROUND_STATES, ROUNDS
from evaluation.records.grade import Grade
from evaluation.records.trial import Round, TrialRecord
from evaluation.scoring.scorer import Scored, Scorer, Work
from harnesses.runner.verdicts import kept_verdicts
from harnesses.storage import workspace
from tasks.task import Task


async def score_rounds(
    scorer: Scorer, task: Task, record: TrialRecord, folder: Path, events: Sequence[Event], final: Scored
) -> tuple[tuple[Round, ...], Scored]:
    """The rounds, and `final` with the judge's usage on them. An unscored round leaves the trial unscored."""
    assert final.grade
    rounds: list[Round] = []
    judged = [final.judge_usage]

    def usage() -> Usage | None:
        return sum(filter(None, judged), Usage()) if any(judged) else None

    def as_round(grade: Grade, until: int, seconds: float, deliverables: tuple[str, ...]) -> Round:
        spent = counts.usage(events[:until])
        return Round(
            score=grade.score,
            solved=grade.solved,
            leaves=grade.leaves,
            model_calls=spent.calls,
            tokens=spent.input_tokens + spent.output_tokens,
            cost_usd=None if record.cost_usd is None else spent.cost_usd,
            seconds=round(seconds, 3),
            deliverables=deliverables,
        )

    ends = [(place, event) for place, event in enumerate(events) if isinstance(event, RoundEvent)]
    if (record.agent_status or record.status) == "completed":
        # The trial's own result stands for its last round.
        ends.pop()
    for place, event in ends:
        kept = folder / ROUNDS / str(event.number)
        deliverables = await asyncio.to_thread(workspace.deliverables, kept, task.files)
        verdicts = kept_verdicts(task, record.rounds[len(rounds)].leaves) if record.rounds else None
        state = folder / ROUND_STATES / str(event.number)
        scored = await scorer.score(
            task, Work(event.answer, kept, deliverables, counts.steps(events[:place]), verdicts, state)
        )
        judged.append(scored.judge_usage)
        if not scored.grade:
            return (), Scored(None, final.tree, usage(), f"Round {event.number}: {scored.error}")
        rounds.append(as_round(scored.grade, place, event.at, deliverables))
    rounds.append(as_round(final.grade, len(events), record.seconds, record.deliverables))
    return tuple(rounds), replace(final, judge_usage=usage())
