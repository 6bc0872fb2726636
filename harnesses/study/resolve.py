"""From settings to the tasks, harnesses and models that they name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

from evaluation.records.manifest import Analysis, Budget, Manifest, Mode, ModelEntry, ScoringEntry, UserEntry
from evaluation.scoring.judge import JUDGE_PROMPT_HASH
from evaluation.summary.choices import check_choices
from harnesses.gateway.secrets import scrub
from harnesses.gateway.settings import ModelSettings
from harnesses.loading.bind import HarnessChoice
from harnesses.loading.functions import GivenFunctions
from harnesses.study.arms import ablated, varied
from harnesses.study.config import DEFAULT_USER_TURNS, BudgetConfig, ScoringConfig, StudyConfig, spec_of
from harnesses.study.recordings import Recordings
from harnesses.study.user_prompt import USER_PROMPT_HASH
from mcp_tools.core.settings import ToolSettings, tool_settings
from tasks.errors import InputError, suggest
from tasks.load import bundled_suites, load_tasks, select
from tasks.spec import Spec
from tasks.task import Task

EMBEDDED_MODEL = "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_HARNESSES = ("react", "langgraph")
STARTER_MODEL_CALLS = 4
"""The budget when neither tasks nor a model are named, which keeps the first run to minutes on a laptop."""
NO_TIME_LIMIT = 365 * 24 * 3600.0


@dataclass(frozen=True)
class Study:
    """What the user asked for."""

    suite: Sequence[Task]
    tasks: Sequence[Task]
    """Those of the suite that are selected."""
    harnesses: Sequence[HarnessChoice]
    models: Sequence[ModelSettings]
    budget: Budget
    judge: ModelSettings | None
    reviewer: ModelSettings | None
    user: ModelSettings | None
    user_entry: UserEntry | None
    scoring: ScoringEntry
    tools: ToolSettings
    analysis: Analysis
    repeats: int
    mode: Mode
    suite_name: str
    command: str
    recordings: Recordings | None
    replay_only: bool
    fork_at: int | None


def resolve(config: StudyConfig) -> Study:
    _check_replay(config)
    recordings = Recordings.open(config.replay) if config.replay else None
    recorded = recordings.manifest if recordings and config.replay_only else None
    is_starter = config.tasks is None and not config.model
    budget = Budget(**({"max_model_calls": STARTER_MODEL_CALLS} if is_starter else {}) | config.limits())
    if config.mode == "step" and config.harness:
        raise InputError("--mode step tests the model alone, on the reference chain: leave out --harness.")
    named = () if config.mode == "step" else config.harness or config.ablate or DEFAULT_HARNESSES
    judge, reviewer = model_named(config.judge), model_named(config.reviewer)
    models = [ModelSettings.parse(Spec.parse(name)) for name in config.model or [EMBEDDED_MODEL]]
    scoring, tools = scoring_entry(config, judge, reviewer), tool_settings(config)
    if recorded:
        models = _recorded_models(
            recorded, [model.label for model in models] if config.model else list(recorded.models)
        )
        judge, reviewer = (
            _uncalled(entry.name, entry, recorded) if entry else None
            for entry in (recorded.scoring.judge, recorded.scoring.reviewer)
        )
        scoring = recorded.scoring.model_copy(
            update=config.model_dump(include={"threshold", "answer_rule"}, exclude_unset=True)
        )
        missing = recorded.missing_tools.keys() - recorded.tools.keys()
        tools = replace(tools, recorded=tuple(recorded.tools.items()), without_tool=(*tools.without_tool, *missing))
    suite = load_tasks(source := "starter" if config.tasks is None else config.tasks)
    harnesses = reduce(varied, config.vary, [_harness(each, config.harness_folder, budget) for each in named])
    if config.debug:
        harnesses = [
            replace(each, budget=each.budget.model_copy(update={"timeout": NO_TIME_LIMIT})) for each in harnesses
        ]
    arms = {label: ablated(harnesses, label) for label in config.ablate}
    ablations = {label: {part: arm.label for part, arm in parts.items()} for label, parts in arms.items()}
    tasks, user = selected(suite, config), model_named(config.user)
    user = user if config.mode != "step" and any(task.user for task in tasks) else None
    return Study(
        suite=suite,
        tasks=tasks,
        user=user,
        user_entry=_user_entry(config, user, recorded.user if recorded else None),
        harnesses=[*harnesses, *(arm for parts in arms.values() for arm in parts.values())],
        models=models,
        budget=budget,
        judge=judge,
        reviewer=reviewer,
        scoring=scoring,
        tools=tools,
        analysis=analysis_of(config).model_copy(update={"ablations": ablations}),
        repeats=config.repeats,
        mode=config.mode,
        suite_name=_findable(source),
        command=scrub(config.command()),
        recordings=recordings,
        replay_only=config.replay_only,
        fork_at=config.fork_at,
    )


def _check_replay(config: StudyConfig) -> None:
    if not config.replay and (config.replay_only or config.fork_at):
        raise InputError(
            f"{'--fork-at' if config.fork_at else '--replay-only'} needs --replay PATH: the run to follow."
        )
    if config.replay_only and config.fork_at:
        raise InputError("--fork-at calls the model, and --replay-only forbids that: leave one out.")
    if config.debug and config.ray:
        raise InputError("--debug runs trials in this process: leave out --ray.")


def _user_entry(config: StudyConfig, user: ModelSettings | None, recorded: UserEntry | None) -> UserEntry | None:
    if recorded:
        return recorded.model_copy(update={"turns": config.user_turns or recorded.turns})
    turns = config.user_turns or DEFAULT_USER_TURNS
    return UserEntry(model=user.entry(), turns=turns, prompt_hash=USER_PROMPT_HASH) if user else None


def _recorded_models(recorded: Manifest, labels: Sequence[str]) -> list[ModelSettings]:
    for label in labels:
        if label not in recorded.models:
            raise InputError(f"--replay has no replies of {label}. {suggest(label, recorded.models)}")
    return [_uncalled(label, recorded.models[label], recorded) for label in labels]


def _uncalled(label: str, entry: ModelEntry, recorded: Manifest) -> ModelSettings:
    """Settings for a model that is only replayed: just what a harness or the scorer can see of it."""
    provider, _, name = entry.name.partition("/")
    if window := entry.settings.get("context_window"):
        window = min(window, recorded.trained_windows.get(entry.name, window))
    return ModelSettings(provider=provider, name=name, label=label, context_window=window)


def _findable(source: str) -> str:
    """A suite's name unchanged, or a path made absolute, so that `export` finds the tasks from any folder."""
    is_path = source.partition(",")[0] not in bundled_suites() and Path(source).expanduser().exists()
    return str(Path(source).expanduser().resolve()) if is_path else source


def model_named(text: str | None) -> ModelSettings | None:
    return ModelSettings.parse(Spec.parse(text)) if text else None


def selected(suite: Sequence[Task], config: ScoringConfig) -> list[Task]:
    return select(suite, ",".join(config.only), config.limit)


def scoring_entry(
    config: ScoringConfig, judge: ModelSettings | None, reviewer: ModelSettings | None = None
) -> ScoringEntry:
    return ScoringEntry(
        judge=judge.entry() if judge else None,
        reviewer=reviewer.entry() if reviewer else None,
        renderer=_renderer() if sees_pictures(config.judge_pictures, judge or reviewer) else {},
        judge_prompt_hash=JUDGE_PROMPT_HASH if judge else None,
        **config.model_dump(include={"judge_samples", "judge_pictures", "threshold", "answer_rule"}),
    )


def sees_pictures(most: int | None, judge: ModelSettings | None) -> bool:
    return judge is not None and judge.provider != "local" and most != 0


def _renderer() -> dict[str, str]:
    from mcp_tools.documents.render import installed

    return installed()


def analysis_of(config: ScoringConfig) -> Analysis:
    check_choices(analysis := Analysis(**config.model_dump(include=set(Analysis.model_fields))))
    return analysis


def _harness(given: Any, base: Path, budget: Budget) -> HarnessChoice:
    functions = GivenFunctions()
    if not isinstance(given, str):
        given = str(spec_of(given if isinstance(given, Mapping) else {"name": given}, functions.add))
    spec = Spec.parse(given)
    options = dict(spec.options)
    if not (label := options.pop("as", given.strip())):
        raise InputError(f"{given}: as= needs a label.")
    limits = {name: options.pop(name) for name in BudgetConfig.model_fields if name in options}
    own_budget = budget.model_copy(update=BudgetConfig.of(limits, f"{given}: ").limits())
    return HarnessChoice(label, Spec(spec.name, options), base, own_budget, functions.by_name)
