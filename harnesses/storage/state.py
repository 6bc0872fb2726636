"""Copies of a task's state: the one that a trial starts in, and those that its rounds are scored by."""

import os
from contextlib import suppress
from pathlib import Path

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
