"""The work of `compare`: start the models and the machines, and run the grid on them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from evaluation.records.folder import MANIFEST, iter_lines, read_trials
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey
from harnesses.gateway.model import served
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.grid import run_grid
from harnesses.runner.interruption import Interruption
from harnesses.runner.run import Finished, OpenRun, Report, Watcher, run_work
from harnesses.storage.bundle import copy_shared_results
from harnesses.storage.run_folder import sources_dir
from harnesses.storage.sources import keep_sources
from harnesses.study.config import StudyConfig
from harnesses.study.estimate import estimate
from harnesses.study.forks import remember_setups
from harnesses.study.models import RunModels
from harnesses.study.plan import Plan
from harnesses.study.planning import make_plan
from harnesses.study.resume import ExistingRun
from harnesses.workers.machines import Machines, ThisMachine
from harnesses.workers.ray import check_cluster, cluster
from tasks.errors import InputError
from tasks.task import Task


def run_comparison(
    config: StudyConfig,
    watcher: Watcher,
    interruption: Interruption,
    machine: ThisMachine | None = None,
    exactly: frozenset[TrialKey] | None = None,
) -> Finished:
    """`exactly` limits the run to these trials, and spares none of them."""
    if config.debug and config.out and (config.out / MANIFEST).exists():
        # A debugged trial has no time limit and may get a person's help, so it is never added to an existing run.
        config = config.model_copy(update={"out": None})

    def plan() -> ComparisonRun:
        planned = replace(interruption.run(make_plan(config)), exactly=exactly)
        if config.out and planned.recordings and planned.recordings.folder.resolve() == config.out.resolve():
            raise InputError(f"--out {config.out} is the run that --replay follows: choose another folder.")
        if config.ray:
            check_cluster(config.ray, planned)
        return ComparisonRun(planned, machine or ThisMachine())

    return run_work(plan, config.out, watcher, interruption, dry_run=config.dry_run, max_cost=config.max_run_cost)


@dataclass(frozen=True)
class ComparisonRun:
    plan: Plan
    machine: ThisMachine
    batches: Iterable[Sequence[TrialKey]] | None = None
    """Trials that are chosen as the run goes. Each batch is asked for when the one before it has ended."""

    @property
    def suite(self) -> Sequence[Task]:
        return self.plan.suite

    def keys(self) -> set[TrialKey]:
        return set(self.plan.keys())

    def manifest(self, existing: ExistingRun, folder: Path) -> Manifest:
        manifest = existing.extended(self.plan.manifest, folder)
        if existing.manifest and existing.manifest.analysis.stop_early:
            from harnesses.runner.stop_rule import why_not_extend

            if reason := why_not_extend(existing.manifest, manifest, iter_lines(folder)):
                raise InputError(reason)
        return manifest

    def estimate(self, manifest: Manifest, existing: ExistingRun, folder: Path) -> list[str]:
        """What the trials that are left will take, in sentences."""
        left, records = self.plan.keys_without(existing.scored), read_trials(folder)
        if manifest.analysis.stop_early:
            from harnesses.runner.stop_rule import StopRule

            rule = StopRule(manifest, records)
            left = [key for key in rule.order(left) if rule.decide(key) != "spare"]
        return estimate(manifest, self.plan.models.compared, left, records, self.plan.concurrency)

    def check_keys(self) -> None:
        for model in self.plan.called_models:
            model.check()

    def do(self, run: OpenRun, watching: Callable[[], AbstractContextManager[Report]]) -> int:
        with closing(self.machine), ExitStack() as servers:
            for label, arm in self.plan.arms.items():
                keep_sources(run.folder.path / sources_dir(label), arm.copy.root, arm.copy.files)
            if self.batches is None and not self.plan.config.replay_only:
                remember_setups(self.plan, run.folder.path)
            left = len(self.keys() - run.existing.scored)
            if not left or run.cost.left <= 0:
                return 0
            if self.plan.recordings:
                copy_shared_results(self.plan.recordings.folder, run.folder.path)
            machines, models = self._machines(servers), self._serve(run, servers, left)
            self._record_weights(run, models)
            run.folder.amend(concurrency=self.plan.concurrency_on(models))
            with watching() as report:
                return run.interruption.run(run_grid(self.plan, run, models, machines, report, self.batches))

    def _machines(self, servers: ExitStack) -> Machines:
        if self.plan.config.debug:
            from harnesses.workers.foreground import Foreground

            return Foreground()
        return servers.enter_context(cluster(self.plan.config.ray, self.plan)) if self.plan.config.ray else self.machine

    def _serve(self, run: OpenRun, servers: ExitStack, trials: int) -> RunModels:
        """A model that is also the judge is loaded once."""
        running: dict[ModelSettings, ModelSettings] = {}
        calls = min(self.plan.most_at_once, trials)
        for model in self.plan.called_models:
            running[model] = running.get(model) or servers.enter_context(served(replace(model, calls_at_once=calls)))
        self._record_windows(run, running)
        return self.plan.models.each(lambda model: running.get(model, model))

    def _record_windows(self, run: OpenRun, running: dict[ModelSettings, ModelSettings]) -> None:
        """Harnesses and the judge fit their requests to the window, so a replay must tell them the same one."""
        recordings = self.plan.recordings
        known = (recordings.manifest.trained_windows if recordings else {}) | run.folder.manifest.trained_windows
        for asked, loaded in running.items():
            if loaded.context_window and loaded.context_window != asked.context_window:
                known[asked.entry().name] = loaded.context_window
        run.folder.amend(trained_windows=known)

    def _record_weights(self, run: OpenRun, models: RunModels) -> None:
        """Refuses a local model whose weights are not those that the run's trials, or its recording, were made with."""
        recordings = self.plan.recordings
        known = (recordings.manifest.weights if recordings else {}) | run.folder.manifest.weights
        for model in models.compared:
            if model.weights and known.setdefault(model.label, model.weights) != model.weights:
                raise InputError(
                    f"{model.label} has other weights than the trials in --out or --replay were made with. "
                    "Restore them, give it a new label with as=NAME, or begin a new run."
                )
        run.folder.amend(weights={label: known[label] for label in run.folder.manifest.models if label in known})
