"""Instances are made once and kept, because making one takes the document and media libraries."""

import json
from functools import cache
from pathlib import Path

from mcp_tools.core.hashes import file_hash, hash_of
from mcp_tools.core.writing import make_once, write_whole
from tasks.archives import cached
from tasks.suite import files_under
from tasks.suites.generated import keeping_files
from tasks.suites.workflows.templates import Template
from tasks.task import Task, TaskFile


def task_for(template: Template, seed: int) -> Task:
    folder = cached("workflows") / _source_hash() / f"{template.name}-{seed}"
    with keeping_files("workflows", folder.parent):
        make_once(folder, lambda draft: _write(draft, template, seed), _is_whole)
        task = Task.model_validate_json((folder / "task.json").read_bytes())
    files = tuple(TaskFile(path=file.path, source=folder / file.source) for file in task.files)
    return task.model_copy(update={"files": files, "corpus": task.corpus and folder / task.corpus})


@cache
def _source_hash() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hash_of(" ".join(map(file_hash, sources)))[:16]


def _contents(folder: Path) -> str:
    files = [file for file in files_under(folder) if file.name != "contents.json"]
    return json.dumps({file.relative_to(folder).as_posix(): file_hash(file) for file in files})


def _is_whole(folder: Path) -> bool:
    """An input that someone opened and saved would no longer fit the expected values."""
    listing = folder / "contents.json"
    return listing.is_file() and listing.read_bytes() == _contents(folder).encode()


def _write(draft: Path, template: Template, seed: int) -> None:
    instance = template.make(seed)
    task = Task(
        id=f"{template.name}-{seed}",
        prompt=instance.prompt,
        files=tuple(TaskFile(path=name, source=Path("files", name)) for name in instance.files),
        tools=instance.tools,
        cluster=template.name,
        scenario=template.scenario,
        corpus=Path("corpus") if instance.corpus else None,
        checkpoints=tuple(instance.checkpoints),
        chain=tuple(instance.chain),
    )
    for place, files in (("files", instance.files), ("corpus", instance.corpus)):
        for name, content in files.items():
            write_whole(draft / place / name, content)
    write_whole(draft / "task.json", task.model_dump_json(exclude_defaults=True))
    write_whole(draft / "contents.json", _contents(draft))
