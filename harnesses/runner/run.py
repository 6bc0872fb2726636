"""A run, from its plan to its report. `compare` and `score` differ only in the work that they hand to it."""

import gc
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager, aclosing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.report import remove_answers, write_report
from evaluation.summary.build import summarize
from evaluation.summary.schema import Summary
from harnesses.gateway.call import ModelUnusable
from harnesses.gateway.dialects.learnt import RunDialects
from harnesses.gateway.model import Model
from harnesses.gateway.rate_limits import RateLimits, RunCost
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.interruption import Interruption
from harnesses.runner.newer_scorer import score_again
from harnesses.storage.room import FolderFailed
from harnesses.storage.run_folder import RunFolder, check_usable, new_folder
from harnesses.study.resume import ExistingRun
from harnesses.workers.machines import WorkerFailed
from mcp_tools.core.errors import SettingsError
from tasks.errors import InputError
from tasks.task import Task

Report = Callable[[TrialRecord], None]


@dataclass(frozen=True)
class OpenRun:
    """A run folder that is locked and ready for more trials."""

    folder: RunFolder
    existing: ExistingRun
    cost: RunCost
    limits: RateLimits
    dialects: RunDialects
    interruption: Interruption

    def model(self, settings: ModelSettings) -> AbstractAsyncContextManager[Model]:
        """For calls from this process. The model's server must already be running."""
        return aclosing(Model(settings, self.limits.gate(settings), self.cost.spend, self.dialects.of(settings.label)))


class RunWork(Protocol):
    """Trials to add to a run folder."""

    @property
    def suite(self) -> Sequence[Task]:
        """All that `--tasks` names, the tasks that are not selected too."""

    def keys(self) -> set[TrialKey]: ...

    def manifest(self, existing: ExistingRun, folder: Path) -> Manifest:
        """The manifest of the old trials and these together. Raises InputError if they could not be compared."""

    def check_keys(self) -> None: ...

    def do(self, run: OpenRun, watching: Callable[[], AbstractContextManager[Report]]) -> int:
        """Returns how many of the trials turned out not to be needed. `watching` is entered once the models are up."""


class Watcher(Protocol):
    """Whoever shows the run to the user."""

    def planned(
        self, work: RunWork, manifest: Manifest, existing: ExistingRun, folder: Path, *, dry_run: bool
    ) -> None: ...

    def watching(self, keys: set[TrialKey], existing: ExistingRun, folder: Path) -> AbstractContextManager[Report]: ...

    def stopped(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Finished:
    folder: Path | None
    """None after a dry run."""
    summary: Summary
    unscored: int = 0
    """How many of the trials that this command asked for have no score."""
    cost: RunCost | None = None


def run_work(
    plan: Callable[[], RunWork],
    out: Path | None,
    watcher: Watcher,
    interruption: Interruption,
    *,
    dry_run: bool = False,
    max_cost: float | None = None,
) -> Finished:
    """Raises InputError, FolderFailed or KeyboardInterrupt. Finished trials are kept in every case."""
    with as_input_errors():
        work, out = plan(), out or new_folder()
        if dry_run or not out.exists():
            check_usable(out)
            manifest = _manifest(work, existing := ExistingRun.of(out), out)
            if dry_run:
                watcher.planned(work, manifest, existing, out, dry_run=True)
                return Finished(None, summarize([], manifest))
        work.check_keys()
        with RunFolder.locked(out) as folder, resumable(out, watcher, resume_advice(out)):
            unscored, cost = add_trials(work, folder, watcher, interruption, max_cost)
            suite = work.suite
            del work  # The report of a large run needs the memory.
            gc.collect()
            return Finished(out, write_report(out, tasks=suite), unscored, cost)


def resume_advice(folder: Path) -> str:
    return f"repeat the command with --out {folder}"


def _manifest(work: RunWork, existing: ExistingRun, folder: Path) -> Manifest:
    manifest = work.manifest(existing, folder)
    manifest.analysis.check_baseline(manifest.harnesses)
    return manifest


def add_trials(
    work: RunWork, folder: RunFolder, watcher: Watcher, interruption: Interruption, max_cost: float | None
) -> tuple[int, RunCost]:
    existing, keys = ExistingRun.of(folder.path), work.keys()
    manifest = _manifest(work, existing, folder.path)
    watcher.planned(work, manifest, existing, folder.path, dry_run=False)
    cost = RunCost(max_cost, folder.spent() or existing.cost_usd, folder.note_spent)
    remove_answers(folder.path)
    folder.begin(manifest)
    dialects = RunDialects(manifest.dialects, manifest.served_as, folder.amend)
    if existing.outdated:
        for record in interruption.run(score_again(existing.outdated.values(), work.suite, folder)):
            existing.add(record)
    run = OpenRun(folder, existing, cost, RateLimits(cost), dialects, interruption)
    spared = work.do(run, lambda: watcher.watching(keys, existing, folder.path))
    return len(keys - existing.scored - folder.scored) - spared, cost


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except (ModelUnusable, WorkerFailed, SettingsError) as error:
        raise InputError(str(error)) from None


@contextmanager
def resumable(folder: Path, watcher: Watcher, advice: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        watcher.stopped(folder)
        raise
    except OSError as error:
        # Moving a folder to another disk fails with a list of every file that could not be copied.
        failures = error.args[0] if isinstance(error, shutil.Error) else None
        cause = failures[0][-1] if isinstance(failures, list) else error
        raise FolderFailed(f"{cause}. Finished trials are kept: once that is mended, {advice}") from error
