"""The files in which a suite's expected answers can be read."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from tasks import archives
from tasks.load import bundled_suites
from tasks.outside.host import ask
from tasks.source import TaskSource
from tasks.task import Task


def answer_files(source: str, suite: Sequence[Task]) -> set[Path]:
    """The file that `--tasks` leads to, and those of its Python checks."""
    functions = {leaf.check.python for task in suite for leaf in task.leaves() if leaf.check and leaf.check.python}
    places = (Path(function.rpartition(":")[0]) for function in functions)
    code = (place for place in places if place.suffix == ".py")
    return {file.absolute() for file in (*_task_files(source, suite), *code)}


def _task_files(source: str, suite: Sequence[Task]) -> list[Path]:
    if server := next((task.environment.suite for task in suite if task.environment), None):
        return [Path(file) for file in ask(server, "answer_files")]
    if (name := source.partition(",")[0]) in bundled_suites():
        return [Path(str(files("tasks")), "suites", name, "tasks.yaml")]
    path = TaskSource.parse(source).path
    if path.suffix.lower() == ".zip" and path.is_file():
        return [path, *_in_folder(archives.unpacked(path))]
    return [path] if path.is_file() else _in_folder(path if path.is_dir() else archives.cached(source))


def _in_folder(folder: Path) -> list[Path]:
    """A folder may hold its tasks in several forms, though only one is read."""
    own = [file for file in folder.glob("tasks.*") if file.suffix not in (".py", ".md")]
    return own or [*folder.glob("metadata.*"), *filter(None, [archives.data_file(folder)])]
