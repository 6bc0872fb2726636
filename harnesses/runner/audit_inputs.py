"""What `audit` reads: a finished run with its tasks, and the user's labels."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evaluation.importers.csv_rows import clean, read_rows
from evaluation.records.events import read_events
from evaluation.records.folder import WORKSPACE, read_manifest, read_trials, trial_folder
from evaluation.records.manifest import Manifest
from evaluation.records.talk import talk_of
from evaluation.records.trial import TrialRecord
from evaluation.scoring.audit.sample import LeafKey, Submission
from evaluation.scoring.work import Work
from evaluation.summary.typesetting import as_text
from evaluation.words import listed
from mcp_tools.core.paths import is_file_inside
from mcp_tools.core.writing import drafting
from tasks.errors import InputError
from tasks.load import task_hash
from tasks.task import Task

_PASSES = ("1", "1.0", "pass", "yes", "true")
_FAILS = ("0", "0.0", "fail", "no", "false")


@dataclass(frozen=True)
class FinishedRun:
    folder: Path
    manifest: Manifest
    trials: Sequence[TrialRecord]
    submissions: Sequence[Submission]
    """The trials of tasks with checkpoints in which the agent got to its end, scored or not."""

    @classmethod
    def read(cls, folder: Path, suite: Sequence[Task]) -> "FinishedRun":
        manifest, trials = read_manifest(folder), read_trials(folder)
        ended = [trial for trial in trials if trial.kind == "checkpoints" and (trial.grade or trial.agent_status)]
        if not ended or manifest.mode == "step":
            raise InputError(
                f"{folder} has no finished trial of a task with checkpoints, so a judge has none to score."
            )
        tasks = {task.id: task for task in suite}
        for name in dict.fromkeys(trial.task for trial in ended):
            if name not in tasks or name not in manifest.tasks or task_hash(tasks[name]) != manifest.tasks[name].hash:
                fault = "is not the one that" if name in tasks else "is missing from --tasks, and"
                raise InputError(f"Task {name} {fault} {folder} ran: pass the --tasks that it was run with.")
        submissions = [Submission(t, tasks[t.task], _work(folder, t, tasks[t.task])) for t in ended]
        return cls(folder, manifest, trials, submissions)


def _work(folder: Path, trial: TrialRecord, task: Task) -> Work:
    workspace = trial_folder(folder, trial.dir) / WORKSPACE
    for file in (workspace / name for name in trial.deliverables):
        if not is_file_inside(file, folder):
            raise InputError(
                f"{file} is missing from the run folder, and the judge must see it: copy the whole folder."
            )
    talk = talk_of(read_events(workspace.parent)) if task.conversation else ()
    return Work(trial.answer, workspace, trial.deliverables, steps=None, talk=talk)


def write_labels(path: Path, run: FinishedRun, sampled: Sequence[Submission], most_leaves: int | None) -> int:
    """Write a row with an empty label for each leaf, and return their number. No row tells what the judge said."""
    rows: list[Sequence[object]] = [
        [
            *each.record.key,
            leaf.id,
            leaf.requirements,
            "",
            each.work.answer,
            str(run.folder / each.record.dir / WORKSPACE),
        ]
        for each in sorted(sampled, key=lambda each: each.task.id)
        for leaf in each.task.leaves()
        if leaf in each.leaves(most_leaves)
    ]
    header = ["task", "harness", "model", "repeat", "checkpoint", "requirement", "label", "answer", "files"]
    try:
        # Without the byte order mark, Excel takes the file for the system's code page.
        with drafting(path) as draft, draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
            csv.writer(file).writerows(map(as_text, row) for row in [header, *rows])
    except OSError as error:
        if path.is_file() and isinstance(error, FileExistsError):
            raise InputError(f"{path} exists, and may hold labels: choose another name for --write-labels.") from None
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return len(rows)


def read_labels(path: Path, run: FinishedRun) -> dict[LeafKey, bool]:
    """Whether each labelled leaf passes. A row may leave out the harness, model or repeat if that names one trial."""
    if not path.exists():
        raise InputError(f"There is no file {path}. --write-labels {path} writes one for you to fill in.")
    leaves: defaultdict[tuple[str, str], list[LeafKey]] = defaultdict(list)
    for each in run.submissions:
        for leaf in each.task.leaves():
            leaves[clean(each.task.id), clean(leaf.id)].append((each.record.key, leaf.id))
    labels: dict[LeafKey, bool] = {}
    rows: dict[LeafKey, int] = {}
    for number, row in read_rows(path, ("task", "checkpoint", "label"), ("harness", "model", "repeat")):
        if not (label := row.pop("label").lower()):
            continue
        place = f"{path}, row {number}"
        if label not in _PASSES + _FAILS:
            raise InputError(f"{place}: the label {label!r} is neither pass nor fail. Write 1, 0, pass or fail.")
        given = {column: row[column] for column in ("harness", "model", "repeat") if row.get(column)}
        found = [
            key
            for key in leaves[row["task"], row["checkpoint"]]
            if all(clean(str(getattr(key[0], column))) == value for column, value in given.items())
        ]
        if len(found) != 1:
            named = listed(f"{column} {value!r}" for column, value in row.items() if value)
            if found:
                raise InputError(f"{place}: {len(found)} trials have {named}. Give its harness, model and repeat.")
            raise InputError(f"{place}: the run has no leaf with {named}. Correct the row, or empty its label.")
        if (first := rows.setdefault(found[0], number)) != number:
            raise InputError(f"{place}: the same leaf as row {first}. Keep one, and keep ids as text in a spreadsheet.")
        labels[found[0]] = label in _PASSES
    if not labels:
        raise InputError(f"{path} has no labels yet: write pass or fail in its label column.")
    return labels
