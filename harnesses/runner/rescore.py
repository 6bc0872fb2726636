"""The work of `score`: the trials of some sources, scored into a run folder. No harness and no tool runs."""

import asyncio
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from evaluation.records.conditions import Analysis, Conditions, ModelEntry, ScoringEntry
from evaluation.records.folder import WORKSPACE, read_trials
from evaluation.records.manifest import HarnessEntry, Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.scoring.scorer import Scorer, Work, needs_judge
from evaluation.summary.build import keeping_stops
from harnesses.gateway.model import served
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.grading import GatewayJudge, Grader
from harnesses.runner.interruption import Interruption
from harnesses.runner.rescore_inputs import Found, Source, read_sources, suite_of
from harnesses.runner.run import Finished, OpenRun, Report, Watcher, run_work
from harnesses.runner.scheduler import run_trials
from harnesses.storage.run_folder import RunFolder, trial_dir
from harnesses.study.config import ScoreConfig
from harnesses.study.models import judged_by, model_named
from harnesses.study.planning import check_judge, task_entry, versions
from harnesses.study.resume import ExistingRun, conditions_in_force, stored_manifest
from tasks.errors import InputError
from tasks.load import absolute_source, load_tasks, refuse_doubts, select
from tasks.task import Task

FINGERPRINT = "source.sha256"
TRIALS_AT_ONCE = 16

Entry = TypeVar("Entry")


def run_rescoring(config: ScoreConfig, watcher: Watcher, interruption: Interruption) -> Finished:
    return run_work(lambda: _plan(config), config.out, watcher, interruption)


@dataclass(frozen=True)
class Rescoring:
    suite: Sequence[Task]
    sources: Sequence[Source]
    tasks: Mapping[str, Task]
    trials: Mapping[TrialKey, Found]
    planned: Manifest
    judge: ModelSettings | None

    def keys(self) -> set[TrialKey]:
        return set(self.trials)

    def manifest(self, existing: ExistingRun, folder: Path) -> Manifest:
        """Other work under a label that the folder already holds is refused."""
        for key in self.trials.keys() & (existing.scored | existing.unscored.keys()):
            mark = folder / trial_dir(key) / FINGERPRINT
            if not mark.exists() or mark.read_text() != self.trials[key].fingerprint:
                raise InputError(
                    f"{folder} holds another result of {key.harness} for task {key.task}. "
                    "Give this source a new label with --from PATH,as=NAME, or choose another --out."
                )
        new, old = self.planned, existing.manifest
        if old:
            new, existing = _informed(new, old), replace(existing, manifest=_informed(old, new))
        return existing.extended(new, folder)

    def check_keys(self) -> None:
        if self.judge:
            self.judge.check()

    def do(self, run: OpenRun, watching: Callable[[], AbstractContextManager[Report]]) -> int:
        for source in self.sources:
            source.keep_for_bundles(run.folder.path)
        if waiting := [key for key in self.trials if key not in run.existing.scored]:
            with served(self.judge) if self.judge else nullcontext() as judge, watching() as report:
                run.interruption.run(self._score_all(waiting, run, judge, report))
        return 0

    async def _score_all(
        self, waiting: list[TrialKey], run: OpenRun, judge: ModelSettings | None, report: Report
    ) -> None:
        async def score(key: TrialKey) -> TrialRecord:
            trial, task = self.trials[key], self.tasks[key.task]
            record = run.existing.unscored.get(key) or await asyncio.to_thread(_place, trial, task, run.folder)
            return await _score(trial, task, record, grader, run.folder)

        async with run.model(judge) if judge else nullcontext() as model:
            grader = Grader(run.folder, run.folder.manifest.scoring, GatewayJudge(judge, model) if judge else None)
            await run_trials(waiting, score, TRIALS_AT_ONCE, run.cost, report)


def _plan(config: ScoreConfig) -> Rescoring:
    suite = load_tasks(named := config.tasks or suite_of(config.from_))
    sources = read_sources(config.from_, suite)
    if any(source.path.resolve() == config.out.resolve() for source in sources):
        raise InputError(f"--out {config.out} is also a source: choose another folder, so that its scores are kept.")
    judge = model_named(config.judge)
    tasks = select(suite, config.only, config.limit, config.split)
    if len(modes := {source.mode for source in sources}) > 1:
        raise InputError("End-to-end and step-by-step results cannot be compared: score each into its own --out.")
    mode = modes.pop()
    runs = [source.run for source in sources if source.run]
    conditions = _conditions(config, runs).model_copy(update={"mode": mode})
    scoring = judged_by(conditions.scoring, judge)
    if len(runs) == len(sources):
        tasks = [task for task in tasks if any(task.id in run.tasks for run in runs)]
    found = [trial for source in sources for trial in source.trials]
    for key, count in Counter(trial.record.key for trial in found).items():
        if count > 1:
            raise InputError(
                f"Two sources hold {key.harness} on task {key.task}: give one another label with ,as=NAME."
            )
    scorer, traced = Scorer(scoring), any(trial.traced for trial in found)
    left_out = {}
    for task in tasks:
        if _needs_calls(task) and not traced:
            left_out[task.id] = "GTA scores it by the agent's tool calls, and these results have none"
        elif (mode == "step" or not needs_judge(task)) and (reason := scorer.unavailable(task, mode)):
            left_out[task.id] = reason
    kept = {task.id: task for task in tasks if task.id not in left_out}
    trials = [t for t in found if t.record.task in kept and (t.traced or not _needs_calls(kept[t.record.task]))]
    if not trials:
        cause = next(iter(left_out.values()), "the results are for other tasks than those that --tasks names")
        raise InputError(f"There is nothing to score: {cause}.")
    scored = [kept[name] for name in sorted({trial.record.task for trial in trials})]
    check_judge(judge, scored)
    earlier = [*runs, *filter(None, [stored_manifest(config.out)])]
    refuse_doubts(scored, named, (entry.hash for run in earlier for entry in run.tasks.values()))
    # An outside result names its model and no more, so it may stand beside a run of that model.
    run_models = _union("model", [run.models for run in runs])
    served_as = [{label: name for label, name in run.served_as.items() if label in run.models} for run in runs]
    servers = _union(
        "server of task", [{name: e.servers for name, e in run.tasks.items() if e.servers} for run in runs]
    )
    harnesses = _harnesses(sources)
    manifest = Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        conditions=conditions.model_copy(
            update={"scoring": scoring.model_copy(update={"reviewer": _reviewer(runs, scoring)})}
        ),
        analysis=config.reporting.over(_analysis(sources, harnesses)),
        suite=absolute_source(named),
        repeats=max((run.repeats for run in runs), default=1),
        versions=runs[0].versions if runs else versions(),
        tasks={task.id: task_entry(task, servers.get(task.id, ())) for task in kept.values()},
        left_out={name: why for run in runs for name, why in run.left_out.items() if name not in kept} | left_out,
        harnesses=harnesses,
        models={label: entry for source in sources for label, entry in source.models.items()} | run_models,
        tools=_union("tool", [run.tools for run in runs]),
        server_sources=_union("server of", [run.server_sources for run in runs]),
        weights=_union("model", [run.weights for run in runs]),
        served_as=_union("name in the replies of", served_as),
        trained_windows={name: window for run in runs for name, window in run.trained_windows.items()},
        missing_tools={name: why for run in runs for name, why in run.missing_tools.items()},
    )
    return Rescoring(suite, sources, kept, {trial.record.key: trial for trial in trials}, manifest, judge)


def _conditions(config: ScoreConfig, runs: Sequence[Manifest]) -> Conditions:
    """The runs' own, which must agree. A rule of scoring is that of the flags, or else of `--out`, or else theirs."""
    kept = stored_manifest(config.out)
    rules = [dict(config.scoring.over((kept or run).scoring).flag_values()) for run in runs]
    _union("scoring rule", rules, "name it with its flag")
    _union("setting", [conditions_in_force(run) | {"scoring": None} for run in runs])
    start = next((run for run in runs if run.conditions.user), runs[0] if runs else kept)
    conditions = start.conditions if start else Conditions()
    scoring = config.scoring.over(kept.scoring if kept else conditions.scoring)
    faults = next((run.conditions.faults for run in runs if run.conditions.faults), None)
    return conditions.model_copy(update={"scoring": scoring, "faults": faults})


def _harnesses(sources: Sequence[Source]) -> dict[str, HarnessEntry]:
    """Parts of one run may have read different files, but not two versions of one."""
    entries = [pair for source in sources for pair in source.harnesses.items()]
    files = {
        label: _union(f"file that {label} reads as", [each.used_files for name, each in entries if name == label])
        for label, _ in entries
    }
    return _union("harness", [{label: each.model_copy(update={"used_files": files[label]})} for label, each in entries])


def _analysis(sources: Sequence[Source], labels: Collection[str]) -> Analysis:
    """A run that stopped early lacks trials on purpose, and its verdicts must allow for its looks."""
    runs = [keeping_stops(read_trials(source.path), source.run) for source in sources if source.run]
    first = max(runs, key=lambda each: each.stop_early, default=Analysis())
    ablations = {label: parts for run in runs for label, parts in run.ablations.items()}
    stops = tuple(stop for run in runs if run.seed == first.seed for stop in run.stops)
    return first.among(labels).model_copy(update={"ablations": ablations, "stops": stops})


def _reviewer(runs: Sequence[Manifest], scoring: ScoringEntry) -> ModelEntry | None:
    """The model that reviewed the trials while they ran, if that is not the new judge."""
    reviewers = (run.scoring.reviewer or run.scoring.judge for run in runs if _is_reviewed(run))
    return next((reviewer for reviewer in reviewers if reviewer and reviewer != scoring.judge), None)


def _is_reviewed(run: Manifest) -> bool:
    return any(harness.sees_rubric for harness in run.harnesses.values())


def _needs_calls(task: Task) -> bool:
    return task.kind == "similarity" and not task.references


def _union(
    what: str, tables: Sequence[Mapping[str, Entry]], way_out: str = "score them into separate folders"
) -> dict[str, Entry]:
    union: dict[str, Entry] = {}
    for table in tables:
        for label, entry in table.items():
            if union.setdefault(label, entry) != entry:
                raise InputError(f"The {what} {label} is not the same in all sources: {way_out}.")
    return union


def _informed(run: Manifest, other: Manifest) -> Manifest:
    """`run`, with what it cannot know taken from `other`.

    Imported results know neither tools nor sampling, and a run without reviews knows no reviewer.
    """
    models = {
        label: other.models.get(label, entry) if entry == ModelEntry(name=label) else entry
        for label, entry in run.models.items()
    }
    known: dict[str, object] = {"models": models}
    if not any(harness.budget for harness in run.harnesses.values()):
        known |= {"tools": other.tools, "missing_tools": other.missing_tools}
    if not _is_reviewed(run):
        scoring = run.scoring.model_copy(update={"reviewer": other.scoring.reviewer})
        known["conditions"] = run.conditions.model_copy(update={"scoring": scoring})
    return run.model_copy(update=known)


def _place(trial: Found, task: Task, folder: RunFolder) -> TrialRecord:
    with tempfile.TemporaryDirectory(dir=folder.path) as scratch:
        (made := Path(scratch, "trial")).mkdir()
        trial.fill(made)
        (made / FINGERPRINT).write_text(trial.fingerprint)
        return trial.record.model_copy(update={"dir": folder.keep(trial.record.key, made, task.files)})


async def _score(trial: Found, task: Task, record: TrialRecord, grader: Grader, folder: RunFolder) -> TrialRecord:
    if trial.record.status == "infra_error" or trial.record.grade:
        # The agent never finished, or it is a step-mode trial, which no judge could score otherwise.
        folder.append(record)
        return record
    if trial.predicted is not None:
        return grader.write(record, await grader.scorer.score_steps(task, trial.predicted))
    if trial.traced:
        return await grader.grade(task, record)
    work = Work(record.answer, folder.path / record.dir / WORKSPACE, record.deliverables, steps=None)
    return grader.write(record, await grader.scorer.score(task, work))
