"""A trial's workspace: filled with the task's files, then searched for deliverables."""

import filecmp
import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path

from tasks.task import TaskFile


def fill(workspace: Path, files: Iterable[TaskFile]) -> None:
    workspace.mkdir(parents=True)
    for file in files:
        target = workspace / file.path
        target.parent.mkdir(parents=True, exist_ok=True)
        # Not `copy2`: a data set is often read-only, and the harness may change its copy.
        shutil.copyfile(file.source, target)


def seal(workspace: Path) -> None:
    """Leave only folders and plain files, so that nothing which reads the workspace later is led out of it."""
    if workspace.is_symlink() or not workspace.is_dir():
        workspace.unlink(missing_ok=True)
        workspace.mkdir()
    _make_readable(workspace)
    root = workspace.resolve()
    for entry in list(_entries(workspace)):
        if entry.is_symlink():
            target = Path(os.path.realpath(entry))
            entry.unlink()
            if target.is_relative_to(root) and target.is_file():
                _make_readable(target)
                shutil.copyfile(target, entry)
        elif not entry.is_file():
            entry.unlink()
        elif (name := os.fsencode(entry.name).decode(errors="replace")) != entry.name:
            entry.rename(entry.with_name(name))


def snapshot(workspace: Path, copy: Path) -> None:
    """A sealed copy, which leaves the workspace as it is."""
    copy.mkdir(parents=True)
    if workspace.is_symlink() or not workspace.is_dir():
        return
    root = workspace.resolve()
    for entry in _entries(workspace):
        source = Path(os.path.realpath(entry))
        if source.is_relative_to(root) and source.is_file():
            target = copy / entry.relative_to(workspace)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    seal(copy)


def deliverables(workspace: Path, files: Iterable[TaskFile]) -> tuple[str, ...]:
    """The files of a sealed workspace that are new or changed."""
    inputs = {file.path: file.source for file in files}
    found = {entry.relative_to(workspace).as_posix(): entry for entry in _entries(workspace)}
    return tuple(
        path
        for path in sorted(found)
        if path not in inputs or not filecmp.cmp(inputs[path], found[path], shallow=False)
    )


def _entries(workspace: Path) -> Iterable[Path]:
    """Everything but the folders themselves. Links are not followed."""
    folders = [workspace]
    while folders:
        for entry in folders.pop().iterdir():
            _make_readable(entry)
            if entry.is_dir() and not entry.is_symlink():
                folders.append(entry)
            else:
                yield entry


def _make_readable(path: Path) -> None:
    mode = path.lstat().st_mode
    needed = stat.S_IRWXU if stat.S_ISDIR(mode) else stat.S_IRUSR if stat.S_ISREG(mode) else 0
    if mode & needed != needed:
        path.chmod(mode | needed)
