"""An audit of a judge, from a finished run to `audit.json`. It changes no score."""

import asyncio
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, aclosing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from evaluation.messages import Image, Message, Usage
from evaluation.records.audit import AUDIT, Audit, AuditedModel
from evaluation.records.conditions import ScoringEntry
from evaluation.scoring.audit.findings import AuditFindings
from evaluation.scoring.audit.questions import REAL, Answers, Assignment, ask, assign, including, request_sizes
from evaluation.scoring.audit.sample import LeafKey, Submission, sample
from evaluation.scoring.judge import Judge, JudgeModel
from evaluation.scoring.judge.evidence import Capacity
from evaluation.scoring.work import ScoringError
from harnesses.gateway.call import RequestRefused, Tokens
from harnesses.gateway.model import Model, served
from harnesses.gateway.rate_limits import RateLimits
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.audit_inputs import FinishedRun, read_labels
from harnesses.runner.audit_verdicts import judged_leaves, survival
from harnesses.runner.grading import GatewayJudge, judge_capacity
from harnesses.study.config import AuditConfig
from harnesses.study.models import model_named
from mcp_tools.core.hashes import hash_of
from mcp_tools.core.secrets import scrub
from mcp_tools.core.writing import write_whole
from mcp_tools.documents.render import installed
from tasks.errors import InputError

UNFINISHED = "cache/audit"
"""Keeps an audit's verdicts only until it ends, since a server may later offer another model under the same name."""
REPLY_TOKENS = 150
"""What an estimate allows for one verdict."""


@dataclass(frozen=True)
class ModelUnderAudit:
    """A judge, and all that it is asked."""

    model: ModelSettings
    assignments: Sequence[Assignment]
    scoring: ScoringEntry
    cache: Path
    pages: Path

    def judge(self, call: JudgeModel, capacity: Capacity) -> Judge:
        return Judge(call, self.scoring, self.cache, capacity, self.pages)


@dataclass(frozen=True)
class AuditPlan:
    run: FinishedRun
    sampled: Sequence[Submission]
    labels: Mapping[LeafKey, bool]
    examinees: Sequence[ModelUnderAudit]
    """The judge under audit, and then the one to hold it against, if any."""
    rescorer: int | None
    """The place in `examinees` of the judge that scores the whole run again."""


class AuditEstimate(NamedTuple):
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


def plan_audit(run: FinishedRun, given: AuditConfig) -> AuditPlan:
    """Nothing is spent here. Each judge is asked as the run asked its own, but for a limit on pictures."""
    judge, against = model_named(given.judge), model_named(given.against)
    assert judge
    labels = read_labels(given.labels, run) if given.labels else {}
    sampled, own = sample(run.submissions, given.limit), run.manifest.scoring.judge
    models, asked = [judge], [including(assign(sampled, run.submissions, given.leaves), labels, run.submissions)]
    rescorer = None
    if against:
        models.append(against)
        asked.append([Assignment(each.submission, each.leaves) for each in asked[0]])
        if leaves := dict.fromkeys(judged_leaves(run)):
            # Scoring the run again with its own judge would be no change of judge.
            rescorer = 0 if against.entry() == own != judge.entry() else 1
            asked[rescorer] = including(asked[rescorer], leaves, run.submissions)
    # A run without a judge recorded no renderer, so pages are drawn as a new run would draw them.
    changes: dict[str, object] = {} if own else {"renderer": installed()}
    changes |= {} if given.judge_pictures is None else {"judge_pictures": given.judge_pictures}
    examinees = []
    for place, (model, assignments) in enumerate(zip(models, asked, strict=True)):
        # Two servers may offer different models under one name, and a judge may be held against itself.
        cache = run.folder / UNFINISHED / hash_of(f"{place} {model.base_url}")[:8]
        scoring = run.manifest.scoring.model_copy(update={**changes, "judge": model.entry()})
        examinees.append(ModelUnderAudit(model, assignments, scoring, cache, run.folder / "cache" / "pages"))
    return AuditPlan(run, sampled, labels, examinees, rescorer)


def estimate(plan: AuditPlan) -> list[AuditEstimate]:
    """For each judge, without the provider's discount for cached input. It needs no key, and starts no model."""

    async def never(messages: Sequence[Message]) -> NoReturn:
        raise AssertionError("An estimate calls no model.")

    estimates = []
    for examinee in plan.examinees:
        model = examinee.model
        try:
            sizes = request_sizes(examinee.judge(never, judge_capacity(model)), examinee.assignments)
        except ScoringError as error:
            raise InputError(str(error)) from None
        reply = min(REPLY_TOKENS, model.max_tokens or REPLY_TOKENS)
        cost = sum(model.price.cost(Tokens(size, reply)) for size in sizes) if model.price else None
        estimates.append(AuditEstimate(model.label, len(sizes), sum(sizes), reply * len(sizes), cost))
    return estimates


def run_audit(plan: AuditPlan, on_trial: Callable[[], None]) -> Audit:
    """`on_trial` is called whenever a judge has answered all about one trial."""
    folder = plan.run.folder
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {AUDIT} in {folder}: audit a copy of the folder.")
    for examinee in plan.examinees:
        examinee.model.check()
    try:
        with ExitStack() as servers:
            running = [servers.enter_context(served(examinee.model)) for examinee in plan.examinees]
            answers = asyncio.run(_ask_all(plan, running, on_trial))
        audit = _result(plan, answers)
        write_whole(folder / AUDIT, audit.model_dump_json(indent=2).encode() + b"\n")
    except (ScoringError, OSError) as error:
        cause = scrub(str(error)).rstrip(".")
        raise InputError(f"{cause}. The verdicts so far are kept: once that is mended, repeat the command.") from None
    shutil.rmtree(folder / UNFINISHED, ignore_errors=True)
    return audit


async def _ask_all(plan: AuditPlan, running: Sequence[ModelSettings], on_trial: Callable[[], None]) -> list[Answers]:
    answers, limits = [], RateLimits()
    for examinee, settings in zip(plan.examinees, running, strict=True):
        async with aclosing(Model(settings, limits.gate(settings))) as model:
            judge = GatewayJudge(settings, model)
            asked = examinee.judge(partial(_refusal_as_reply, judge), judge.capacity)
            answers.append(await ask(asked, examinee.assignments, on_trial))
    return answers


async def _refusal_as_reply(judge: JudgeModel, messages: Sequence[Message]) -> tuple[Message, Usage]:
    """A filter may refuse a probe every time. That is a missing verdict, and must not keep the audit from ending."""
    try:
        return await judge(messages)
    except RequestRefused as refusal:
        if (
            any(isinstance(part, Image) for message in messages for part in message.parts)
            and "image" in str(refusal).lower()
        ):
            raise  # --judge-pictures mends this.
        # The server may quote the request, and what it quotes must not be read as a verdict.
        return Message.assistant(f"The server refused the request: {refusal}".replace("{", "(")), Usage()


def _result(plan: AuditPlan, answers: Sequence[Answers]) -> Audit:
    run = plan.run
    submissions, threshold = {each.record.key: each for each in run.submissions}, run.manifest.scoring.threshold
    found, *others = (AuditFindings(each, submissions, threshold) for each in answers)
    agreements = [found.agreement("checks", found.truth)] if found.truth else []
    agreements += [found.agreement("labels", plan.labels)] if plan.labels else []
    agreements += [found.agreement("judge", other.ratings) for other in others]
    models = [
        AuditedModel(**dict(examinee.model.entry()), label=examinee.model.label, usage=each.usage)
        for examinee, each in zip(plan.examinees, answers, strict=True)
    ]
    probes = found.probes()
    # A judge that fails everything passes every probe that has no check or label behind it.
    tested = any(found.ratings.values()) or bool(found.truth or plan.labels)
    return Audit(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        judge=models[0],
        against=models[1] if others else None,
        passed=tested and all(probe.passed is not False for probe in probes),
        trials=len(plan.sampled),
        threshold=threshold,
        probes=probes,
        agreements=tuple(agreements),
        rescored_by=None if plan.rescorer is None else models[plan.rescorer].label,
        verdicts=() if plan.rescorer is None else survival(run, answers[plan.rescorer].marks[REAL]),
        notes=tuple(_notes(plan, found)),
    )


def _notes(plan: AuditPlan, found: AuditFindings) -> Iterator[str]:
    own, audited = plan.run.manifest.scoring.judge, plan.examinees[0].model
    if own and own != audited.entry():
        yield f"The run was scored by another judge or with other settings: run.json has {own.name}."
    if not found.truth and not plan.labels:
        yield "No leaf here has a check or a label, so accuracy is not measured. --write-labels makes a file to label."
    if len(plan.examinees) == 1 and judged_leaves(plan.run):
        yield "--against MODEL would tell whether the run's verdicts survive a change of judge."
    if len(plan.examinees) > 1 and plan.rescorer is None:
        yield "The run compares no harnesses on judged leaves, so it has no verdict that a judge could change."
