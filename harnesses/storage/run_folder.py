"""The one writer of a run folder."""

import fcntl
import os
import re
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from evaluation.records.folder import MANIFEST, TRIALS, UNSCORED
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from harnesses.storage import workspace
from harnesses.storage.bundle import is_unzipped_bundle
from harnesses.storage.state import unchanged_state
from mcp_tools.core.hashes import file_hash, hash_of
from mcp_tools.core.writing import DRAFTS, write_whole
from tasks.errors import InputError
from tasks.task import TaskFile

LOCK = ".lock"
SPENT = "spent.txt"
GIVEN_TASKS = "given-tasks"
INPUTS = "cache/inputs"


class RunFolder:
    manifest: Manifest

    def __init__(self, path: Path) -> None:
        self.path = path
        self.scored: set[TrialKey] = set()
        """The trials that have been given a score since the folder was opened."""
        self._spent = path / SPENT
        self._stored: dict[Path, Path] = {}
        self._storing = threading.Lock()

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator["RunFolder"]:
        """Open or make the folder, and keep other processes out of it."""
        check_usable(path)
        with locked(path):
            yield cls(path)

    def begin(self, manifest: Manifest) -> None:
        """Write the settings, and make the trials file ready to be added to."""
        self.manifest = manifest
        self.amend()
        with (self.path / TRIALS).open("a+b") as trials:
            trials.seek(0)
            tail = b""
            for tail in trials:  # noqa: B007
                pass
            if tail.endswith(b"\n") or not tail:
                return
            try:
                TrialRecord.model_validate_json(tail)
                trials.write(b"\n")
            except ValidationError:
                trials.truncate(trials.tell() - len(tail))

    def amend(self, **found: object) -> None:
        """Write the settings again, with fields that the run has found out as it went."""
        self.manifest = self.manifest.model_copy(update=found).without_passwords()
        write_whole(self.path / MANIFEST, self.manifest.model_dump_json(indent=2).encode() + b"\n")

    def append(self, record: TrialRecord) -> None:
        line = record.model_dump_json().encode() + b"\n"
        # Unbuffered, or closing the file would write the rest of a line that has just been taken back.
        with (self.path / TRIALS).open("ab", buffering=0) as trials:
            size = trials.tell()
            try:
                while line:
                    line = line[trials.write(line) :]
            except OSError:
                # On a full disk, a later line must not be joined to half of this one.
                trials.truncate(size)
                raise
        if record.score is not None:
            self.scored.add(record.key)
        else:
            self.scored.discard(record.key)
        if record.kind != "answer":
            self._held(record).unlink(missing_ok=True)

    def hold(self, record: TrialRecord) -> None:
        """Keep the record of a trial that is about to be scored, until `append` replaces it."""
        (self.path / UNSCORED).mkdir(parents=True, exist_ok=True)
        write_whole(self._held(record), record.model_dump_json().encode())

    def _held(self, record: TrialRecord) -> Path:
        return self.path / UNSCORED / f"{hash_of(trial_dir(record.key))[:32]}.json"

    def spent(self) -> float | None:
        """The dollars that the run's model calls have cost so far, if that was noted."""
        with suppress(OSError, ValueError):
            return float(self._spent.read_text())
        return None

    def note_spent(self, dollars: float) -> None:
        # Overwritten in place at a fixed width, so a kill cannot tear it. A full disk stops the run at the next trial.
        with suppress(OSError), os.fdopen(os.open(self._spent, os.O_WRONLY | os.O_CREAT, 0o666), "wb", 0) as file:
            file.write(b"%20.9f\n" % dollars)

    def keep(self, key: TrialKey, scratch: Path, files: Sequence[TaskFile]) -> str:
        """Move a trial's events and workspace in, over those of an earlier attempt. Returns its `dir`.

        Copies of `files` become links to one read-only file. No harness can reach them any more.
        """
        inputs = workspace.unchanged_inputs(scratch, files)
        for path in inputs:
            (scratch / path).unlink()
        relative = trial_dir(key)
        target = self.path / relative
        shutil.rmtree(target, ignore_errors=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(scratch, target)
        for path, file in inputs.items():
            try:
                (target / path).hardlink_to(self._store(file.source))
            except OSError:
                # The file system has no links, or this file has as many as it can.
                workspace.clone(file.source, target / path)
        return relative

    def share_state(self, trial: str, seed: Path) -> None:
        """Make each file that a scored trial left as it was in `seed` a link to one read-only copy."""
        for copy, source in unchanged_state(self.path / trial, seed):
            with suppress(OSError):  # Where no link can be made, the copy stays.
                (link := self.path / trial / ".link").unlink(missing_ok=True)
                link.hardlink_to(self._store(source))
                link.replace(copy)

    def _store(self, source: Path) -> Path:
        with self._storing:
            if source not in self._stored:
                stored = self.path / INPUTS / (digest := file_hash(source))
                # Somebody may have edited it through a kept workspace since the run was last open.
                if not stored.exists() or file_hash(stored) != digest:
                    stored.unlink(missing_ok=True)
                    workspace.clone(source, stored)
                    stored.chmod(0o444)
                self._stored[source] = stored
            return self._stored[source]


def locked(path: Path, refusal: str = "") -> AbstractContextManager[object]:
    """Makes the folder if need be. `refusal` is the error's message if another process has it."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        return FileLock(path / LOCK, timeout=0.2).acquire()  # `is_being_written` holds it for an instant.
    except Timeout:
        advice = f"Another process is writing {path}: wait for it, or choose another --out."
        raise InputError(refusal or advice) from None
    except OSError as error:
        raise InputError(f"Cannot write the run folder {path}: {error.strerror}.") from None


def is_being_written(path: Path) -> bool:
    """Leaves the folder as it is, so that it may be another user's."""
    with suppress(FileNotFoundError), (path / LOCK).open("rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def new_folder() -> Path:
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    names = (f"{stamp}-{number}" if number > 1 else stamp for number in count(1))
    return next(path for name in names if not (path := Path("runs", name)).exists())


def check_usable(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise InputError(f"--out {path} is a file, and must be a folder.")
    if is_unzipped_bundle(path):
        raise InputError(f"--out {path} is a bundle, which lacks its trials' traces: give it as --replay instead.")
    if not (path / MANIFEST).exists() and holds_files(path):
        raise InputError(f"{path} holds other files and no {MANIFEST}: choose a new or empty folder for --out.")


def holds_files(path: Path) -> bool:
    """Any but those that a command may leave before its run begins."""
    return any(item.name not in (LOCK, GIVEN_TASKS) and not item.match(DRAFTS) for item in path.glob("*"))


def sources_dir(harness: str) -> str:
    return f"sources/{_name(harness)}"


def trial_dir(key: TrialKey) -> str:
    return f"trials/{_name(key.harness)}/{_name(key.model)}/{_name(key.task)}-{key.repeat}"


def _name(label: str) -> str:
    """A folder name that no other label has, also where the file system ignores case."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", label.lower()).strip("-")[:60]
    return label if plain == label else f"{plain}.{hash_of(label)[:8]}".lstrip(".")
