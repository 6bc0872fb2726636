"""GTA's own files: `dataset.json` of GTA-Atomic and `end.json` of GTA-Workflow."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mcp_tools.core.hashes import file_hash
from tasks.suite import MissingFile, Suite, task_files
from tasks.task import IMAGE_TOOLS, Checkpoint, GtaWhitelist, Step, Task

DATA_FILES = ("dataset.json", "end.json")


class _Function(BaseModel):
    name: str
    arguments: Any = None


class _Call(BaseModel):
    function: _Function


class Dialog(BaseModel):
    """One message of a reference chain, or of a prediction in OpenCompass's layout."""

    role: str
    content: Any = None
    thought: str | None = None
    tool_calls: list[_Call] | None = None
    error: Any = None


class _Message(Dialog):
    resources: list[dict[str, Any] | str] | None = None


class _GtaEntry(BaseModel):
    dialogs: list[_Message]
    files: list[dict[str, Any] | str] | None = None
    tools: list[dict[str, Any] | str] | None = None
    gt_answer: Any = None
    sub_tasks: list[Any] | None = None
    workflow_category_6class: str | None = None


def is_gta(data: Any) -> bool:
    return isinstance(data, dict) and any(isinstance(entry, dict) and "dialogs" in entry for entry in data.values())


def read_gta(path: Path, data: dict[str, Any]) -> Suite:
    suite = Suite()
    for name, given in data.items():
        fields: dict[str, Any] = {}
        with suite.reading(f"{path}: task {name}", fields):
            try:
                fields.update(_fields(_GtaEntry.model_validate(given), path), id=name, cluster=name)
            except MissingFile as error:
                suite.left_out[name] = str(error)
                continue
            task = Task.model_validate(fields)
            if task.answer:
                task = task.model_copy(update={"answer": GtaWhitelist(**dict(task.answer))})
            makes_image = any(step.tool in IMAGE_TOOLS for step in task.chain)
            if not (task.checkpoints or task.answer or task.references or makes_image):
                raise ValueError("it has no gt_answer, no sub_tasks and no call that makes an image")
            suite.tasks.append(task)
    suite.tasks = _clustered(suite.tasks)
    return suite


def _fields(entry: _GtaEntry, path: Path) -> dict[str, Any]:
    # GTA's runner of outside agents takes the attachments from the first message.
    attached = entry.files or (entry.dialogs[0].resources if entry.dialogs else None)
    fields = {
        "prompt": entry.dialogs[0].content if entry.dialogs else None,
        "files": task_files(_names(attached, "path"), path),
        "scenario": entry.workflow_category_6class,
    }
    if entry.sub_tasks:
        return fields | {"checkpoints": [_node(node) for node in entry.sub_tasks]}
    return fields | {
        "tools": None if entry.tools is None else _names(entry.tools, "name"),
        "chain": steps_of(entry.dialogs),
        "references" if isinstance(entry.gt_answer, list) else "answer": entry.gt_answer,
    }


def _names(items: list[dict[str, Any] | str] | None, key: str) -> list[str]:
    return [item if isinstance(item, str) else str(item.get(key)) for item in items or ()]


def _node(given: Any) -> Any:
    """The node with only the fields that GTA's scorer reads: the data set may carry others."""
    if not isinstance(given, dict):
        return given
    node = {key: given[key] for key in Checkpoint.model_fields if key != "check" and given.get(key) is not None}
    if isinstance(node.get("sub_tasks"), list):
        node["sub_tasks"] = [_node(child) for child in node["sub_tasks"]]
    return node


def steps_of(dialogs: Sequence[Dialog]) -> tuple[Step, ...]:
    """The assistant's steps, each call with the result that follows it. Like GTA, it reads one call from a message."""
    steps: list[Step] = []
    for dialog in dialogs:
        failed = dialog.error is not None
        if dialog.tool_calls:
            call = dialog.tool_calls[0].function
            arguments = call.arguments if isinstance(call.arguments, dict) else {"": call.arguments}
            thought = dialog.thought or _text(dialog.content)
            steps.append(Step(tool=call.name, arguments=arguments, thought=thought, failed=failed))
        elif dialog.role == "assistant":
            steps.append(Step(text=_text(dialog.content), failed=failed))
        elif dialog.role == "tool" and steps and steps[-1].tool:
            steps[-1] = steps[-1].model_copy(update={"text": _text(dialog.content)})
    return tuple(steps)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content["content"]) if "content" in content else json.dumps(content)
    return "" if content is None else str(content)


def _clustered(tasks: list[Task]) -> list[Task]:
    """Tasks that share a prompt or a file's content are not independent: they take the id of the first as cluster."""
    parent = list(range(len(tasks)))

    def root(at: int) -> int:
        while parent[at] != at:
            at = parent[at]
        return at

    first_with: dict[str, int] = {}
    for at, task in enumerate(tasks):
        for trait in (" ".join(task.prompt.lower().split()), *(file_hash(file.source) for file in task.files)):
            earlier, later = sorted((root(first_with.setdefault(trait, at)), root(at)))
            parent[later] = earlier
    return [task.model_copy(update={"cluster": tasks[root(at)].id}) for at, task in enumerate(tasks)]
