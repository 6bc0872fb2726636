"""Instances are made once and kept, because making one takes the document and media libraries."""

import hashlib
import json
import shutil
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

from tasks.archives import cached
from tasks.errors import InputError
from tasks.suite import file_hash, files_under
from tasks.suites.workflows.templates import Template
from tasks.task import Task, TaskFile


def task_for(template: Template, seed: int) -> Task:
    folder = cached("workflows") / _source_hash() / f"{template.name}-{seed}"
    try:
        if not _is_whole(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / "lock"):
                if not _is_whole(folder):
                    _write(folder, template, seed)
        task = Task.model_validate_json((folder / "task.json").read_bytes())
    except OSError as error:
        raise InputError(
            f"The workflows suite cannot keep its files in {folder.parent}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that can be written."
        ) from error
    files = tuple(TaskFile(path=file.path, source=folder / file.source) for file in task.files)
    return task.model_copy(update={"files": files, "corpus": task.corpus and folder / task.corpus})


@cache
def _source_hash() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(" ".join(map(file_hash, sources)).encode()).hexdigest()[:16]


def _contents(folder: Path) -> str:
    files = [file for file in files_under(folder) if file.name != "contents.json"]
    return json.dumps({file.relative_to(folder).as_posix(): file_hash(file) for file in files})


def _is_whole(folder: Path) -> bool:
    """An input that someone opened and saved would no longer fit the expected values."""
    listing = folder / "contents.json"
    return listing.is_file() and listing.read_bytes() == _contents(folder).encode()


def _write(folder: Path, template: Template, seed: int) -> None:
    instance = template.make(seed)
    task = Task(
        id=folder.name,
        prompt=instance.prompt,
        files=tuple(TaskFile(path=name, source=Path("files", name)) for name in instance.files),
        tools=instance.tools,
        cluster=template.name,
        scenario=template.scenario,
        corpus=Path("corpus") if instance.corpus else None,
        checkpoints=tuple(instance.checkpoints),
        chain=tuple(instance.chain),
    )
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        for place, files in (("files", instance.files), ("corpus", instance.corpus)):
            for name, content in files.items():
                (draft / place / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / place / name).write_bytes(content)
        (draft / "task.json").write_text(task.model_dump_json(exclude_defaults=True), encoding="utf-8")
        (draft / "contents.json").write_text(_contents(draft))
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
