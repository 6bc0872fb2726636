"""Tasks that are given as a DataFrame or as mappings. They are kept in the run folder, as a task file."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from evaluation.records.folder import MANIFEST
from harnesses.storage.run_folder import GIVEN_TASKS, check_usable, new_folder
from harnesses.study.config import ScoreConfig, StudyConfig
from mcp_tools.core.hashes import hash_of
from mcp_tools.core.writing import write_whole
from tasks.data_files import as_json
from tasks.errors import InputError
from tasks.source import TaskSource
from tasks.tables import read_records

Config = TypeVar("Config", StudyConfig, ScoreConfig)

_NAMING_PATHS = {"files", "corpus", "state", "servers", "checkpoints"}


class GivenRows(NamedTuple):
    task_file: str
    """Its text."""
    options: dict[str, str]


def take_rows(settings: dict[str, Any]) -> GivenRows | None:
    """Takes `tasks` out of the settings and reads it, if it holds rows and does not name them."""
    rows, options = settings.get("tasks"), {}
    if isinstance(rows, Mapping) and "rows" in rows:
        options = {key: "true" if value is True else str(value) for key, value in rows.items() if key != "rows"}
        rows = rows["rows"]
    is_one_name = isinstance(rows, list | tuple) and len(rows) == 1 and isinstance(rows[0], str | PathLike)
    if is_one_name or isinstance(rows, str | Mapping) or not isinstance(rows, Iterable):
        return None
    del settings["tasks"]
    suite = read_records(rows, TaskSource(Path.cwd() / "the table", options), "tasks")
    if suite.problems:
        more = len(suite.problems) - 1
        raise InputError(suite.problems[0] + f" There are problems in {more:,} more rows." * bool(more))
    assert suite.file
    names_paths = any(_NAMING_PATHS & entry.keys() for entry in suite.entries.values())
    return GivenRows(as_json(list(suite.entries.values())), {"folder": str(suite.file.parent)} if names_paths else {})


@contextmanager
def naming_rows(config: Config, rows: GivenRows | None) -> Iterator[Config]:
    """The config, naming the rows' file. A run that does not start leaves nothing behind."""
    if not rows:
        yield config
    elif isinstance(config, StudyConfig) and config.dry_run:
        with tempfile.TemporaryDirectory() as scratch:
            yield config.model_copy(update={"tasks": saved_rows(rows, Path(scratch))})
    else:
        check_usable(out := config.out or new_folder())
        made = out / GIVEN_TASKS if out.exists() else out
        try:
            yield config.model_copy(update={"tasks": saved_rows(rows, out / GIVEN_TASKS), "out": out})
        finally:
            if not (out / MANIFEST).exists():
                shutil.rmtree(made, ignore_errors=True)


def saved_rows(rows: GivenRows, folder: Path) -> str:
    """Under the hash of its content, so that a resume which is refused leaves the run's own tasks as they were."""
    file = folder.absolute() / f"{hash_of(rows.task_file)[:16]}.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(file, rows.task_file)
    except OSError as error:
        raise InputError(f"Cannot write the tasks to {folder}: {error.strerror}.") from None
    return str(TaskSource(file, rows.options))
