"""`report`: rebuild a run's summary and report."""

import json
import threading
from argparse import Namespace
from collections.abc import Sized
from contextlib import ExitStack, suppress
from pathlib import Path

from rich.console import Console

from evaluation.records.conditions import Reporting
from evaluation.records.folder import TRIALS, read_manifest, read_trials
from evaluation.records.manifest import Manifest
from evaluation.report import REPORT, SUMMARY, write_report
from evaluation.report.terminal import print_summary
from harnesses.study.values import checked_flags
from tasks.errors import InputError
from tasks.task import Task


def run(arguments: Namespace) -> int:
    if arguments.out and len(arguments.folders) == 1:
        raise InputError("--out is for joining several run folders. The report of one is written in it.")
    arguments.folder = _joined(arguments) if len(arguments.folders) > 1 else arguments.folders[0]
    return _write(arguments) if arguments.watch is None else _watch(arguments)


def _joined(arguments: Namespace) -> Path:
    from harnesses.storage.run_folder import new_folder
    from harnesses.study.joining import join_runs

    joined, out = join_runs(arguments.folders), arguments.out or new_folder()
    checked_flags(Reporting, arguments).over(joined.manifest.analysis).check_baseline(joined.manifest.harnesses)
    try:
        joined.write(out)
    except OSError as error:
        raise InputError(f"Cannot join the runs in {out}: {error}.") from None
    return out


def _watch(arguments: Namespace) -> int:
    from harnesses.progress.live_server import listening
    from harnesses.storage.run_folder import is_being_written

    if arguments.tasks:
        raise InputError("--watch serves no expected answers, since a harness could fetch them: leave out --tasks.")
    read_manifest(arguments.folder)
    with listening(arguments.watch) as serve, suppress(KeyboardInterrupt):
        if not is_being_written(arguments.folder):
            _write(arguments)
        elif checked_flags(Reporting, arguments).model_fields_set:
            raise InputError("A run that goes on is shown with its own --baseline and --count-similarity.")
        print(f"Watch it at {serve(arguments.folder)} (Ctrl-C ends this, and not the run)", flush=True)
        threading.Event().wait()
    return 0


def _write(arguments: Namespace) -> int:
    manifest = read_manifest(arguments.folder)
    _check_rebuildable(arguments.folder, trials := read_trials(arguments.folder))
    analysis = checked_flags(Reporting, arguments).over(manifest.analysis)
    try:
        with ExitStack() as held:
            tasks = [] if arguments.tasks is None else _tasks(arguments.tasks, arguments.folder, manifest, held)
            summary = write_report(
                arguments.folder, analysis, tasks, all_previews=arguments.all_previews, trials=trials
            )
    except OSError as error:
        raise InputError(f"Cannot write the report in {arguments.folder}: {error.strerror}.") from None
    print_summary(summary, Console())
    print(f"\nReport: {arguments.folder / REPORT}")
    return summary.exit_status


def _check_rebuildable(folder: Path, trials: Sized) -> None:
    """A folder that was copied in part may hold its only results in the files that would be replaced."""
    try:
        reported = sum(cell["trials"] for cell in json.loads((folder / SUMMARY).read_bytes())["cells"])
    except (OSError, ValueError, LookupError, TypeError):
        reported = 0
    left = len(trials)
    if left < reported or ((folder / REPORT).exists() and not (folder / TRIALS).exists()):
        raise InputError(
            f"{folder / TRIALS} is missing, or lacks trials that were reported, whose results would be lost. "
            f"Restore it, or move {SUMMARY} and {REPORT} away first."
        )


def _tasks(source: str, folder: Path, manifest: Manifest, held: ExitStack) -> list[Task]:
    """The run folder stays locked in `held`, so that no trial starts while their answers are written."""
    from harnesses.storage.run_folder import locked
    from tasks.load import load_tasks

    tasks = load_tasks(source)
    if not any(task.id in manifest.tasks for task in tasks):
        raise InputError(f"--tasks {source} has none of the run's tasks.")
    refusal = f"{folder} is still running, and its harnesses could read the answers: wait, or leave out --tasks."
    held.enter_context(locked(folder, refusal))
    return tasks
