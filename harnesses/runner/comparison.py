"""The work of `compare`: start the models and the machines, and run the grid on them."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from evaluation.records.folder import iter_lines, read_trials
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey
from harnesses.gateway.model import served
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.grid import RunningModels, RunResources, run_grid
from harnesses.runner.interruption import Interruption
from harnesses.runner.run import Finished, OpenRun, Report, Watcher, carry_out
from harnesses.study.config import DEFAULT_CONCURRENCY, StudyConfig
from harnesses.study.estimate import estimate
from harnesses.study.plan import Plan, check_costs, make_plan
from harnesses.study.resolve import resolve
from harnesses.study.resume import ExistingRun
from harnesses.workers.machines import ThisMachine
from harnesses.workers.ray import check_cluster, cluster
from tasks.errors import InputError
from tasks.task import Task


def run_comparison(
    config: StudyConfig, watcher: Watcher, interruption: Interruption, machine: ThisMachine | None = None
) -> Finished:
    def plan() -> Comparison:
        planned = interruption.run(make_plan(resolve(config)))
        check_costs(planned, config.max_run_cost)
        if config.ray:
            check_cluster(config.ray, planned)
        return Comparison(config, planned, machine or ThisMachine())

    return carry_out(plan, config.out, watcher, interruption, dry_run=config.dry_run, max_cost=config.max_run_cost)


@dataclass(frozen=True)
class Comparison:
    config: StudyConfig
    plan: Plan
    machine: ThisMachine

    @property
    def concurrency(self) -> int:
        local = self.plan.uses_models and all(model.concurrency for model in self.plan.study.models)
        return self.config.concurrency or (1 if local else DEFAULT_CONCURRENCY)

    @property
    def suite(self) -> Sequence[Task]:
        return self.plan.study.suite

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
        left, records = [key for key in self.plan.keys() if key not in existing.scored], read_trials(folder)  # noqa: SIM118
        if manifest.analysis.stop_early:
            from harnesses.runner.stop_rule import StopRule

            rule = StopRule(manifest, records)
            left = [key for key in rule.order(left) if rule.decide(key) != "spare"]
        return estimate(manifest, self.plan.study.models, left, records, self.concurrency)

    def check_keys(self) -> None:
        for model in self.plan.called_models:
            model.check()

    def do(self, run: OpenRun, watching: Callable[[], AbstractContextManager[Report]]) -> int:
        with closing(self.machine), ExitStack() as servers:
            if self.keys() <= run.existing.scored or run.cost.left <= 0:
                return 0
            run.folder.amend(concurrency=self.concurrency)
            machines = servers.enter_context(cluster(self.config.ray, self.plan)) if self.config.ray else self.machine
            models = self._serve(servers)
            with watching() as report:
                return run.interruption.run(
                    run_grid(self.plan, run, models, RunResources(self.concurrency, machines), report)
                )

    def _serve(self, servers: ExitStack) -> RunningModels:
        """A model that is also the judge is loaded once."""
        running: dict[ModelSettings, ModelSettings] = {}
        for model in self.plan.called_models:
            running[model] = running.get(model) or servers.enter_context(served(model))
        study = self.plan.study
        models = [running.get(model, model) for model in study.models]
        return RunningModels(models, study.judge and running[study.judge], study.reviewer and running[study.reviewer])
