"""Shows a run as it goes: a bar on a terminal, and a line now and then in a log."""

import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from rich import progress
from rich.console import Console

from evaluation.records import counts
from evaluation.records.events import NoteEvent, read_events
from evaluation.records.trial import TrialRecord

LOG_SECONDS = 15
MOST_ERRORS = 3
"""How many different errors are printed for each harness. All are in `trials.jsonl`."""


class RunProgress:
    def __init__(self, total: int, done: int, cost: float, folder: Path, console: Console, bar: bool) -> None:
        self.total, self.done, self.unscored = total, done, 0
        self._cost, self._priced, self._unpriced = cost, cost > 0, False
        self._folder = folder
        self._console = console
        self._errors: dict[tuple[str, str], set[str]] = {}
        self._logged = time.monotonic()
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=24),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeElapsedColumn(),
            progress.TextColumn("and"),
            progress.TimeRemainingColumn(),
            progress.TextColumn("to go"),
            console=console,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=900,
            disable=not (console.is_terminal and bar),
        )
        self._task = self._bar.add_task(self._state(), total=total, completed=done)

    def shown(self) -> AbstractContextManager[object]:
        # Rich 14 prints an empty line in a log when even a disabled bar stops.
        return self._bar if self._console.is_terminal else nullcontext()

    def add(self, record: TrialRecord) -> None:
        self.done += 1
        self.unscored += record.score is None
        usages = (record.judge_usage, record.review_usage, record.user_usage)
        costs = [record.cost_usd, *(usage.cost_usd for usage in usages if usage)]
        self._cost += counts.dollars(record)
        self._priced |= any(cost is not None for cost in costs)
        self._unpriced |= None in costs
        if record.status in ("harness_error", "infra_error"):
            self._show_error(record)
        self._bar.update(self._task, completed=self.done, description=self._state())
        if not self._console.is_terminal and time.monotonic() - self._logged > LOG_SECONDS:
            self._logged = time.monotonic()
            self._console.print(self._state())

    def _state(self) -> str:
        state = f"{self.done:,}/{self.total:,} trials" + (f", {self.unscored:,} unscored" if self.unscored else "")
        if not self._priced:
            return f"{state}, cost unknown" if self._unpriced else state
        return f"{state}, {'at least ' if self._unpriced else ''}${self._cost:,.2f}"

    def _show_error(self, record: TrialRecord) -> None:
        seen, error = self._errors.setdefault((record.harness, record.status), set()), record.error or ""
        if error in seen or len(seen) >= MOST_ERRORS:
            return
        seen.add(error)
        self._console.print(
            f"{record.status}: {record.harness} on task {record.task}: {error}", style="red", soft_wrap=True
        )
        # An overflow or a refusal is no mistake in the code, and its line says all that there is to say.
        if len(seen) == 1 and record.cause in ("never_started", "crashed"):
            for event in read_events(self._folder / record.dir):
                if isinstance(event, NoteEvent) and event.topic == "traceback":
                    self._console.print(event.text, style="dim", soft_wrap=True)
