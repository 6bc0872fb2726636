"""Runs the trials of a plan that the run folder still lacks."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from evaluation.records import counts, upgrade
from evaluation.records.conditions import ScoringEntry
from evaluation.records.events import Event, ToolEvent, read_events
from evaluation.records.folder import WORKSPACE, iter_lines
from evaluation.records.in_flight import copied_while_watched
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.records.uses import SKILL_TOOLS, uses
from evaluation.report.traces import packing_ahead
from evaluation.scoring.scorer import needs_judge
from harnesses.execution.closed_files import MAY_READ_ANSWERS
from harnesses.execution.job import AskReview, Job, Reviewed, TrialOutcome
from harnesses.gateway.model import Model
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.edits import EditWatch
from harnesses.runner.grading import GatewayJudge, Grader
from harnesses.runner.judge_rule import UntriedJudge
from harnesses.runner.lasting_fault import LastingFault
from harnesses.runner.recorded_replies import RecordedReplies
from harnesses.runner.reviews import review
from harnesses.runner.run import OpenRun, Report
from harnesses.runner.scheduler import Rule, run_trials
from harnesses.runner.simulated_user import SimulatedUser
from harnesses.storage import workspace
from harnesses.storage.run_folder import RunFolder
from harnesses.study.models import RunModels
from harnesses.study.plan import Plan
from harnesses.study.resume import ExistingRun
from harnesses.workers.machines import Machines
from harnesses.workers.pool import Pool
from harnesses.workers.protocol import WorkerSetup
from harnesses.workers.services import WorkerServices
from mcp_tools.core.cache import FolderCache
from mcp_tools.core.secrets import Secrets, passwords
from mcp_tools.documents.revision import READER_REVISION
from tasks.answer_files import answer_files


async def run_grid(
    plan: Plan,
    run: OpenRun,
    served: RunModels,
    machines: Machines,
    report: Report,
    batches: Iterable[Sequence[TrialKey]] | None = None,
) -> int:
    """Returns how many trials were spared. ModelUnusable, WorkerFailed, InputError or OSError stops the run.

    `batches` run one after another on the same workers, in place of the plan's trials.
    """
    existing, folder = run.existing, run.folder
    waiting = plan.keys_without(existing.scored)
    every_model = [*served.compared, *served.assisting]
    gates = {model.label: run.limits.gate(model) for model in served.compared}
    calls, known = folder.path / "cache" / "calls", Secrets()
    cache = FolderCache(calls, upgrade.cache_names(calls), private=lambda value: known.within(value.decode("latin-1")))
    own_code = {file for arm in plan.arms.values() for file in arm.copy.files if file.suffix == ".py"}
    MAY_READ_ANSWERS.set(True)
    setup = WorkerSetup(
        harnesses=tuple(arm.choice for arm in plan.arms.values()),
        models=tuple(served.compared),
        uses_models=plan.uses_models,
        key_variables=(
            "OPENAI_API_KEY",
            "ANTHROPIC_API_KEY",
            *(name for model in every_model for name in model.variables),
        ),
        source_hashes={label: entry.source_hash or "" for label, entry in plan.manifest.harnesses.items()},
        inputs={label: folder.manifest.harnesses[label].inputs for label in plan.manifest.harnesses},
        tools=plan.tools,
        backends=plan.manifest.tools,
        passwords=frozenset(passwords),
        answer_files=tuple(answer_files(plan.manifest.suite or "", plan.suite) - own_code),
    )
    at_once = min(plan.concurrency_on(served), len(waiting))
    scoring = folder.manifest.scoring
    async with AsyncExitStack() as stack:

        async def connected(settings: ModelSettings | None) -> Model | None:
            if not settings or plan.config.replay_only:
                return None
            return await stack.enter_async_context(run.model(settings))

        async def grader_of(judge: ModelSettings | None, entry: ScoringEntry) -> Grader:
            return Grader(folder, entry, GatewayJudge(judge, await connected(judge)) if judge else None)

        grader = reviewer = await grader_of(served.judge, scoring)
        if served.reviewer:
            reviewer = await grader_of(served.reviewer, scoring.model_copy(update={"judge": scoring.reviewer}))

        async def answer_review(asked: AskReview) -> Reviewed:
            reviewed = await review(plan.tasks[asked.task], asked, reviewer.scorer, folder.manifest.conditions)
            reviewer.check_judge()
            return reviewed

        replies, user = RecordedReplies(plan, folder.path), None
        if user_entry := plan.manifest.conditions.user:
            user = SimulatedUser(
                plan.tasks, user_entry.model, await connected(served.user), cache, plan.repeat_of
            ).reply

        if not (existing.scored or existing.failed):  # Packs are counted from a run's first trial.
            report = stack.enter_context(packing_ahead(folder.path, folder.manifest, report))
        services = partial(WorkerServices, gates, run.cost, cache, answer_review, run.dialects, user)
        pool = Pool(machines, setup, services, at_once)
        edits = stack.enter_context(closing(EditWatch(plan, folder)))
        stack.push_async_callback(pool.close)
        stack.enter_context(copied_while_watched(folder.path, pool.running))
        judged = {task.id for task in plan.tasks.values() if needs_judge(task)}
        # What a recording lacks costs nothing, so a replay runs whole.
        lasting = LastingFault(existing.spoilage, existing.failed, 0 if plan.config.replay_only else len(waiting))
        rules: list[Rule] = [lasting] if plan.config.replay_only else [lasting, UntriedJudge(judged, existing.unscored)]
        if plan.stops_early:
            from harnesses.runner.stop_rule import StopRule

            rules.insert(0, stop_rule := StopRule(folder.manifest, iter_lines(folder.path)))
            waiting = stop_rule.order(waiting)
        grid = _Grid(plan, existing, folder, pool, grader, edits, replies, known)
        spared = 0
        for batch in [waiting] if batches is None else batches:
            spared += await run_trials(batch, grid.trial, at_once, run.cost, report, rules)
    # Only now is it known which signs were the server's doing. A bundle is reproduced with the scores that it has.
    for record in existing.spoilage.unscored() if plan.exactly is None else ():
        folder.append(record)
    return spared


@dataclass(frozen=True)
class _Grid:
    plan: Plan
    existing: ExistingRun
    folder: RunFolder
    pool: Pool
    grader: Grader
    edits: EditWatch
    replies: RecordedReplies
    secrets: Secrets

    async def trial(self, key: TrialKey) -> TrialRecord:
        task, step_mode = self.plan.tasks[key.task], self.plan.manifest.mode == "step"
        controlled = self.plan.manifest.harnesses[key.harness].controlled
        record = self.existing.unscored.get(key)
        if record and not step_mode and (self.folder.path / record.dir / WORKSPACE).is_dir():
            return await self.grader.grade(task, record, controlled=controlled)
        with self.replies.running(key), self.edits.running(key) as used_files:
            recording = await self.replies.recording(key)
            job = replace(self.plan.job(key), recording=recording)
            async with self.pool.run(job) as (ending, scratch):
                record, events = await asyncio.to_thread(self._collect, job, ending, scratch)
            used_files |= ending.used_files
        await self.edits.check(key, used_files)
        if record.status == "infra_error":
            self.folder.append(record := await asyncio.to_thread(self.replies.explained, record, events))
            return record
        if step_mode:
            return self.grader.write(record, await self.grader.scorer.score_steps(task, ending.predicted))
        return await self.grader.grade(task, record, events=events, controlled=controlled)

    def _collect(self, job: Job, ending: TrialOutcome, scratch: Path) -> tuple[TrialRecord, list[Event]]:
        """Move a trial into the run folder, and make its record as it is before scoring."""
        task = self.plan.tasks[job.key.task]
        scratch.mkdir(parents=True, exist_ok=True)
        workspace.seal_trial(scratch)
        self.secrets.hide_in_files(workspace.made_files(scratch, job.files))
        deliverables = workspace.deliverables(scratch / WORKSPACE, job.files)
        events = read_events(scratch)
        usage = counts.usage(events)
        entry = self.plan.manifest.harnesses[job.key.harness]
        settings = self.plan.manifest.models[job.key.model].settings
        replayed = counts.replayed_usage(events)
        door_tools = job.tools + SKILL_TOOLS * job.native.skills
        conduct = counts.conduct(events, door_tools, settings.get("context_window"))
        record = TrialRecord(
            **job.key._asdict(),
            cluster=task.cluster,
            scenario=task.scenario,
            kind=task.kind,
            status=ending.status,
            cause=ending.cause,
            error=ending.error,
            answer=ending.answer,
            score=None,
            model_calls=usage.calls,
            replayed_calls=replayed.calls if replayed else 0,
            replayed_usage=replayed,
            tool_calls=sum(isinstance(event, ToolEvent) for event in events),
            faults=sum(isinstance(event, ToolEvent) and event.fault is not None for event in events),
            input_tokens=usage.input_tokens,
            cached_tokens=usage.cached_tokens,
            output_tokens=usage.output_tokens,
            unmetered_calls=usage.unmetered_calls,
            cost_usd=usage.cost_usd if "price" in settings and entry.controlled else None,
            seconds=round(ending.seconds, 3),
            dir=self.folder.keep(job.key, scratch, job.files),
            deliverables=deliverables,
            conduct=conduct,
            uses=uses(events, entry, conduct.own_tools_offered),
            review_usage=counts.review_usage(events),
            user_usage=counts.user_usage(events),
            reveal=counts.reveal(events),
            reader_revision=READER_REVISION,
        )
        return record, events
