"""When a run goes on under a newer scorer, its old trials are scored again, so that all are scored alike."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path

from evaluation.records.events import EVENTS
from evaluation.records.folder import ROUND_STATES, ROUNDS, STATE, WORKSPACE, trial_folder
from evaluation.records.trial import TrialRecord
from evaluation.words import counted, listed
from harnesses.runner.grading import Grader
from harnesses.storage.run_folder import RunFolder
from tasks.errors import note
from tasks.load import task_hash
from tasks.task import Task


async def score_again(outdated: Iterable[TrialRecord], suite: Sequence[Task], folder: RunFolder) -> list[TrialRecord]:
    """From their answers and files. A judge's verdicts stay, so no model is called. Returns the new records."""
    manifest, grader = folder.manifest, Grader(folder, folder.manifest.scoring, None)
    entries = ((task, manifest.tasks[task.id]) for task in suite if task.id in manifest.tasks)
    tasks = await asyncio.to_thread(lambda: {task.id: task for task, entry in entries if task_hash(task) == entry.hash})
    again, left, changed = [], [], 0
    for old in outdated:
        if old.task in tasks and _is_whole(old, tasks[old.task], trial_folder(folder.path, old.dir)):
            traced = manifest.harnesses[old.harness].controlled or bool(old.grade and old.grade.calls)
            again.append(await grader.grade(tasks[old.task], old, controlled=traced))
            changed += again[-1].score != old.score
        else:
            left.append(old.task)
    if again:
        note(f"A newer scorer has scored {counted(len(again), 'trial')} again, and {changed:,} changed.")
    if left:
        note(
            f"The older scorer's scores stand for {counted(len(left), 'trial')}, whose task or files are not at hand "
            f"({listed(dict.fromkeys(left))})."
        )
    return again


def _is_whole(record: TrialRecord, task: Task, folder: Path) -> bool:
    return not lost_work(record, task, folder) and (folder.is_dir() or not record.tool_calls)


def lost_work(record: TrialRecord, task: Task, folder: Path) -> Path | None:
    """A state, deliverable or trace that a trial's score rests on, and that is gone from its folder."""
    rounds = dict(enumerate(record.rounds[:-1], 1))
    if task.environment and (record.agent_status or record.status) != "infra_error":
        states = [folder / STATE, *(folder / ROUND_STATES / str(number) for number in rounds)]
        if lost := next(filter(task.environment.has_lost, states), None):
            return lost
    files = [folder / WORKSPACE / name for name in record.deliverables]
    files += [folder / ROUNDS / str(number) / name for number, each in rounds.items() for name in each.deliverables]
    files += [folder / EVENTS] if record.tool_calls and folder.is_dir() else []
    return next((file for file in files if not file.is_file()), None)
