"""From a stored run and its lost trials to the plan of their rollouts. Nothing is spent here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from evaluation.records.faults import is_faulted
from evaluation.records.manifest import SOURCES, Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from harnesses.execution.job import Job
from harnesses.gateway.settings import ModelSettings
from harnesses.storage.own_runs import CellSetup, own_setups, remember
from harnesses.storage.run_folder import sources_dir
from harnesses.study.config import StudyConfig
from harnesses.study.fork_config import ForkConfig
from harnesses.study.models import EMBEDDED_MODEL
from harnesses.study.plan import Plan
from harnesses.study.planning import make_plan
from harnesses.study.recordings import Recordings
from mcp_tools.core.flags import dashed
from mcp_tools.core.hashes import file_hash
from mcp_tools.core.secrets import HIDDEN, hide_passwords
from mcp_tools.core.settings import ToolSettings
from tasks.errors import InputError
from tasks.spec import Spec

_REUSED = ("judge", "reviewer", "user", "concurrency", *map(dashed, ToolSettings.flags()))
"""The flags that name what a run does not store as conditions."""
_PLACES = 10_000


class Rollout(NamedTuple):
    """It is stored as a trial whose repeat spells it out: 1_0007_0003 is rollout 3 from step 7 of repeat 1."""

    lost: TrialKey
    step: int
    number: int

    @classmethod
    def of(cls, key: TrialKey) -> "Rollout":
        rest, number = divmod(key.repeat, _PLACES)
        repeat, step = divmod(rest, _PLACES)
        return cls(key._replace(repeat=repeat), step, number)

    @property
    def key(self) -> TrialKey:
        return self.lost._replace(repeat=(self.lost.repeat * _PLACES + self.step) * _PLACES + self.number)


@dataclass(frozen=True, repr=False)
class ForkPlan(Plan):
    first: Sequence[TrialKey] = ()
    """The first rollouts of each search. The later ones depend on how these end."""

    def keys(self) -> Iterator[TrialKey]:
        return iter(self.first)

    def job(self, key: TrialKey) -> Job:
        job = super().job(key)
        return replace(job, conditions=job.conditions.model_copy(update={"fork_at": Rollout.of(key).step}))


class _LostTrials(Recordings):
    def followed(self, key: TrialKey) -> TrialKey:
        return Rollout.of(key).lost


def remember_setups(plan: Plan, folder: Path) -> None:
    """Note how the plan's cells were set up, so that `why --fork` can do the same without trusting the folder."""

    def setup(label: str) -> CellSetup:
        source = plan.arms[label].copy
        return CellSetup(
            flags=hide_passwords(plan.manifest.flags),
            suite=plan.manifest.suite,
            spec=hide_passwords(source.spec),
            folder=folder.resolve(),
            base=plan.config.harness_folder,
            root=source.root,
            files={file.relative_to(source.root): file_hash(file) for file in source.files},
        )

    remember(folder, {label: dict.fromkeys(plan.manifest.models, setup(label)) for label in plan.arms})


async def plan_forks(
    folder: Path, run: Manifest, lost: Sequence[TrialRecord], given: ForkConfig, spent: float
) -> ForkPlan:
    """`lost` are trials of one harness, and `spent` is what the run has cost."""
    label = lost[0].harness
    setups = {model: _setup(folder, run, label, model, given.trust) for model in dict.fromkeys(t.model for t in lost)}
    models = {model: _model(run, setup, model, given.with_) for model, setup in setups.items()}
    setup = setups[lost[-1].model]
    values = {name: list(setup.flags[name]) for name in _REUSED if setup.flags.get(name)}
    values |= {"harness": [_harness(folder, setup, label, given.trust)], "model": list(map(str, models.values()))}
    values |= {"concurrency": [str(given.concurrency)]} if given.concurrency else {}
    if hidden := [name for name, texts in values.items() if HIDDEN in "".join(texts)]:
        raise InputError(f"--{hidden[0]} of this run held a password, which is not stored, so it cannot be forked.")
    limit = given.max_run_cost
    if not limit and (stored := setup.flags.get("max-run-cost")) and (limit := float(stored[0]) - spent) <= 0:
        raise InputError("The run has spent its --max-run-cost. Give one for the rollouts: --max-run-cost USD.")
    config = StudyConfig.read(values | {"tasks": setup.suite, "max-run-cost": limit})
    tasks = tuple(dict.fromkeys(trial.task for trial in lost))
    faults = run.conditions.faults if is_faulted(label) else None
    conditions = run.conditions.model_copy(
        update={"budget": run.harnesses[label].budget, "fork_at": None, "faults": faults}
    )
    config = config.model_copy(update={"only": tasks, "conditions": conditions, "harness_folder": setup.base})

    plan = await make_plan(config)
    _check_unchanged(run, plan.manifest, tasks)
    if given.with_:
        # It has the label of the run's model, and need not have its weights or its served name.
        run = run.model_copy(update={"served_as": {}, "weights": {}})
    recordings = _LostTrials(folder, run, {trial.key: trial.dir for trial in lost}, None, None)
    manifest = plan.manifest.model_copy(update={"served_as": run.served_as})
    return ForkPlan(**vars(replace(plan, manifest=manifest, recordings=recordings)))


def _setup(folder: Path, run: Manifest, label: str, model: str, trust: bool) -> CellSetup:
    entry = run.harnesses[label]
    if not (entry.controlled and entry.budget and run.flags) or run.mode == "step":
        raise InputError(f"{label} cannot be forked: that needs a harness whose model calls `compare` has recorded.")
    if own := own_setups(folder).get(label, {}).get(model):
        return own
    if not trust:
        raise InputError(
            f"There is no record that you ran {label} in {folder} on this machine. Forking runs the harness, tasks and "
            "servers that the folder names, with your access, and sends your keys to the addresses that it names. "
            f"If you trust it, add --trust. It was made with: {run.command!r}"
        )
    return CellSetup(flags=run.flags, suite=run.suite, spec=entry.spec, folder=folder, base=Path.cwd())


def _harness(folder: Path, setup: CellSetup, label: str, trust: bool) -> str:
    """The harness as it was: from its own files, or from the run's copy once they have been edited."""
    if not setup.spec:
        raise InputError(f"{label} cannot be forked, since no file holds its function: move it to one.")

    def is_as_it_was(root: Path) -> bool:
        return all((root / name).is_file() and file_hash(root / name) == was for name, was in setup.files.items())

    root = setup.root
    if not (root and is_as_it_was(root)):
        root = folder.resolve() / sources_dir(label)
        if not (trust or (setup.folder == folder.resolve() and is_as_it_was(root))):
            raise InputError(f"{label} has been edited since the run. To run the copy in {root}, add --trust.")
    spec = Spec.parse(setup.spec.replace(SOURCES, str(root).replace(",", ",,")))
    return str(Spec(spec.name, {**spec.options, "as": label}))


def _model(run: Manifest, setup: CellSetup, label: str, taking_over: str | None) -> Spec:
    """Under the label of the trial's own model, and with no seed, which would make all rollouts alike."""
    if taking_over:
        spec = Spec.parse(taking_over)
    elif run.models[label].settings.get("temperature") == 0:
        raise InputError(
            f"{label} ran at temperature 0, so every rollout would repeat the lost trial. Add --with MODEL to let "
            "another model take over from the fork: a stronger one, or this one with temperature=0.7."
        )
    else:
        named = map(Spec.parse, setup.flags.get("model") or [EMBEDDED_MODEL])
        if not (same := [each for each in named if ModelSettings.parse(each).label == label]):
            raise InputError(f"The run does not say how to reach {label}: name it with --with MODEL.")
        spec = same[0]
    return Spec(spec.name, {key: value for key, value in spec.options.items() if key != "seed"} | {"as": label})


def _check_unchanged(run: Manifest, now: Manifest, tasks: Sequence[str]) -> None:
    for task in tasks:
        if task not in now.tasks or now.tasks[task].hash != run.tasks[task].hash:
            cause = now.left_out.get(task, "It has been edited since the run.")
            raise InputError(f"Task {task} cannot be forked. {cause} Mend that, or leave it out with --only.")
    if now.scoring.judge != run.scoring.judge and any(task.kind == "checkpoints" for task in now.tasks.values()):
        raise InputError("The run was scored again by another judge, whose address is not stored: it cannot be forked.")
