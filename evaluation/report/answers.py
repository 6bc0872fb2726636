"""What the tasks expect. It stands in one element of `report.html` and nowhere else, so that it can be taken out."""

import re
from collections.abc import Sequence

from evaluation.records.manifest import Manifest
from evaluation.words import listed
from tasks.errors import InputError, note
from tasks.load import task_hash
from tasks.task import Task

_ELEMENT = re.compile(rb'(?<=<script id="answers" type="application/json">)[^<]*')


def answer_keys(tasks: Sequence[Task], manifest: Manifest) -> dict[str, object]:
    """The expected answers by task id, less those of tasks that have changed since the run."""
    ran = [task for task in tasks if task.id in manifest.tasks]
    keys = {task.id: _key(task) for task in ran if _is_unchanged(task, manifest.tasks[task.id].hash)}
    if changed := [task.id for task in ran if task.id not in keys]:
        note(f"The report shows no expected answer for tasks that have changed since the run: {listed(changed)}.")
    return keys


def without_answers(page: bytes) -> bytes:
    return _ELEMENT.sub(b"{}", page, count=1)


def _is_unchanged(task: Task, recorded: str) -> bool:
    try:
        return task_hash(task) == recorded
    except (OSError, InputError):
        return False


def _key(task: Task) -> object:
    return {
        "answer": task.answer,
        "references": task.references,
        "chain": [(step.tool, step.arguments) for step in task.chain if step.tool],
    }
