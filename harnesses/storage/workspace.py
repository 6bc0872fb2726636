"""A trial's workspace: filled with the task's files, then searched for deliverables."""

import fcntl
import filecmp
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from evaluation.records.folder import ROUNDS, STATE, WORKSPACE
from mcp_tools.core.paths import is_file_inside
from tasks.task import TaskFile

_FICLONE = 0x40049409


def clone(source: Path, target: Path) -> None:
    """A copy that shares the original's blocks until either changes, where the file system can do that.

    The mode is not copied: a data set is often read-only, and the harness may change its copy.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb", buffering=0) as original, target.open("wb", buffering=0) as copy:
        try:
            fcntl.ioctl(copy, _FICLONE, original.fileno())
        except OSError:
            shutil.copyfile(source, target)


def fill(workspace: Path, files: Iterable[TaskFile]) -> None:
    workspace.mkdir(parents=True)
    for file in files:
        clone(file.source, workspace / file.path)


def seal(workspace: Path) -> None:
    """Leave only folders and plain files, so that nothing which reads the workspace later is led out of it."""
    if workspace.is_symlink() or not workspace.is_dir():
        workspace.unlink(missing_ok=True)
        workspace.mkdir()
    _make_readable(workspace)
    entries = list(_entries(workspace))
    for entry in entries:
        if entry.is_symlink():
            target = Path(os.path.realpath(entry))
            entry.unlink()
            if is_file_inside(target, workspace):
                clone(target, entry)
        elif not entry.is_file() and not entry.is_dir():
            entry.unlink()
    for entry in reversed(entries):
        if (name := os.fsencode(entry.name).decode(errors="replace")) != entry.name and entry.exists():
            entry.rename(entry.with_name(name))


def seal_trial(trial: Path) -> None:
    """Seal a trial's workspace, and its state if it has one."""
    seal(trial / WORKSPACE)
    if (trial / STATE).is_dir():
        seal(trial / STATE)


def snapshot(workspace: Path, copy: Path) -> None:
    """A sealed copy, which leaves the workspace as it is."""
    copy.mkdir(parents=True)
    if workspace.is_symlink() or not workspace.is_dir():
        return
    for entry in _entries(workspace):
        if is_file_inside(entry, workspace):
            clone(entry, copy / entry.relative_to(workspace))
    seal(copy)


def deliverables(workspace: Path, files: Iterable[TaskFile]) -> tuple[str, ...]:
    """The files of a sealed workspace that are new or changed."""
    if not workspace.exists():  # Git and some archivers leave out an empty folder.
        return ()
    found = {entry.relative_to(workspace).as_posix() for entry in _entries(workspace) if not entry.is_dir()}
    return tuple(sorted(found - {file.path for file in files if _is_unchanged(workspace, file)}))


def made_files(trial: Path, files: Iterable[TaskFile]) -> Iterator[Path]:
    """The deliverables in a trial's folder, rounds included."""
    for workspace in (trial / WORKSPACE, *trial.glob(f"{ROUNDS}/*")):
        yield from (workspace / name for name in deliverables(workspace, files))


def unchanged_inputs(trial: Path, files: Iterable[TaskFile]) -> dict[str, TaskFile]:
    """The copies of the task's files in a trial's folder, rounds included, by their paths in it."""
    return {
        (workspace / file.path).relative_to(trial).as_posix(): file
        for file in files
        for workspace in (trial / WORKSPACE, *trial.glob(f"{ROUNDS}/*"))
        if _is_unchanged(workspace, file)
    }


def _is_unchanged(workspace: Path, file: TaskFile) -> bool:
    copy = workspace / file.path
    return copy.is_file() and filecmp.cmp(file.source, copy, shallow=False)


def _entries(workspace: Path) -> Iterator[Path]:
    """A folder comes before what it holds. Links are not followed."""
    folders = [workspace]
    while folders:
        for entry in folders.pop().iterdir():
            if stat.S_ISDIR(_make_readable(entry)):
                folders.append(entry)
            yield entry


def _make_readable(path: Path) -> int:
    mode = path.lstat().st_mode
    needed = stat.S_IRWXU if stat.S_ISDIR(mode) else stat.S_IRUSR if stat.S_ISREG(mode) else 0
    if mode & needed != needed:
        path.chmod(mode | needed)
    return mode
