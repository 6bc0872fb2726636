"""From what the user asked for to a plan. Nothing is spent here."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from platform import python_version

from evaluation.records.conditions import Analysis, Budget, Conditions, UserEntry
from evaluation.records.manifest import HarnessEntry, Manifest, TaskEntry
from evaluation.scoring.scorer import needs_judge
from harnesses.gateway.settings import ModelSettings
from harnesses.loading.portable import imported_versions
from harnesses.storage.bundle import suite_on_record
from harnesses.study.arms import Arm, chosen_arms
from harnesses.study.config import StudyConfig
from harnesses.study.environments import check_worlds, try_servers
from harnesses.study.models import RunModels, judged_by, named_models, recorded_models
from harnesses.study.offers import offer_tools, with_backends
from harnesses.study.passwords import guard_run, spare_expected
from harnesses.study.plan import Plan
from harnesses.study.recordings import Recordings
from harnesses.study.resume import stored_manifest
from harnesses.study.user_prompt import USER_PROMPT_HASH
from harnesses.study.values import as_typed
from harnesses.traits import Traits
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
from tasks.errors import InputError
from tasks.load import absolute_source, load_tasks, refuse_doubts, select, task_hash, world_hash
from tasks.shared_folders import one_pass
from tasks.task import Task

STEP_LABEL = "step"
"""Stands where a harness's label would, in step mode."""
STARTER_MODEL_CALLS = 4
"""The budget when neither tasks nor a model are named, which keeps the first run to minutes on a laptop."""

_RECORDED_PACKAGES = ("gta-harness", "mcp", "openai", "anthropic", "langgraph", "genai-prices", "xllamacpp")


async def make_plan(config: StudyConfig) -> Plan:
    """What is not given is as in the run that is resumed, or else as in the one that is replayed."""
    guard_run(config)
    recordings = Recordings.open(config.replay) if config.replay else None
    resumed = stored_manifest(config.out)
    stored = resumed or (recordings.settings if recordings else None)
    recorded = recordings.manifest if recordings and config.replay_only else None
    source = config.tasks or (resumed and config.out and suite_on_record(config.out))
    source = source or (recordings and suite_on_record(recordings.folder)) or "starter"
    suite = load_tasks(source)
    conditions = config.conditions.over(stored.conditions if stored else _first_conditions(config, suite))
    _check_flags(config, conditions)
    step_mode = conditions.mode == "step"

    selected = select(suite, config.only, config.limit, config.split)
    is_part = config.only or config.limit or config.split
    if not is_part and (followed := recorded or (None if config.tasks or source == "starter" else stored)):
        selected = [task for task in selected if task.id in followed.tasks] or selected
    spare_expected(selected)
    live = () if step_mode else selected
    models = named_models(config, any(task.user for task in live))
    if recorded:
        labels = [model.label for model in models.compared] if config.model else list(recorded.models)
        models = recorded_models(recorded, labels)
    conditions = _played_by(conditions, models, recorded)
    choices, ablations = ([], {}) if step_mode else chosen_arms(config, conditions.budget, stored)
    _check_distinct("harnesses", [choice.label for choice in choices])
    _check_distinct("models", [model.label for model in models.compared])

    arms = {choice.label: Arm.of(choice) for choice in choices}
    traits = {label: arm.traits for label, arm in arms.items()}
    added = {name for arm in arms.values() for name in arm.additions.requested}
    requested = added.union(*(task.tools or () for task in live))
    async with Toolbox(tools := _tool_settings(config, conditions, recorded, requested)) as toolbox:
        check_worlds(live, conditions.user is not None, traits)
        served = await try_servers(live, toolbox)
        offered, left_out = offer_tools(selected, conditions, toolbox, served)
        server_sources = toolbox.server_sources()
        used = set() if step_mode else {name for names in offered.values() for name in names}
        for label, arm in arms.items():
            arms[label] = replace(arm, additions=await with_backends(label, arm.additions, toolbox, used))
    used |= added
    entries = {label: arm.entry(resumed) for label, arm in arms.items()}
    tasks = {task.id: task for task in selected if task.id in offered}
    _check_tasks(tasks, left_out, traits)
    earlier = filter(None, [resumed, recordings.manifest if recordings else None])
    refuse_doubts(tasks.values(), source, (entry.hash for run in earlier for entry in run.tasks.values()))
    check_judge(models.judge, tasks.values())
    offers_all = not step_mode and any(task.tools is None for task in tasks.values())
    with one_pass():
        task_entries = {task.id: task_entry(task, served[task.id].servers) for task in tasks.values()}
    repeated = None if "repeats" in config.model_fields_set else recorded or resumed
    # The trials that an early stop spared have no replies.
    analysis = recorded.analysis.among(entries) if recorded and not is_part else Analysis()
    imported = imported_versions(arm.harness for arm in arms.values())
    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        conditions=conditions,
        repeats=(repeated or config).repeats,
        flags={name: tuple(values) for name, values in as_typed(config).items() if name != "config"},
        suite=absolute_source(source),
        versions=imported | versions(),
        tasks=task_entries,
        left_out=left_out,
        harnesses=entries or {STEP_LABEL: HarnessEntry(name=STEP_LABEL, budget=conditions.budget)},
        models={model.label: recorded.models[model.label] if recorded else model.entry() for model in models.compared},
        tools={name: backend for name, backend in (toolbox.for_corpus() | toolbox.backends).items() if name in used},
        server_sources={name: hashes for name, hashes in server_sources.items() if name in used},
        served_as=recordings.manifest.served_as if recordings else {},
        missing_tools=toolbox.unavailable if offers_all else {},
        analysis=config.analysis.over(analysis).model_copy(update={"ablations": ablations}),
    )
    if recordings:
        recordings.match(manifest, only=config.replay_only)
    plan = Plan(config, manifest, suite, tasks, offered, served, tools, arms, models, recordings)
    _check_costs(plan)
    return plan


def _first_conditions(config: StudyConfig, suite: Sequence[Task]) -> Conditions:
    """With the suite's own limits. A run has one budget, so where its tasks differ the largest holds."""
    if config.tasks is None and not config.model:
        return Conditions(budget=Budget(max_model_calls=STARTER_MODEL_CALLS))
    own = sorted((name, value) for limits in {task.limits for task in suite} for name, value in limits if value)
    largest = dict(own)
    turns = largest.pop("user_turns", Conditions().user_turns)
    return Conditions(budget=Budget(**largest), user_turns=turns)


def _played_by(conditions: Conditions, models: RunModels, recorded: Manifest | None) -> Conditions:
    """With the judge, the reviewer and the user that this command has."""
    if recorded:
        theirs = recorded.conditions
        rules = {name: getattr(conditions.scoring, name) for name in ("threshold", "answer_rule")}
        return conditions.model_copy(update={"scoring": theirs.scoring.model_copy(update=rules), "user": theirs.user})
    user = models.user and UserEntry(model=models.user.entry(), prompt_hash=USER_PROMPT_HASH)
    scoring = judged_by(conditions.scoring, models.judge, models.reviewer)
    return conditions.model_copy(update={"scoring": scoring, "user": user})


def _tool_settings(
    config: StudyConfig, conditions: Conditions, recorded: Manifest | None, requested: set[str]
) -> ToolSettings:
    settled: dict[str, object] = {"mcp_server_per_trial": conditions.mcp_server_per_trial}
    settled["requested"] = tuple(requested)
    if recorded:
        # A machine with more backends would offer more tools, and then no request would be a recorded one.
        missing = recorded.missing_tools.keys() - recorded.tools.keys()
        settled |= {"recorded": tuple(recorded.tools.items()), "without_tool": (*config.tools.without_tool, *missing)}
    return config.tools.model_copy(update=settled)


def task_entry(task: Task, servers: tuple[str, ...] = ()) -> TaskEntry:
    return TaskEntry(
        hash=task_hash(task),
        prompt=task.question,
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


def _check_flags(config: StudyConfig, conditions: Conditions) -> None:
    if not config.replay and (config.replay_only or conditions.fork_at):
        flag = "--fork-at" if conditions.fork_at else "--replay-only"
        raise InputError(f"{flag} needs --replay PATH: the run to follow.")
    if config.replay_only and conditions.fork_at:
        raise InputError("--fork-at calls the model, and --replay-only forbids that: leave one out.")
    if config.debug and config.ray:
        raise InputError("--debug runs trials in this process: leave out --ray.")
    if conditions.mode == "step" and conditions.faults:
        raise InputError("--mode step calls no tool: leave out --faults.")
    if conditions.mode == "step" and config.harness:
        raise InputError("--mode step tests the model alone, on the reference chain: leave out --harness.")


def _check_distinct(what: str, labels: Sequence[str]) -> None:
    for label, count in Counter(labels).items():
        if count > 1:
            raise InputError(f"Two {what} have the label {label}: give one another with as=NAME.")


def _check_tasks(tasks: Mapping[str, Task], left_out: Mapping[str, str], traits: Mapping[str, Traits]) -> None:
    if not tasks:
        reason, _ = Counter(left_out.values()).most_common(1)[0]
        raise InputError(f"None of the {len(left_out)} tasks can run: {reason}")
    for label in (label for label in traits if traits[label].reference):
        if lacking := [task.id for task in tasks.values() if not task.chain]:
            raise InputError(f"{label} replays a reference solution, and task {lacking[0]} has none.")


def check_judge(judge: object, tasks: Iterable[Task]) -> None:
    if not judge and (judged := [task.id for task in tasks if needs_judge(task)]):
        raise InputError(
            f"{len(judged)} of the tasks, such as {judged[0]}, have checkpoints that only a judge can score: "
            "add --judge MODEL."
        )


def _check_costs(plan: Plan) -> None:
    if plan.config.max_run_cost:
        check_priced("--max-run-cost", plan.called_models)
    budgets = (entry.budget for entry in plan.manifest.harnesses.values())
    if not plan.config.replay_only and any(budget and budget.max_cost for budget in budgets):
        check_priced("--max-cost", plan.models.compared)


def check_priced(flag: str, models: Iterable[ModelSettings]) -> None:
    for model in models:
        if not model.priced:
            raise InputError(
                f"{flag} cannot be enforced, since the price of {model.label} is not known: add "
                "input_price= and output_price=, in dollars for a million tokens, or use --max-total-tokens."
            )
