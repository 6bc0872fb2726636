"""The project's own task files: a list of tasks in YAML, JSON or JSON Lines."""

import math
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, TypeAdapter, field_validator, model_validator

from mcp_tools.core.paths import is_inside
from tasks.check import Check
from tasks.choices import right_letter
from tasks.conversation import ConversationRules
from tasks.environment import Environment, Server
from tasks.errors import InputError
from tasks.fields import Frozen, Several, Words, as_list
from tasks.server_files import check_scripts
from tasks.shared_folders import once_a_pass
from tasks.source import TaskSource
from tasks.suite import Suite, task_files
from tasks.task import Checkpoint, Step, Task, Whitelist


class _Entry(Frozen):
    id: Words
    prompt: Words | None = None
    files: Several = ()
    tools: Several | None = None
    cluster: Words | None = None
    scenario: Words | None = None
    corpus: Words | None = None
    answer: Whitelist | None = None
    references: Several = ()
    checkpoints: Annotated[tuple[Checkpoint, ...], BeforeValidator(as_list)] = ()
    check: Check | None = None
    chain: tuple[Step, ...] = ()
    state: Words | None = None
    servers: dict[str, Server] = {}
    user: Words | None = None
    system: Words | None = None
    conversation: ConversationRules | None = None
    metadata: dict[str, Any] = {}
    choices: Several = ()
    split: Words | None = None

    @field_validator("servers", mode="before")
    @classmethod
    def _pasted_whole(cls, given: Any) -> Any:
        return given["mcpServers"] if isinstance(given, dict) and list(given) == ["mcpServers"] else given

    @field_validator("conversation", mode="before")
    @classmethod
    def _switched_on(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return given
        return {} if TypeAdapter(bool).validate_python(given) else None

    @field_validator("answer", mode="before")
    @classmethod
    def _plain_answer(cls, given: Any) -> Any:
        if isinstance(given, list):
            raise ValueError(
                "a list is ambiguous: write {whitelist: [a, b]} for both, {whitelist: [[a, b]]} for either, "
                "or {value: [a, b]} for exactly this list"
            )
        if isinstance(given, str) and not given.strip():
            return None
        if isinstance(given, dict) and "value" in given and "whitelist" not in given:
            rest, value = {key: each for key, each in given.items() if key != "value"}, given["value"]
            if isinstance(value, list):
                return {"kind": "list", **rest, "whitelist": "; ".join(map(str, value))}
            return {**rest, "whitelist": value}
        return {"whitelist": given} if isinstance(given, str | int | float) else given

    @model_validator(mode="after")
    def _is_scored_one_way(self) -> Self:
        if sum(map(bool, (self.answer, self.checkpoints, self.check, self.references))) != 1:
            raise ValueError("give exactly one of answer, checkpoints and references, or a check alone")
        if not all(step.tool for step in self.chain[:-1]):
            raise ValueError("chain: every step but the last needs a tool")
        return self


ENTRY_KEYS = frozenset(_Entry.model_fields)
_TASK_KEYS = frozenset(Task.model_fields)


def read_task_file(source: TaskSource, entries: Any, cuts: Mapping[int, str]) -> Suite:
    """`cuts` has what YAML took for a comment, by the task's place in the list."""
    path, anchor = source.path, source.anchor
    if isinstance(entries, dict) and entries.keys() & {"prompt", "conversation"}:
        entries = [entries]
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{path} should hold a list of tasks, each with an id, a prompt and an answer or checkpoints.")
    suite = Suite(file=anchor)
    for at, given in enumerate(entries):
        name = given.get("id") if isinstance(given, dict) else None
        with suite.reading(f"{path}: task {f'number {at + 1}' if name is None else name}", given):
            try:
                task = task_from(given, anchor)
            except ValueError:
                if at not in cuts:
                    raise
                raise ValueError(cuts[at]) from None
            suite.add(task.model_copy(update={"doubt": cuts[at]}) if at in cuts else task, _what_is_given(given))
    return suite


def task_from(given: Any, path: Path) -> Task:
    """One entry of the file at `path`. A key whose value is null or NaN is not given. Raises ValueError."""
    entry = _what_is_given(given) if isinstance(given, dict) else given
    if isinstance(entry, dict) and _is_nan(entry.get("answer")):
        # Not an error, so that a stored run which has this task can still be scored.
        task = _task(_Entry.model_validate(entry | {"answer": "nan"}), path)
        return task.model_copy(update={"doubt": "answer is NaN, which means that it is not given. Fill it in."})
    return _task(_Entry.model_validate(entry), path)


def _what_is_given(entry: dict[str, Any]) -> dict[str, Any]:
    absent = {key for key, value in entry.items() if key in ENTRY_KEYS and (value is None or _is_nan(value))}
    if not (entry.keys() - absent) & {"checkpoints", "check", "references"}:
        absent.discard("answer")
    return {key: value for key, value in entry.items() if key not in absent} if absent else entry


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _task(entry: _Entry, path: Path) -> Task:
    corpus = _folder("corpus", entry.corpus, path, "a search would find the answers")
    alone = (
        (Checkpoint(id="check", requirements="The work passes the check.", check=entry.check),) if entry.check else ()
    )
    resolved = {
        "files": task_files(list(entry.files), path),
        "cluster": entry.cluster or entry.id,
        "corpus": corpus,
        "answer": _keyed_by_letter(entry) if entry.choices else entry.answer,
        "checkpoints": tuple(_anchored(node, path.parent) for node in entry.checkpoints or alone),
        "environment": _environment(entry, path.parent.resolve() / path.name) if entry.state or entry.servers else None,
    }
    given = {"prompt": ""} | {key: getattr(entry, key) for key in entry.model_fields_set & _TASK_KEYS}
    task = Task.model_validate(given | {key: value for key, value in resolved.items() if value})
    for pattern in (pattern for leaf in task.leaves() if leaf.check for pattern in leaf.check.restore):
        if not any(PurePosixPath(file.path).match(pattern) for file in task.files):
            raise ValueError(f"restore: none of the task's files matches {pattern}")
    return task


def _folder(key: str, name: str | None, path: Path, risk: str) -> Path | None:
    folder = (path.parent / name.replace("\\", "/")).resolve() if name else None
    if folder and not folder.is_dir():
        raise ValueError(f"{key}: there is no folder {folder}")
    if folder and (is_inside(path, folder) or path.is_relative_to(folder)):
        raise ValueError(f"{key}: it holds {path.name}, so {risk}")
    return folder


def _keyed_by_letter(entry: _Entry) -> Whitelist:
    match entry.answer:
        case Whitelist(whitelist=[[key]], blacklist=[]) as answer:
            return answer.model_copy(update={"whitelist": ((right_letter(key, entry.choices),),)})
    raise ValueError("with choices, give one answer: a letter, or one of the choices")


def _environment(entry: _Entry, path: Path) -> Environment:
    state = _folder("state", entry.state, path, "the servers could give the answers away")
    environment = Environment(folder=path.parent, state=state, servers=entry.servers)
    if state and (item := _odd_entry(state)):
        raise ValueError(f"state: {item} cannot be copied for each trial: make it a plain file or folder")
    check_scripts(environment)
    return environment


@once_a_pass
def _odd_entry(state: Path) -> Path | None:
    odd = (item for item in state.rglob("*") if not item.is_file() and (item.is_symlink() or not item.is_dir()))
    return min(odd, default=None)


def _anchored(node: Checkpoint, folder: Path) -> Checkpoint:
    """The tree with the files of its Python checks made absolute."""
    check = node.check
    if check and check.python:
        file, _, function = check.python.rpartition(":")
        if file.endswith(".py"):
            if not (source := (folder / file).resolve()).is_file():
                raise ValueError(f"checkpoint {node.id}: there is no file {file} (looked for {source})")
            check = check.model_copy(update={"python": f"{source}:{function}"})
    children = tuple(_anchored(child, folder) for child in node.sub_tasks)
    return node.model_copy(update={"check": check, "sub_tasks": children})
