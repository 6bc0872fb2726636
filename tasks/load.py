"""From what `--tasks` names to a list of tasks."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mcp_tools.core.garbage import without_collecting
from mcp_tools.core.hashes import file_hash, hash_of, remembered_file_hash
from tasks import archives, tables
from tasks.comments import cut_texts
from tasks.data_files import is_json, parse_data, read_data
from tasks.errors import InputError, note, suggest
from tasks.gta import is_gta, read_gta
from tasks.outside import load_outside, outside_suites
from tasks.outside.loading import located
from tasks.server_files import server_files
from tasks.shared_folders import once_a_pass, one_pass
from tasks.source import FILE_OPTIONS, TaskSource
from tasks.spec import Spec
from tasks.suite import Suite, files_under, refuse_to_hand_over
from tasks.task import Task
from tasks.task_file import read_task_file
from tasks.text_files import file_text

_BUNDLED = Path(__file__).parent / "suites"
_TASK_FILES = ("tasks.yaml", "tasks.yml", "tasks.json", "tasks.jsonl")
_TABLES = ("tasks.csv", "tasks.tsv", "tasks.xlsx", "tasks.parquet", "metadata.jsonl", "metadata.parquet")


def bundled_suites() -> list[str]:
    """A bundled suite is a folder with a `tasks.yaml`, or a package with `load(options) -> list[Task]`."""
    return sorted({file.parent.name for name in ("tasks.yaml", "__init__.py") for file in _BUNDLED.glob(f"*/{name}")})


def names_outside_suite(source: str) -> bool:
    """A file or folder of that name comes first if it holds tasks. A clone of the suite does not."""
    if (name := source.partition(",")[0]) not in outside_suites():
        return False
    return not Path(name).is_file() and not any(Path(name, file).is_file() for file in (*_TASK_FILES, *_TABLES))


def load_tasks(source: str) -> list[Task]:
    """The tasks of a bundled or downloaded suite, a GTA folder or zip file, a task file or a table."""
    suite = read_suite(source)
    if suite.problems:
        first, *rest = suite.problems
        raise InputError(first + f" `gta-harness tasks check` lists this problem and {len(rest)} more." * bool(rest))
    if suite.left_out:
        (name, cause), *others = suite.left_out.items()
        if not suite.tasks:
            raise InputError(f"Every task of {source} lacks a file. Task {name}: {cause}.")
        more = f" So are {len(others)} more, which `gta-harness tasks check` lists." if others else ""
        note(f"Task {name} of {source} is left out: {cause}.{more}")
    return suite.tasks


@one_pass()
def read_suite(source: str) -> Suite:
    """Like `load_tasks`, but a bad task is noted and passed over."""
    if source.partition(",")[0] in bundled_suites():
        return _bundled(Spec.parse(source))
    if names_outside_suite(source):
        spec = Spec.parse(source)
        return Suite(load_outside(spec.name, spec.options))
    path, options = TaskSource.parse(source)
    if source in archives.RELEASES and not path.exists():
        path = archives.cached(source)
        if not path.exists():
            raise InputError(f"{source} is not downloaded yet: run `gta-harness tasks download {source}`.")
    if not source or not path.exists():
        if path.suffix or len(path.parts) > 1:
            beside = [str(other) for other in path.parent.glob("*") if other.suffix == path.suffix]
            hint = suggest(str(path), beside) if beside else ""
        else:
            hint = suggest(source, [*bundled_suites(), *outside_suites(), *archives.RELEASES])
        raise InputError(f"There is no suite, file or folder named {source}. {hint}".strip())
    return _read(archives.unpacked(path) if path.suffix.lower() == ".zip" and path.is_file() else path, source, options)


def _bundled(spec: Spec) -> Suite:
    if not (_BUNDLED / spec.name / "tasks.yaml").exists():
        return Suite(import_module(f"tasks.suites.{spec.name}").load(spec.options))
    if spec.options:
        raise InputError(f"The {spec.name} suite takes no options.")
    return _read(_BUNDLED / spec.name, spec.name, {})


@without_collecting()
def _read(path: Path, origin: str, options: Mapping[str, str]) -> Suite:
    if path.is_dir():
        own = (path / name for name in _TASK_FILES if (path / name).is_file())
        in_tables = (path / name for name in _TABLES if (path / name).is_file())
        if not (file := next(own, None) or archives.data_file(path) or next(in_tables, None)):
            raise InputError(
                f"{origin} holds no tasks.yaml, tasks.csv, dataset.json or end.json: name the task file itself."
            )
        path = file
    source = TaskSource(path, options)
    suite = tables.read_binary(source) if path.suffix.lower() in tables.BINARY else _from_text(source)
    if "folder" in options:
        refuse_to_hand_over(suite.tasks, path)
    return suite


def _from_text(source: TaskSource) -> Suite:
    path, options = source
    text, doubt = file_text(path, options.get("encoding"))
    if path.suffix.lower() in tables.DELIMITED:
        suite = tables.read_delimited(source, text)
    elif tables.is_table(data := parse_data(text, path), options) and is_json(path):
        suite = tables.read_records(data, source, str(path))
    elif unknown := options.keys() - ({"encoding"} if is_gta(data) else FILE_OPTIONS):
        raise InputError(f"{path} is not a table, so it takes no option {min(unknown)}.")
    elif is_gta(data):
        suite = read_gta(path, data)
    else:
        suite = read_task_file(source, data, {} if is_json(path) else cut_texts(text))
    if doubt:
        suite.tasks = [_doubted(task, f"{doubt}.") for task in suite.tasks]
    return suite


def _doubted(task: Task, doubt: str) -> Task:
    """Text in ASCII reads the same in every code page."""
    return task if task.model_dump_json(exclude={"metadata"}).isascii() else task.model_copy(update={"doubt": doubt})


def refuse_doubts(tasks: Iterable[Task], source: str, stored: Iterable[str] = ()) -> None:
    """Nothing is scored on a guess. `stored` has the hashes of the tasks of a run that is being continued."""
    hashes, doubted = set(stored), [task for task in tasks if task.doubt]
    for task in doubted:
        if task_hash(task) not in hashes:
            raise InputError(f"{source}: task {task.id}: {task.doubt}")
    if doubted:
        note(f"{source}: task {doubted[0].id} is read as it was for the stored run, but {doubted[0].doubt}")


def absolute_source(source: str) -> str:
    """A suite's name unchanged, or a path made absolute, so that a stored run finds its tasks from any folder."""
    if names_outside_suite(source):
        spec = Spec.parse(source)
        return str(Spec(spec.name, located(spec.options)))
    if source.partition(",")[0] in bundled_suites() or not (named := TaskSource.parse(source)).path.exists():
        return source
    # A link keeps its name and its neighbours: in Hugging Face's cache, every file is a link to one without a suffix.
    path = named.path.resolve() if named.path.is_dir() else named.path.parent.resolve() / named.path.name
    return str(named._replace(path=path))


def download(name: str, url: str | None, progress: Callable[[int, int | None], None]) -> int:
    """Fetch one of GTA's releases into the cache, where `load_tasks(name)` finds it, and count its tasks."""
    release = archives.RELEASES[name]
    url = url or release.url
    count = 0

    def verify(folder: Path) -> None:
        nonlocal count
        file = archives.data_file(folder)
        data = read_data(file) if file else None
        if not (file and isinstance(data, dict) and is_gta(data)):
            raise InputError(f"{url} holds none of GTA's tasks. Nothing was kept.")
        if file.name != release.file:
            raise InputError(f"{url} holds {file.name}, and {name} is in {release.file}. Nothing was kept.")
        count = len(data)

    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "release.zip")
        archives.fetch(url, archive, progress)
        archives.unpack(archive, archives.cached(name), url, verify)
    if count != release.tasks:
        note(f"{url} holds {count} tasks and the paper counts {release.tasks}.")
    return count


def select(
    tasks: Sequence[Task], only: str | Iterable[str] | None = None, limit: int | None = None, split: str | None = None
) -> list[Task]:
    """The first `limit` tasks, in the suite's order, of those in this split with these ids (`"3,7"`, or a list)."""
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be at least 1, not {limit}.")
    if only:
        ids = dict.fromkeys(task.id for task in tasks)
        wanted = {name for text in ([only] if isinstance(only, str) else only) for name in _named(str(text), ids)}
        tasks = [task for task in tasks if task.id in wanted]
    if split is not None:
        splits = dict.fromkeys(task.split for task in tasks if task.split)
        if not (tasks := [task for task in tasks if task.split and task.split.casefold() == split.casefold()]):
            hint = suggest(split, splits) if splits else "Give the tasks a key or a column named split."
            raise InputError(f"No task {'that --only names ' if only else ''}is in the split {split}. {hint}")
    return list(tasks[:limit])


def _named(text: str, ids: Mapping[str, None]) -> Iterator[str]:
    """The ids in a list with commas. An id may hold commas too, so the longest that fits is taken."""
    parts, start = text.split(","), 0
    most_parts = 1 + max(name.count(",") for name in ids) if len(parts) > 1 and text.strip() not in ids else len(parts)
    while start < len(parts):
        ends = range(min(start + most_parts, len(parts)), start, -1)
        end = next((end for end in ends if ",".join(parts[start:end]).strip() in ids), start + 1)
        if name := ",".join(parts[start:end]).strip():
            if name not in ids:
                raise InputError(f"There is no task {name}. {suggest(name, ids)}")
            yield name
        start = end


def task_hash(task: Task) -> str:
    """Of all that the task asks and expects, and of its files' content, wherever they lie."""
    content = task.model_dump(mode="json", exclude={"files", "corpus", "environment"}, exclude_defaults=True)
    content["files"] = {file.path: remembered_file_hash(file.source) for file in task.files}
    if corpus := task.corpus:
        content["corpus"] = _corpus_hashes(corpus)
    if task.environment or task.conversation:
        content["environment"] = world_hash(task)
    _hash_functions(content.get("checkpoints", ()))
    return _digest(content)


def world_hash(task: Task) -> str | None:
    """Of what an agent meets beyond the prompt and the files: the system text, the state, the servers and the user."""
    content: dict[str, Any] = {"user": task.user} if task.user else {}
    content |= task.model_dump(include={"system", "conversation"}, exclude_none=True)
    if environment := task.environment:
        content |= environment.model_dump(include={"servers", "suite"}, exclude_defaults=True)
        content["sources"] = _hashes(server_files(environment), environment.folder)
        content["state"] = _state_hashes(environment.state) if environment.state else {}
    return _digest(content) if content else None


class _Json(str):
    """A value that is already written as JSON, since many tasks hold it and it may be large."""

    @classmethod
    def of(cls, value: object) -> "_Json":
        return value if isinstance(value, _Json) else cls(json.dumps(value, sort_keys=True))


@once_a_pass
def _corpus_hashes(corpus: Path) -> _Json:
    return _Json.of(_hashes(files_under(corpus), corpus))


@once_a_pass
def _state_hashes(state: Path) -> _Json:
    return _Json.of(_hashes(filter(Path.is_file, sorted(state.rglob("*"))), state))


def _hashes(files: Iterable[Path], folder: Path) -> dict[str, str]:
    return {os.path.relpath(file, folder): remembered_file_hash(file) for file in files}


def _digest(content: dict[str, Any]) -> str:
    """The start of its `json_hash`."""
    fields = ", ".join(f'"{name}": {_Json.of(content[name])}' for name in sorted(content))
    return hash_of(f"{{{fields}}}")[:16]


def _hash_functions(nodes: Iterable[dict[str, Any]]) -> None:
    """Put the hash of each Python check's source in the place of its path."""
    for node in nodes:
        _hash_functions(node.get("sub_tasks", ()))
        if target := node.get("check", {}).get("python"):
            place, _, function = target.rpartition(":")
            node["check"]["python"] = f"{file_hash(check_source(place))}:{function}"


def check_source(place: str) -> Path:
    """The source file of a Python check, from its path or its module's name."""
    if place.endswith(".py"):
        return Path(place)
    try:
        spec = find_spec(place)
    except (ImportError, ValueError):
        spec = None
    if not spec or not spec.origin:
        raise InputError(f"A check names the module {place}, which is not installed. For a file, write {place}.py.")
    return Path(spec.origin)
