"""Stops a run when a harness or a task is edited under it, before a trial of the new version gets a score."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from evaluation.records.trial import TrialKey
from harnesses.execution.additions import is_addition
from harnesses.loading.named_paths import content_digest, stamp
from harnesses.loading.used_files import WRITTEN
from harnesses.storage.run_folder import RunFolder
from harnesses.study.plan import Plan
from tasks.errors import InputError
from tasks.load import task_hash
from tasks.task import Task

_REST = 20
"""Looking through large folders, and writing `run.json`, each take at most one part in this many of the run's time."""


class EditWatch:
    def __init__(self, plan: Plan, folder: RunFolder) -> None:
        self._plan = plan
        self._folder = folder
        self._entries = dict(folder.manifest.harnesses)
        self._stamps = {
            (label, option): stamp(paths)
            for label, arm in plan.arms.items()
            for option, paths in arm.named_paths.items()
        }
        self._running: dict[TrialKey, asyncio.Event] = {}
        self._next: dict[object, float] = {}

    @contextmanager
    def running(self, key: TrialKey) -> Iterator[dict[str, str]]:
        """Yields a table that is to be filled with the files that the trial used."""
        self._running[key], used = asyncio.Event(), dict[str, str]()
        try:
            yield used
        finally:
            known = self._entries[key.harness].used_files
            written = {name: digest for name, digest in used.items() if digest == WRITTEN}
            if (files := used | known | written) != known:
                self._entries[key.harness] = self._entries[key.harness].model_copy(update={"used_files": files})
            self._running.pop(key).set()

    async def check(self, key: TrialKey, used: Mapping[str, str]) -> None:
        """For a trial that has ended. Raises InputError."""
        label, task = key.harness, self._plan.tasks[key.task]
        if self._edited(label, used):
            # Another trial of the harness may have written the file, and says so only when it ends.
            for ended in [ended for other, ended in self._running.items() if other.harness == label]:
                await ended.wait()
            if name := self._edited(label, used):
                _stop(f"{name}, which {label} reads,", "give the harness a new label with as=NAME")
        for named in [named for named in self._stamps if named[0] == label]:
            with self._paced(named) as due:
                if due:
                    self._check_named(*named)
        if _has_files(task) and await asyncio.to_thread(_hash, task) != self._plan.manifest.tasks[task.id].hash:
            _stop(f"A file of task {task.id}", "give the task a new id")
        with self._paced("saving") as due:
            if due:
                self._save()

    def close(self) -> None:
        for named in self._stamps:
            with suppress(InputError):  # The next command refuses it.
                self._check_named(*named)
        self._save()

    def _edited(self, label: str, used: Mapping[str, str]) -> str | None:
        known = self._entries[label].used_files
        return next((name for name, digest in used.items() if known[name] not in (digest, WRITTEN)), None)

    def _check_named(self, label: str, option: str) -> None:
        """An unconfined harness may write to a folder that it is given. What it reads there is among its used files."""
        entry, arm = self._entries[label], self._plan.arms[label]
        paths = arm.named_paths[option]
        if option in entry.writes_to or (now := stamp(paths)) == self._stamps[label, option]:
            return
        self._stamps[label, option] = now
        if content_digest(paths) == entry.inputs[option]:
            return
        written = {Path(name).name for name, digest in entry.used_files.items() if digest == WRITTEN}
        is_only_read = all(path.is_file() and path.name not in written for path in paths)
        if is_addition(option) or arm.harness.is_confined or is_only_read:
            _stop(f"What {option}= of {label} names", "give the harness a new label with as=NAME")
        self._entries[label] = entry.model_copy(update={"writes_to": tuple(sorted({*entry.writes_to, option}))})

    def _save(self) -> None:
        if self._entries != self._folder.manifest.harnesses:
            with suppress(OSError):  # A full disk stops the run when the trial is written.
                self._folder.amend(harnesses=dict(self._entries))

    @contextmanager
    def _paced(self, chore: object) -> Iterator[bool]:
        began = time.monotonic()
        yield began >= self._next.get(chore, 0)
        if (took := time.monotonic() - began) > 0.02:
            self._next[chore] = began + _REST * took


def _has_files(task: Task) -> bool:
    return bool(
        task.files or task.corpus or task.environment or any(leaf.check and leaf.check.python for leaf in task.leaves())
    )


def _hash(task: Task) -> str | None:
    with suppress(OSError):
        return task_hash(task)
    return None


def _stop(what: str, way_out: str) -> NoReturn:
    raise InputError(
        f"{what} was edited while the run was going. Finished trials are kept: undo the edit and resume, or {way_out}."
    )
