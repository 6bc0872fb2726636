"""From the flags of `compare` to the study that they ask for."""

from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from evaluation.records.manifest import Analysis, Budget
from harnesses.cli.compare import BUDGET_FLAGS
from harnesses.cli.config import apply_config
from harnesses.cli.flags import scoring_entry
from harnesses.gateway.settings import ModelSettings
from harnesses.loading.bind import HarnessChoice
from harnesses.study.plan import Study
from mcp_tools.core.settings import tool_settings
from tasks.errors import InputError
from tasks.load import load_tasks, select
from tasks.spec import Spec

EMBEDDED_MODEL = "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_HARNESSES = ("react", "langgraph")
STARTER_MODEL_CALLS = 4
"""The budget when neither tasks nor a model are named, which keeps the first run to minutes on a laptop."""


def read_study(arguments: Namespace) -> Study:
    from_config = apply_config(arguments) if arguments.config else set()

    def base(setting: str) -> Path:
        return Path(arguments.config).expanduser().resolve().parent if setting in from_config else Path.cwd()

    limits = {name: value for name in BUDGET_FLAGS if (value := getattr(arguments, name)) is not None}
    if arguments.tasks is None and arguments.model is None:
        limits.setdefault("max_model_calls", STARTER_MODEL_CALLS)
    budget = Budget(**limits)
    step_mode = arguments.mode == "step"
    if step_mode and arguments.harness:
        raise InputError("--mode step tests the model alone, on the reference chain: leave out --harness.")
    names = () if step_mode else arguments.harness or DEFAULT_HARNESSES
    source = "starter" if arguments.tasks is None else arguments.tasks
    if "tasks" in from_config and (base("tasks") / source).exists():
        source = str(base("tasks") / source)
    judge = ModelSettings.parse(Spec.parse(arguments.judge)) if arguments.judge else None
    reviewer = ModelSettings.parse(Spec.parse(arguments.reviewer)) if arguments.reviewer else None
    scoring = scoring_entry(arguments, judge.entry() if judge else None)
    return Study(
        tasks=select(load_tasks(source), arguments.only, arguments.limit),
        harnesses=[_harness(name, base("harness"), budget) for name in names],
        models=[ModelSettings.parse(Spec.parse(name)) for name in arguments.model or [EMBEDDED_MODEL]],
        budget=budget,
        judge=judge,
        reviewer=reviewer,
        scoring=scoring.model_copy(update={"reviewer": reviewer.entry() if reviewer else None}),
        tools=tool_settings(arguments),
        analysis=Analysis(baseline=arguments.baseline, count_similarity=bool(arguments.count_similarity)),
        repeats=arguments.repeats or 1,
        mode=arguments.mode or "end-to-end",
    )


def _harness(text: str, base: Path, budget: Budget) -> HarnessChoice:
    spec = Spec.parse(text)
    options = dict(spec.options)
    label = options.pop("as", text.strip())
    if not label:
        raise InputError(f"{text}: as= needs a label.")
    limits = {}
    for name in BUDGET_FLAGS.keys() & options.keys():
        try:
            limits[name] = BUDGET_FLAGS[name][0](options.pop(name))
        except ArgumentTypeError as error:
            raise InputError(f"{text}: {name.replace('_', '-')}: {error}.") from None
    return HarnessChoice(label, Spec(spec.name, options), base, budget.model_copy(update=limits))
