"""Scores finished trials and writes their records."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from evaluation.messages import Message, Usage
from evaluation.records import counts
from evaluation.records.conditions import ScoringEntry
from evaluation.records.events import Event, RoundEvent, read_events
from evaluation.records.folder import CHECKPOINTS, STATE, WORKSPACE
from evaluation.records.talk import talk_of
from evaluation.records.trial import TrialRecord
from evaluation.scoring.revision import SCORER_REVISION
from evaluation.scoring.scorer import Capacity, Scored, Scorer, Work
from harnesses.gateway.call import ModelUnusable, ProviderDown, Request
from harnesses.gateway.model import Model
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.round_scores import score_rounds
from harnesses.runner.verdicts import kept_verdicts
from harnesses.storage.run_folder import RunFolder
from mcp_tools.core.secrets import scrub
from mcp_tools.core.writing import write_whole
from tasks.task import Task


def judge_capacity(settings: ModelSettings) -> Capacity:
    return Capacity.of(settings.context_window, sees=settings.provider != "local")


class GatewayJudge:
    """Lets `Scorer` call a gateway model as its judge."""

    def __init__(self, settings: ModelSettings, model: Model | None) -> None:
        """There is no `model` under `--replay-only`, where only work that has no recorded verdict comes to a call."""
        self._model = model
        self.capacity = judge_capacity(settings)
        self.unusable: ModelUnusable | None = None

    async def __call__(self, messages: Sequence[Message]) -> tuple[Message, Usage]:
        if not self._model:
            raise ProviderDown("The recording has no verdict on this work.")
        try:
            completion = await self._model.complete(Request(tuple(messages)))
        except ModelUnusable as error:
            self.unusable = error
            raise
        return completion.message, completion.usage


class Grader:
    def __init__(self, folder: RunFolder, scoring: ScoringEntry, judge: GatewayJudge | None) -> None:
        self.scorer = Scorer(
            scoring, judge, folder.path / "cache" / "verdicts", capacity=judge.capacity if judge else None
        )
        self._folder = folder
        self._judge = judge
        self._no_work: dict[str, asyncio.Task[float]] = {}

    async def grade(
        self, task: Task, record: TrialRecord, *, events: Sequence[Event] | None = None, controlled: bool = True
    ) -> TrialRecord:
        """Score a trial whose folder is in place, and append its record. One that has a grade keeps its verdicts.

        A harness that is not `controlled` makes its tool calls out of sight, so they are scored as unknown.
        Raises ModelUnusable when the judge is.
        """
        folder = self._folder.path / record.dir
        if events is None:
            events = await asyncio.to_thread(read_events, folder)
        if task.kind != "answer" and not record.agent_status and not record.grade:
            # Scoring can take minutes. Should the run die meanwhile, this saves the agent's work.
            self._folder.hold(_unscored(record, "The run stopped before this trial was scored."))
        steps = counts.steps(events) if controlled else None
        verdicts = kept_verdicts(task, record.grade.leaves, folder) if record.grade else None
        finished = (record.agent_status or record.status) == "completed"
        work = Work(record.answer, folder / WORKSPACE, record.deliverables, steps, verdicts, folder / STATE, finished)
        scored = await self.scorer.score(task, replace(work, talk=talk_of(events)))
        if scored.grade and record.grade:
            scored = replace(scored, grade=scored.grade.model_copy(update={"cut": record.grade.cut}))
        # The rounds of a conversation are drafts of single messages, so their scores would show no gain of feedback.
        if scored.grade and not task.conversation and any(isinstance(event, RoundEvent) for event in events):
            rounds, scored = await score_rounds(self.scorer, task, record, folder, events, scored)
            record = record.model_copy(update={"rounds": rounds})
        if scored.grade and task.checkpoints and (task.environment or task.conversation):
            no_work = await self._score_for_no_work(task)
            scored = replace(scored, grade=scored.grade.model_copy(update={"no_work": no_work}))
        if scored.grade and task.environment and task.environment.state:
            # Only after the checks, which may look at a file's mode or open a database for writing.
            await asyncio.to_thread(self._folder.share_state, record.dir, task.environment.state)
        return self.write(record, scored)

    async def _score_for_no_work(self, task: Task) -> float:
        """The checks run once for all of a task's trials."""
        from evaluation.scoring.checks.untouched import score_for_no_work

        if task.id not in self._no_work:
            self._no_work[task.id] = asyncio.create_task(asyncio.to_thread(score_for_no_work, task))
        return await asyncio.shield(self._no_work[task.id])

    def check_judge(self) -> None:
        if self._judge and self._judge.unusable:
            raise self._judge.unusable

    def write(self, record: TrialRecord, scored: Scored) -> TrialRecord:
        if scored.tree:
            write_whole(self._folder.path / record.dir / CHECKPOINTS, scored.tree.model_dump_json(indent=2))
        if scored.judge_usage:
            record = record.model_copy(update={"judge_usage": (record.judge_usage or Usage()) + scored.judge_usage})
        if grade := scored.grade:
            if record.agent_status:
                record = record.model_copy(update={"status": record.agent_status, "error": record.agent_error})
            earned = {"score": grade.score, "solved": grade.solved, "grade": grade, "scorer_revision": SCORER_REVISION}
            record = record.model_copy(update={**earned, "agent_status": None, "agent_error": None})
        else:
            record = _unscored(record, scrub(scored.error or "The trial could not be scored."))
        self._folder.append(record)
        self.check_judge()
        return record


def _unscored(record: TrialRecord, reason: str) -> TrialRecord:
    agent = {} if record.agent_status else {"agent_status": record.status, "agent_error": record.error}
    unscored = {"status": "infra_error", "error": reason, "score": None, "solved": None, "grade": None}
    return record.model_copy(update={**agent, **unscored})
