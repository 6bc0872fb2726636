"""Shows a run on two consoles: its plan on one, and its progress and errors on the other."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console

from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey
from harnesses.progress.bar import RunProgress
from harnesses.progress.plan import missing_layout, print_plan
from harnesses.progress.sources import print_sources
from harnesses.runner.comparison import ComparisonRun
from harnesses.runner.rescore import Rescoring
from harnesses.runner.run import Report, RunWork, resume_advice
from harnesses.study.resume import ExistingRun


@dataclass
class ConsoleWatcher:
    console: Console
    log: Console
    serve: Callable[[Path], str] | None = None
    """Starts to serve a run folder's report, and gives the address."""
    _debugging: bool = False

    def planned(self, work: RunWork, manifest: Manifest, existing: ExistingRun, folder: Path, *, dry_run: bool) -> None:
        if isinstance(work, Rescoring):
            print_sources(work, self.console)
            for warning in missing_layout(manifest.scoring, work.judge):
                self.console.print(warning, style="yellow")
        elif isinstance(work, ComparisonRun):
            self._debugging = work.plan.config.debug
            print_plan(work.plan, manifest.scoring, len(work.keys() & existing.scored), self.console)
            if dry_run:
                self.console.print("", *work.estimate(manifest, existing, folder), sep="\n", soft_wrap=True)
            else:
                self.console.print(f"\nWriting {folder}. If it is stopped, {resume_advice(folder)}\n", soft_wrap=True)

    @contextmanager
    def watching(self, keys: set[TrialKey], existing: ExistingRun, folder: Path) -> Iterator[Report]:
        if self.serve:
            self.console.print(f"Watch it at {self.serve(folder)}\n", soft_wrap=True)
        done = len(keys & existing.scored)
        progress = RunProgress(len(keys), done, existing.cost_usd, folder, self.log, not self._debugging)
        with progress.shown():
            yield progress.add

    def stopped(self, folder: Path) -> None:
        self.log.print(f"Stopped. Finished trials are kept: to go on, {resume_advice(folder)}", soft_wrap=True)
