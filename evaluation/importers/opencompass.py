"""OpenCompass's predictions for GTA-Atomic, end to end or step by step."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from evaluation.importers.result import ImportedResults, Result
from tasks.fields import explain
from tasks.gta import Dialog, steps_of
from tasks.task import Step, Task

_DIALOGS = TypeAdapter(list[Dialog])


def read_predictions(data: dict[str, Any], suite: Sequence[Task]) -> ImportedResults:
    by_position = {str(position): task for position, task in enumerate(suite)}
    results, modes = {}, set()
    for index, entry in data.items():
        prediction = entry.get("prediction") if isinstance(entry, dict) else None
        if not isinstance(prediction, list):
            raise ValueError(f"entry {index} has no list of steps as its prediction")
        if not (task := by_position.get(index)):
            raise ValueError(f"entry {index} is not among the {len(suite)} tasks: pass the suite that it was made on")
        _check_belongs(index, entry, task)
        end_to_end = bool(prediction) and isinstance(prediction[0], list)
        modes |= {end_to_end} if prediction else set()
        try:
            steps = steps_of(_DIALOGS.validate_python(prediction[0] if end_to_end else prediction))
        except ValidationError as error:
            raise ValueError(f"entry {index}: prediction: {explain(error)}") from None
        steps = tuple(_relative(step, task) for step in steps)
        answer = steps[-1].text if steps and not steps[-1].tool else ""
        results[task.id] = Result(answer, steps=tuple(step for step in steps if step.tool or not end_to_end))
    if len(modes) > 1:
        raise ValueError("it mixes end-to-end and step-by-step predictions")
    return ImportedResults("OpenCompass predictions", results, "step" if False in modes else "end-to-end")


def _check_belongs(index: str, entry: dict[str, Any], task: Task) -> None:
    """The index is only a position: in a shard, or beside another suite, it would point at the wrong task."""
    if task.checkpoints:
        raise ValueError("predictions hold no deliverables: give GTA-Workflow results as an eval-pack or as folders")
    called = list(_tools_in(entry.get("gold")))
    if called and task.chain and called != [step.tool for step in task.chain if step.tool]:
        raise ValueError(
            f"the gold of entry {index} is not the reference chain of task {task.id}: "
            "pass the whole suite that it was made on, and merge shards first"
        )


def _tools_in(gold: Any) -> Iterator[Any]:
    if isinstance(gold, list):
        for item in gold:
            yield from _tools_in(item)
    elif isinstance(gold, dict):
        yield from (step.tool for step in steps_of(_DIALOGS.validate_python([gold])) if step.tool)


def _relative(step: Step, task: Task) -> Step:
    """With paths as the data set writes them: OpenCompass makes them absolute."""
    named = [value for reference in task.chain for value in reference.arguments.values() if isinstance(value, str)]
    paths = [*(file.path for file in task.files), *(value for value in named if "/" in value)]

    def relative(value: Any) -> Any:
        if isinstance(value, str) and value.startswith("/"):
            return next((path for path in paths if value.endswith(f"/{path}")), value)
        return value

    return step.model_copy(update={"arguments": {name: relative(value) for name, value in step.arguments.items()}})
