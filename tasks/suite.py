"""The tasks of one source, with whatever is wrong with them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from mcp_tools.core.paths import is_inside
from tasks.errors import InputError
from tasks.fields import explain
from tasks.task import Task, TaskFile


class MissingFile(ValueError):
    """A task names a file that is not there."""


@dataclass
class Suite:
    tasks: list[Task] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One line for each task that could not be loaded."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Why each of GTA's tasks that lacks a file was passed over. The user did not write them, so the rest may run."""

    file: Path | None = None
    """The user's own task file or table. None for GTA's files."""
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each task as a task file would list it, by its id. Paths in it are relative to `file`."""

    def add(self, task: Task, entry: dict[str, Any]) -> None:
        if task.id in self.entries:
            raise ValueError("an earlier task has the same id")
        self.entries[task.id] = entry
        self.tasks.append(task)

    @contextmanager
    def reading(self, place: str, given: Any) -> Iterator[None]:
        """Note a bad task and go on, so that `tasks check` can list them all."""
        try:
            yield
        except ValueError as error:
            self.problems.append(f"{place}: {explain(error, given)}")


def task_files(names: list[str], listed_in: Path) -> tuple[TaskFile, ...]:
    """The files that a task names, relative to the file that lists them. A folder stands for all that is in it."""
    files: dict[str, Path] = {}
    for name in names:
        written = PurePosixPath(name.replace("\\", "/"))
        source = (listed_in.parent / written).resolve()
        if not source.exists():
            raise MissingFile(f"there is no file {name} (looked for {source})")
        path = PurePosixPath(written.name if leads_outside(name) else written)
        found = files_under(source)
        if is_inside(listed_in.parent, source) or any(_is_same(file, listed_in) for file in found):
            raise ValueError(f"{name} would hand {listed_in.name}, and so the answers, to the harness")
        for file in found:
            place = (path / file.relative_to(source).as_posix()).as_posix()
            if files.setdefault(place, file) != file:
                raise ValueError(f"two files would both be {place} in the workspace: rename one")
    return tuple(TaskFile(path=path, source=source) for path, source in files.items())


def leads_outside(name: str) -> bool:
    """Such a file goes to the top of the workspace."""
    return ".." in (path := PureWindowsPath(name)).parts or bool(path.anchor)


def refuse_to_hand_over(tasks: Iterable[Task], listed_in: Path) -> None:
    """For a file whose tasks' paths start elsewhere, so that reading them could not see that they lead back to it."""
    real = listed_in.resolve()
    for task in tasks:
        folders = filter(None, [task.corpus, task.environment.state if task.environment else None])
        if any(_is_same(file.source, real) for file in task.files) or any(map(real.is_relative_to, folders)):
            raise InputError(
                f"{listed_in}: task {task.id}: it would hand this file, and so the answers, to the harness."
            )


def _is_same(file: Path, other: Path) -> bool:
    """Through links of either kind, and whatever the case of its name."""
    return other.exists() and file.samefile(other)


def files_under(path: Path) -> list[Path]:
    """The file itself, or all that a folder holds, less hidden files."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.is_file())
    return sorted(file for file in found if not any(part.startswith(".") for part in file.relative_to(path).parts))
