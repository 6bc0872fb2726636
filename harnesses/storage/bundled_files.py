"""Which of the author's files go into a bundle: what the run's tasks and harnesses need, and nothing beside it."""

import json
import os
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from evaluation.records.manifest import SOURCES, Manifest
from harnesses.storage.run_folder import sources_dir
from harnesses.storage.sources import as_kept, without_keys
from mcp_tools.core.hashes import file_hash, hash_of
from mcp_tools.core.secrets import Secrets, guard_passwords
from tasks.data_files import as_json
from tasks.errors import InputError, note
from tasks.fields import as_list
from tasks.server_files import server_files
from tasks.suite import Suite, files_under, leads_outside
from tasks.suite import task_files as named_files
from tasks.task import Task

TASK_FILE = "bundled-tasks.json"
_KEY_HIDDEN = "{} holds text like a key. It is hidden in the bundle, which may not reproduce."
_OF_GIT = {".git", ".gitattributes", ".gitignore", ".gitkeep", ".gitmodules"}
"""Hidden, but a state that is a repository is none without them."""


def task_files(suite: Suite, ids: Collection[str]) -> tuple[str, dict[str, Path | bytes]]:
    """The path in the bundle of a task file that lists only these tasks, and all their files by such paths."""
    assert suite.file
    original, tasks = suite.file.parent.resolve() / suite.file.name, [task for task in suite.tasks if task.id in ids]
    files = {path: text for task in tasks for path, text in _files_of(task, original)}
    outside: dict[str, int] = {}
    listing = as_json([_attached(suite.entries[task.id], original, files, outside) for task in tasks])
    if any(json.dumps(f"{file.parent}/")[1:-1] in listing for file in files if file.parent.name):
        raise InputError(f"{original} names a file by its absolute path, which no other machine has: make it relative.")
    for server in (server for task in tasks if task.environment for server in task.environment.servers.values()):
        guard_passwords(server.env)
        guard_passwords(shlex.join([server.command, *server.args]))
    # A prompt may show a made-up key, and would be another prompt without it.
    if (cleaned := Secrets().hide(listing)) != listing:
        note(_KEY_HIDDEN.format(original))
    files[original.with_name(TASK_FILE)] = cleaned.encode()
    root = Path(os.path.commonpath([file.parent for file in files]))
    placed = {f"tasks/{file.relative_to(root).as_posix()}": content for file, content in files.items()}
    return f"tasks/{original.with_name(TASK_FILE).relative_to(root).as_posix()}", placed


def _attached(
    entry: dict[str, Any], task_file: Path, files: dict[Path, Path | bytes], outside: dict[str, int]
) -> dict[str, Any]:
    """Adds the entry's attachments to `files`. Those from elsewhere get a folder each, which `outside` numbers."""
    names = []
    for name in (str(name).strip() for name in as_list(entry.get("files"))):
        folder = f"attached/{outside.setdefault(name, len(outside))}" if leads_outside(name) else ""
        files |= {task_file.parent / folder / file.path: file.source for file in named_files([name], task_file)}
        # With `..` in its path it goes to the top of the workspace, as it did in the run.
        names.append(f"attached/../{folder}/{PureWindowsPath(name).name}" if folder else name)
    return entry | {"files": names} if names else entry


def harness_files(folder: Path, manifest: Manifest, suite: Suite) -> Iterator[tuple[str, Path]]:
    """A folder that an option names may also hold hidden files, the task file, or the files of other tasks."""
    sources = [(label, file) for label in manifest.harnesses for file in (folder / sources_dir(label)).rglob("*")]
    withheld = _of_other_tasks(suite, manifest.tasks, {file.name for _, file in sources})
    for label, file in sources:
        path = file.relative_to(folder / sources_dir(label))
        hidden = next((part for part in (path, *path.parents) if part.name.startswith(".")), None)
        is_named = not hidden or f"{SOURCES}/{hidden.as_posix()}" in (manifest.harnesses[label].spec or "")
        if file.is_file() and is_named:
            if (file.name, file_hash(file)) in withheld:
                note(f"{path} of {label} is left out of the bundle, since it belongs to tasks that were not run.")
            else:
                yield file.relative_to(folder).as_posix(), file


def _of_other_tasks(suite: Suite, ids: Collection[str], names: Collection[str]) -> set[tuple[str, str]]:
    """The files with these names that only other tasks have, each with the hash of its copy among the sources."""
    if not (others := [task for task in suite.tasks if task.id not in ids]):
        return set()
    files = {file.source for task in others for file in task.files} | set(filter(None, [suite.file]))
    files -= {file.source for task in suite.tasks if task.id in ids for file in task.files}
    return {(file.name, hash_of(as_kept(file))) for file in files if file.name in names}


def _files_of(task: Task, task_file: Path) -> Iterator[tuple[Path, Path | bytes]]:
    """Each path with its content: the file itself, or for code and settings its text without keys."""
    data = files_under(task.corpus) if task.corpus else []
    checks = (leaf.check.python.rpartition(":")[0] for leaf in task.leaves() if leaf.check and leaf.check.python)
    code = [Path(place) for place in checks if place.endswith(".py")]
    if environment := task.environment:
        state = environment.state or environment.folder
        found = dict.fromkeys(server_files(environment), environment.folder)
        found |= dict.fromkeys(environment.state_entries(), state)
        data += filter(None, [environment.state])
        for path, top in found.items():
            if path == task_file or _is_hidden(path, top):
                if not _is_hidden(path.parent, top):
                    note(f"{path} is left out of the bundle, which will not reproduce if its tasks need that.")
            elif top == state == environment.state and path.parts[-2:] != (".git", "config"):
                data.append(path)
            else:
                code.append(path)
    yield from ((path, path) for path in data)
    for path in code:
        if b"\0" in (content := path.read_bytes()) or (cleaned := without_keys(content)) == content:
            yield path, path
        else:
            note(_KEY_HIDDEN.format(path))
            yield path, cleaned


def _is_hidden(path: Path, top: Path) -> bool:
    parts = Path(os.path.relpath(path, top)).parts
    return any(part.startswith(".") and part not in (*_OF_GIT, "..") for part in parts)
