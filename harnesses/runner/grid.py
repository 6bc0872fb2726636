"""Runs the trials of a plan that the run folder still lacks."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from evaluation.events import Event, ToolEvent, read_events
from evaluation.manifest import ScoringEntry
from evaluation.records import TrialKey, TrialRecord
from evaluation.run_folder import WORKSPACE
from harnesses.gateway.settings import ModelSettings
from harnesses.runner import tally, workspace
from harnesses.runner.folder import RunFolder
from harnesses.runner.grading import Grader
from harnesses.runner.jobs import AskReview, Ending, Job, Reviewed, Setup
from harnesses.runner.lanes import run_lanes
from harnesses.runner.limits import Limits, Purse
from harnesses.runner.plan import Plan
from harnesses.runner.pool import Pool
from harnesses.runner.resume import Past
from harnesses.runner.reviews import review
from harnesses.runner.shared import FolderCache, Loans
from harnesses.runner.sites import Machines


@dataclass(frozen=True)
class Served:
    """The settings of the models once their servers are up."""

    models: Sequence[ModelSettings]
    judge: ModelSettings | None
    reviewer: ModelSettings | None


@dataclass(frozen=True)
class Means:
    """What the run may use. None of it changes a result."""

    concurrency: int
    purse: Purse
    machines: Machines


async def run_grid(
    plan: Plan, past: Past, folder: RunFolder, served: Served, means: Means, report: Callable[[TrialRecord], None]
) -> None:
    """Raises what makes going on pointless: ModelUnusable, WorkerFailed, InputError, or OSError from the folder."""
    waiting = [key for key in plan.keys() if key not in past.scored]  # noqa: SIM118
    every_model = [*served.models, *filter(None, [served.judge, served.reviewer])]
    limits = Limits(means.purse)
    gates = {model.label: limits.gate(model) for model in served.models}
    cache = FolderCache(folder.path / "cache" / "calls")
    setup = Setup(
        harnesses=tuple(plan.study.harnesses),
        models=tuple(served.models),
        uses_models=plan.uses_models,
        key_variables=tuple(model.key_env for model in every_model if model.key_env),
        source_hashes={label: entry.source_hash or "" for label, entry in plan.manifest.harnesses.items()},
        tools=plan.study.tools,
        backends=plan.manifest.tools,
    )
    lanes = min(means.concurrency, len(waiting))
    scoring = plan.manifest.scoring
    async with AsyncExitStack() as stack:

        async def grader_of(model: ModelSettings | None, entry: ScoringEntry) -> Grader:
            return await stack.enter_async_context(Grader.open(folder, entry, model, limits))

        grader = reviewer = await grader_of(served.judge, scoring)
        if served.reviewer:
            reviewer = await grader_of(served.reviewer, scoring.model_copy(update={"judge": scoring.reviewer}))

        async def answer_review(asked: AskReview) -> Reviewed:
            reviewed = await review(plan.tasks[asked.task], asked, reviewer.scorer, scoring.threshold)
            reviewer.check_judge()
            return reviewed

        pool = Pool(means.machines, setup, lambda: Loans(gates, means.purse, cache, answer_review), lanes)
        stack.push_async_callback(pool.close)
        await run_lanes(waiting, _Grid(plan, past, folder, pool, grader).trial, lanes, means.purse, report)


@dataclass(frozen=True)
class _Grid:
    plan: Plan
    past: Past
    folder: RunFolder
    pool: Pool
    grader: Grader

    async def trial(self, key: TrialKey) -> TrialRecord:
        task, step_mode = self.plan.tasks[key.task], self.plan.study.mode == "step"
        controlled = self.plan.traits[key.harness].controlled
        record = self.past.unscored.get(key)
        if record and not step_mode and (self.folder.path / record.dir / WORKSPACE).is_dir():
            return await self.grader.grade(task, record, controlled=controlled)
        job = self.plan.job(key)
        async with self.pool.run(job) as (ending, scratch):
            record, events = await asyncio.to_thread(self._collect, job, ending, scratch)
        if record.status == "infra_error":
            self.folder.append(record)
            return record
        if step_mode:
            return self.grader.write(record, await self.grader.scorer.score_steps(task, ending.predicted))
        return await self.grader.grade(task, record, events=events, controlled=controlled)

    def _collect(self, job: Job, ending: Ending, scratch: Path) -> tuple[TrialRecord, list[Event]]:
        """Move a trial into the run folder, and make its record as it is before scoring."""
        task = self.plan.tasks[job.key.task]
        scratch.mkdir(parents=True, exist_ok=True)
        workspace.seal(scratch / WORKSPACE)
        deliverables = workspace.deliverables(scratch / WORKSPACE, job.files)
        events = read_events(scratch)
        usage = tally.usage(events)
        measured = self.plan.traits[job.key.harness].controlled
        priced = next(model.priced for model in self.plan.study.models if model.label == job.key.model)
        record = TrialRecord(
            **job.key._asdict(),
            cluster=task.cluster,
            scenario=task.scenario,
            kind=task.kind,
            status=ending.status,
            error=ending.error,
            answer=ending.answer,
            score=None,
            model_calls=usage.calls,
            tool_calls=sum(isinstance(event, ToolEvent) for event in events),
            input_tokens=usage.input_tokens,
            cached_tokens=usage.cached_tokens,
            output_tokens=usage.output_tokens,
            unmetered_calls=usage.unmetered_calls,
            cost_usd=usage.cost_usd if priced and measured else None,
            seconds=round(ending.seconds, 3),
            dir=self.folder.keep(job.key, scratch, job.files),
            deliverables=deliverables,
            conduct=tally.conduct(events, job.tools),
            review_usage=tally.review_usage(events),
            reveal=tally.reveal(events),
        )
        return record, events
