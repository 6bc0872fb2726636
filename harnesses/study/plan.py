"""From what the user asked for to the trials that will run. Nothing is spent here."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version

from evaluation.records.manifest import (
    BetweenRounds,
    HarnessEntry,
    Manifest,
    TaskEntry,
)
from evaluation.records.trial import TrialKey
from evaluation.scoring.scorer import Scorer, needs_judge
from harnesses.execution.job import Job
from harnesses.gateway.secrets import scrub
from harnesses.gateway.settings import ModelSettings
from harnesses.loading.named_paths import content_digest
from harnesses.loading.portable import Portable, imported_versions, portable
from harnesses.study.environments import Served, check_worlds, try_servers
from harnesses.study.resolve import Study
from harnesses.traits import Traits
from mcp_tools.server.toolbox import Toolbox, no_such_tool
from tasks.errors import InputError, suggest
from tasks.load import task_hash, world_hash
from tasks.task import Task

STEP_LABEL = "step"
"""Stands where a harness's label would, in step mode."""

_RECORDED_PACKAGES = ("gta-harness", "mcp", "openai", "anthropic", "langgraph", "genai-prices", "xllamacpp")


@dataclass(frozen=True, repr=False)  # `asyncio.run` takes the repr of what it returns, which for many tasks is slow.
class Plan:
    study: Study
    tasks: dict[str, Task]
    """The selected tasks that can run."""
    offered: dict[str, tuple[str, ...]]
    """The tools that each task offers."""
    traits: dict[str, Traits]
    manifest: Manifest
    named_paths: dict[tuple[str, str], list[Path]]
    """What each option of each harness names, by label and option."""
    sources: dict[str, Portable]
    served: Mapping[str, Served]
    exactly: frozenset[TrialKey] | None = None
    """When set, these trials run and no others, whatever `--stop-early` would choose."""

    @property
    def size(self) -> int:
        return sum(1 for _ in self.keys())

    @property
    def stops_early(self) -> bool:
        return self.study.analysis.stop_early and self.exactly is None

    @property
    def uses_models(self) -> bool:
        return not self.study.replay_only and any(traits.uses_model for traits in self.traits.values())

    @property
    def called_models(self) -> list[ModelSettings]:
        """The judge, the reviewer and the user included."""
        if (study := self.study).replay_only:
            return []
        return [*(study.models if self.uses_models else ()), *filter(None, [study.judge, study.reviewer, study.user])]

    @property
    def followers(self) -> dict[str, str]:
        """Maps each ablation arm to its whole harness, whose replies the arm reuses until its requests differ."""
        return {arm: whole for whole, parts in self.study.analysis.ablations.items() for arm in parts.values()}

    def keys(self) -> Iterator[TrialKey]:
        """Task by task, so that a run cut short has whole pairs. The harnesses take turns at going first."""
        followers = self.followers
        labels = [label for label in self.manifest.harnesses if label not in followers]
        for repeat in range(self.study.repeats):
            for number, task in enumerate(self.tasks):
                first = (number + repeat) % len(labels)
                for model in self.study.models:
                    for harness in [*labels[first:], *labels[:first], *followers]:
                        key = TrialKey(task, harness, model.label, repeat)
                        if self.exactly is None or key in self.exactly:
                            yield key

    def keys_without(self, done: Container[TrialKey]) -> list[TrialKey]:
        return [key for key in self.keys() if key not in done]

    def job(self, key: TrialKey) -> Job:
        task = self.tasks[key.task]
        return Job(
            key=key,
            prompt=task.request,
            files=task.files,
            tools=self.offered[task.id],
            corpus=task.corpus,
            budget=self.manifest.harnesses[key.harness].budget or self.study.budget,
            origin=f"{self.manifest.tasks[task.id].hash} {self.manifest.models[key.model].model_dump_json()} "
            + " ".join(f"{name}={self.manifest.tools.get(name)}" for name in self.offered[task.id]),
            fork_at=self.study.fork_at,
            environment=task.environment,
            all_served=self.served[task.id].is_all_offered(task),
            user_turns=self.manifest.user.turns if task.user and self.manifest.user else 0,
            may_review=self.traits[key.harness].reviews,
            reference=task.chain if self.traits[key.harness].reference else (),
            step_task=task.model_copy(update={"answer": None, "references": ()}) if self.study.mode == "step" else None,
        )


async def make_plan(study: Study) -> Plan:
    _check_distinct("harnesses", [choice.label for choice in study.harnesses])
    _check_distinct("models", [model.label for model in study.models])
    named_paths = {
        (choice.label, option): paths
        for choice in study.harnesses
        for option, paths in choice.bind().named_paths(choice.base).items()
    }
    sources = {choice.label: portable(choice) for choice in study.harnesses}
    harnesses, traits = _harness_entries(study, named_paths, sources)
    async with Toolbox(study.tools) as toolbox:
        live = () if study.mode == "step" else study.tasks
        check_worlds(live, study.user_entry is not None, traits)
        served = await try_servers(live, toolbox)
        offered, left_out = _offer_tools(study, toolbox, served)
        server_sources = toolbox.server_sources()
    tasks = {task.id: task for task in study.tasks if task.id in offered}
    if not tasks:
        reason, _ = Counter(left_out.values()).most_common(1)[0]
        raise InputError(f"None of the {len(left_out)} tasks can run: {reason}")
    check_judge(study.judge, tasks.values())
    for label in (label for label in traits if traits[label].reference):
        if lacking := [task.id for task in tasks.values() if not task.chain]:
            raise InputError(f"{label} replays a reference solution, and task {lacking[0]} has none.")
    used = set() if study.mode == "step" else {name for names in offered.values() for name in names}
    offers_all = any(task.tools is None for task in tasks.values())
    backends = toolbox.for_corpus() | toolbox.backends
    recorded = study.recordings.manifest.models if study.recordings and study.replay_only else None
    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        mode=study.mode,
        repeats=study.repeats,
        command=study.command,
        suite=study.suite_name,
        versions={name: found for choice in study.harnesses for name, found in imported_versions(choice).items()}
        | versions(),
        tasks={task.id: task_entry(task, served[task.id].servers) for task in tasks.values()},
        left_out=left_out,
        harnesses=harnesses,
        models={model.label: recorded[model.label] if recorded else model.entry() for model in study.models},
        tools={name: backend for name, backend in backends.items() if name in used},
        server_sources={name: hashes for name, hashes in server_sources.items() if name in used},
        server_per_trial=study.tools.mcp_server_per_trial,
        missing_tools=toolbox.unavailable if offers_all and study.mode != "step" else {},
        user=study.user_entry,
        scoring=study.scoring,
        analysis=study.analysis,
    )
    if study.recordings:
        study.recordings.match(manifest, only=study.replay_only)
    return Plan(study, tasks, offered, traits, manifest, named_paths, sources, served)


def task_entry(task: Task, servers: tuple[str, ...] = ()) -> TaskEntry:
    return TaskEntry(
        hash=task_hash(task),
        prompt=task.prompt,
        kind=task.kind,
        cluster=task.cluster,
        scenario=task.scenario,
        tools=task.tools,
        world_hash=world_hash(task),
        servers=servers,
        has_user=bool(task.user),
        metadata=task.metadata,
    )


def versions() -> dict[str, str]:
    found = {"python": python_version()}
    for package in _RECORDED_PACKAGES:
        with suppress(PackageNotFoundError):
            found[package] = version(package)
    return found


def check_costs(plan: Plan, max_run_cost: float | None) -> None:
    study = plan.study
    limited = [("--max-run-cost", model) for model in plan.called_models if max_run_cost]
    if not study.replay_only and any(
        budget.max_cost for budget in (study.budget, *(choice.budget for choice in study.harnesses))
    ):
        limited += [("--max-cost", model) for model in study.models]
    for flag, model in limited:
        if not model.priced:
            raise InputError(
                f"{flag} cannot be enforced, since the price of {model.label} is not known: add "
                "input_price= and output_price=, in dollars for a million tokens, or use --max-total-tokens."
            )


def check_judge(judge: object, tasks: Iterable[Task]) -> None:
    if not judge and (judged := [task.id for task in tasks if needs_judge(task)]):
        raise InputError(
            f"{len(judged)} of the tasks, such as {judged[0]}, have checkpoints that only a judge can score: "
            "add --judge MODEL."
        )


def check_baseline(manifest: Manifest) -> None:
    if (label := manifest.analysis.baseline) and label not in manifest.harnesses:
        raise InputError(f"--baseline {label} is not the label of a harness. {suggest(label, manifest.harnesses)}")


def _check_distinct(what: str, labels: Sequence[str]) -> None:
    for label, count in Counter(labels).items():
        if count > 1:
            raise InputError(f"Two {what} have the label {label}: give one another with as=NAME.")


def _harness_entries(
    study: Study, named_paths: dict[tuple[str, str], list[Path]], sources: Mapping[str, Portable]
) -> tuple[dict[str, HarnessEntry], dict[str, Traits]]:
    if study.mode == "step":
        return {STEP_LABEL: HarnessEntry(name=STEP_LABEL, budget=study.budget)}, {STEP_LABEL: Traits()}
    entries, traits = {}, {}
    for choice in study.harnesses:
        harness = choice.bind()
        found = traits[choice.label] = harness.traits()
        between_rounds = BetweenRounds(tells=found.gives_feedback, options=found.feedback_options)
        entries[choice.label] = HarnessEntry(
            name=harness.name,
            options=harness.recorded_options(),
            budget=choice.budget,
            spec=(spec := sources[choice.label].spec) and scrub(spec),
            source_hash=harness.source_hash(),
            inputs={
                option: content_digest(paths) for (label, option), paths in named_paths.items() if label == choice.label
            },
            version=found.version,
            controlled=found.controlled,
            own_tools=found.own_tools,
            context=found.context,
            uses_model=found.uses_model,
            sees_rubric=found.reviews or found.reference,
            between_rounds=between_rounds if found.feedback_options else None,
        )
    return entries, traits


def _offer_tools(
    study: Study, toolbox: Toolbox, served: Mapping[str, Served]
) -> tuple[dict[str, tuple[str, ...]], dict[str, str]]:
    """The tools of each task that can run, and the reason for each that cannot."""
    offered, left_out = {}, {}
    scorer = Scorer(study.scoring, None, None)
    with_corpus = toolbox.for_corpus()
    for task in study.tasks:
        available = with_corpus if task.corpus else toolbox.backends
        if study.mode == "step":
            names, reason = task.tools or (), scorer.unavailable(task, "step")
            if task.environment or task.user:
                reason = "step mode has no servers and no user"
        else:
            names = tuple(available) if task.tools is None else task.tools
            own = served[task.id].own_tools(task)
            missing = [name for name in names if name not in available and name not in own]
            reason = _missing_tool(task, missing, toolbox, served[task.id].tools)
            names += tuple(name for name in own if name not in names)
            reason = reason or (None if needs_judge(task) else scorer.unavailable(task))
        if reason:
            left_out[task.id] = reason
        else:
            offered[task.id] = names
    return offered, left_out


def _missing_tool(task: Task, missing: Sequence[str], toolbox: Toolbox, own: Sequence[str]) -> str | None:
    for name in missing:
        if name not in toolbox.unavailable:
            raise InputError(f"Task {task.id}: {no_such_tool(name, [*own, *toolbox.backends, *toolbox.unavailable])}")
    return f"{missing[0]} is unavailable: {toolbox.unavailable[missing[0]]}" if missing else None
