"""`compare`, `score`, `why` and `improve` from Python. Their keywords are the names of the commands' flags."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from evaluation.records.folder import read_manifest, read_trials
from evaluation.report.traces import shown_patterns
from evaluation.summary.build import samples_by_cell, summarize
from evaluation.summary.losses import with_patterns
from harnesses.api.improving import SearchResults, improve
from harnesses.api.reasons import Reasons, why
from harnesses.api.results import Results
from harnesses.api.rows import Config, naming_rows, take_rows
from harnesses.runner.interruption import Interruption, in_background, in_foreground
from harnesses.study.config import ScoreConfig, StudyConfig
from harnesses.study.values import checked
from mcp_tools.core.terminal import plain_console
from tasks.errors import InputError, InputWarning

__all__ = [
    "InputError",
    "InputWarning",
    "Reasons",
    "Results",
    "SearchResults",
    "compare",
    "compare_async",
    "improve",
    "load",
    "score",
    "score_async",
    "why",
]


def compare(*, quiet: bool = False, **settings: Any) -> Results:
    """Run harnesses on the same tasks, models, tools and budget. A harness is a name, a function or a mapping.

    `tasks` may be a DataFrame or a list of dicts. The plan and the progress go to standard error, unless `quiet`.
    Raises InputError.
    """
    return in_foreground(_work(StudyConfig.read, settings, quiet))


async def compare_async(*, quiet: bool = False, **settings: Any) -> Results:
    """`compare`, which leaves the event loop free. Cancelling it stops the run, and finished trials are kept."""
    return await in_background(_work(StudyConfig.read, settings, quiet))


def score(*, quiet: bool = False, **settings: Any) -> Results:
    """Score a run again, or results from elsewhere. `--from` is `from_`. Raises InputError."""
    return in_foreground(_work(partial(checked, ScoreConfig), settings, quiet))


async def score_async(*, quiet: bool = False, **settings: Any) -> Results:
    """`score`, which leaves the event loop free."""
    return await in_background(_work(partial(checked, ScoreConfig), settings, quiet))


def load(folder: str | PathLike[str]) -> Results:
    """The results of a run folder as they are now, finished or not. Nothing is written. Raises InputError."""
    path = Path(folder).expanduser()
    manifest, trials = read_manifest(path), read_trials(path)
    grid, shown = samples_by_cell(trials, manifest, manifest.analysis), shown_patterns(path, manifest, trials)
    return Results(path, with_patterns(summarize(trials, manifest), grid, shown))


def _work(
    read: Callable[[dict[str, Any]], Config], settings: dict[str, Any], quiet: bool
) -> Callable[[Interruption], Results]:
    rows = take_rows(settings)
    given = read(settings)

    def work(interruption: Interruption) -> Results:
        # The runner is half of the time to import, and `load` and `why` do without it.
        from harnesses.progress.watcher import ConsoleWatcher
        from harnesses.runner.comparison import run_comparison
        from harnesses.runner.rescore import run_rescoring

        log = plain_console(stderr=True, quiet=quiet, force_jupyter=False)
        with naming_rows(given, rows) as config:
            if isinstance(config, StudyConfig):
                finished = run_comparison(config, ConsoleWatcher(log, log), interruption)
            else:
                finished = run_rescoring(config, ConsoleWatcher(log, log), interruption)
        return Results(finished.folder, finished.summary)

    return work
