"""Copies of a task's state: the one that a trial starts in, and those that its rounds are scored by."""

import filecmp
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evaluation.records.folder import ROUND_STATES, STATE
from harnesses.storage.workspace import clone
from mcp_tools.core.paths import is_inside


def copy_state(state: Path | None, copy: Path, *, sealed: bool = False) -> None:
    """Its folders and plain files, made writable. Servers may be at work in it meanwhile.

    A `sealed` copy follows no link that leads out of the state.
    """
    copy.mkdir(parents=True)
    if not state:
        return
    for entry in sorted(state.rglob("*")):
        target = copy / entry.relative_to(state)
        if entry.is_dir():
            target.mkdir()
        elif entry.is_file() and (not sealed or is_inside(entry, state)):
            with suppress(FileNotFoundError):  # A lock or a journal comes and goes.
                clone(entry, target)
                if os.access(entry, os.X_OK):
                    target.chmod(0o755)


def unchanged_state(trial: Path, seed: Path) -> Iterator[tuple[Path, Path]]:
    """Each copy that is still as it was made, in a trial's sealed state or a round's, with its original."""
    for state in filter(Path.is_dir, (trial / STATE, *trial.glob(f"{ROUND_STATES}/*"))):
        usual_mode = state.stat().st_mode & 0o666
        for copy in filter(Path.is_file, list(state.rglob("*"))):
            source = seed / copy.relative_to(state)
            # Opening an SQLite file that has a log beside it writes to the file.
            has_log = any(Path(f"{copy}-{log}").exists() for log in ("wal", "journal"))
            status = copy.stat()
            is_plain = status.st_mode & 0o777 in (usual_mode, 0o444) and status.st_nlink == 1 and not has_log
            if is_plain and source.is_file() and filecmp.cmp(source, copy, shallow=False):
                yield copy, source
