"""Reading the eval-pack that GTA's scorer takes."""

from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from evaluation.importers.result import ImportedResults, Result
from evaluation.records.folder import MANIFEST, WORKSPACE
from tasks.fields import Several, Words, as_list
from tasks.gta import Dialog, steps_of
from tasks.task import Task


def _first_trace(outputs: Any) -> Any:
    return outputs[0] if isinstance(outputs, list) and outputs and isinstance(outputs[0], list) else outputs or []


class _PackEntry(BaseModel):
    task_id: Words
    origin_prompt: Any = None
    full_tree: Any = None
    assistant_outputs: Annotated[list[Dialog], BeforeValidator(_first_trace)]
    attached_files: Several = ()
    meta: dict[str, Any] | None = None


class _Pack(BaseModel):
    schema_version: int = 1
    tasks: list[_PackEntry]


def read_eval_pack(path: Path, data: dict[str, Any], suite: Sequence[Task]) -> ImportedResults:
    pack = _Pack.model_validate(data)
    if pack.schema_version != 1:
        raise ValueError(f"its schema_version is {pack.schema_version}, and only 1 is known")
    results, tasks = {}, {task.id: task for task in suite}
    for entry in pack.tasks:
        meta = entry.meta or {}
        name = str(meta.get("gta_harness_task", entry.task_id))
        if name in results:
            raise ValueError(f"it holds task {name} twice")
        files = [_found(attached, path, name) for attached in entry.attached_files]
        root = Path(meta.get("gta_harness_workspace") or commonpath([file.parent for file in files] or [Path()]))
        answers = [step.text for step in steps_of(entry.assistant_outputs) if not step.tool]
        placed = {file.relative_to(root).as_posix(): file for file in files}
        doubts = _doubts(entry, tasks[name]) if name in tasks else ()
        results[name] = Result(answers[-1] if answers else "", placed, doubts=doubts)
    return ImportedResults("an eval-pack", results)


def _doubts(entry: _PackEntry, task: Task) -> tuple[str, ...]:
    """GTA's two suites use the same ids, so an id does not show that the work was made for this task."""
    if entry.full_tree and not task.checkpoints:
        raise ValueError(f"its task {task.id} has checkpoints, and that of --tasks has none: pass the pack's own suite")
    asked = " ".join(" ".join(map(str, as_list(entry.origin_prompt))).split())
    return ("made for another prompt than the task's",) if asked and " ".join(task.prompt.split()) not in asked else ()


def _found(attached: str, pack: Path, task: str) -> Path:
    """A relative path starts at the root of GTA's repository, which is some folder above the pack."""
    folder = pack.resolve().parent
    for base in (folder, *folder.parents, Path.cwd()):
        if (base / attached).is_file():
            file = (base / attached).resolve()
            # It would be sent to the judge, whatever it is.
            if file.is_relative_to(folder) or _is_a_deliverable(file) or _lies_beside(Path(attached), base):
                return file
            raise ValueError(
                f"task {task}: {attached} leads out of the pack's folder, to {file}. If that is the agent's work, "
                "move the pack to a folder that holds it"
            )
    raise ValueError(f"task {task}: there is no file {attached}, below the working folder or any folder above the pack")


def _is_a_deliverable(file: Path) -> bool:
    """A pack that was exported from a run names the files in its trials' workspaces."""
    return any(
        folder.name == WORKSPACE and any((run / MANIFEST).is_file() for run in folder.parents)
        for folder in file.parents
    )


def _lies_beside(attached: Path, base: Path) -> bool:
    """Whether the path goes straight down from a project's folder, through no link and nothing hidden."""
    if attached.is_absolute() or Path.home().resolve().is_relative_to(base):
        return False
    return not any(part.startswith(".") for part in attached.parts) and (base / attached).resolve() == base / attached
