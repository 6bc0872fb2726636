"""Where a trial's calls depart from the reference solution. Grading notes it, since a run folder holds no reference."""

import re
from collections.abc import Sequence
from typing import Any

from tasks.task import Step, Task

_CHANGES = re.compile(
    r"(?:^|[_.-])(?:add|append|apply|approve|assign|book|cancel|change|charge|close|create|delete|edit|exchange|insert"
    r"|invite|issue|modify|move|pay|post|refund|remove|rename|reschedule|reserve|return|save|schedule|send|set|share"
    r"|submit|transfer(?!_to_human)|update|upload|write)(?:$|[_.-])"
)
_READS = re.compile(r"(?:get|list|read|find|search|check|show|view|look)")


def changes_state(tool: str) -> bool:
    """By the verb in its name, which is all that most servers give to go by."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool).lower()
    return bool(_CHANGES.search(words)) and not _READS.match(words)


def skipped_tools(task: Task, made: Sequence[Step]) -> tuple[str, ...]:
    """The tools that the reference calls, and that the trial never called with success."""
    called = {step.tool for step in made if not step.failed}
    wanted = (step.tool for step in task.reference_calls or task.chain if step.tool and not step.failed)
    return tuple(dict.fromkeys(tool for tool in wanted if tool not in called))


def unasked_calls(task: Task, made: Sequence[Step]) -> tuple[int, ...]:
    """The places in `made` of the calls that changed the task's state in a way that the reference does not."""
    if not (task.environment and (task.chain or task.reference_calls is not None)):
        return ()
    left, unasked = list(task.reference_calls or task.chain), []
    for place, step in enumerate(made):
        if step.tool and not step.failed and changes_state(step.tool):
            same = (each for each in left if each.tool == step.tool and _agrees(each.arguments, step.arguments))
            if match := next(same, None):
                left.remove(match)
            else:
                unasked.append(place)
    return tuple(unasked)


def _agrees(wanted: Any, given: Any) -> bool:
    """Prose may be worded otherwise, a list may be in any order, and an argument may be left to its default."""
    if isinstance(wanted, dict) and isinstance(given, dict):
        return all(_agrees(wanted[key], given[key]) for key in wanted.keys() & given.keys())
    if isinstance(wanted, list) and isinstance(given, list):
        return len(wanted) == len(given) and all(any(_agrees(each, other) for other in given) for each in wanted)
    return wanted == given or str(wanted).lower() == str(given).lower() or (isinstance(wanted, str) and " " in wanted)
