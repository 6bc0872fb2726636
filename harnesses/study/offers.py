"""Which tools each task is offered, and which tasks cannot run here."""

from collections.abc import Iterable, Mapping, Sequence

from evaluation.records.conditions import Conditions
from evaluation.scoring.scorer import Scorer, needs_judge
from harnesses.study.environments import Served
from mcp_tools.server.catalog import on_request
from mcp_tools.server.toolbox import Toolbox, no_such_tool
from tasks.errors import InputError
from tasks.task import Task


def offer_tools(
    tasks: Iterable[Task], conditions: Conditions, toolbox: Toolbox, served: Mapping[str, Served]
) -> tuple[dict[str, tuple[str, ...]], dict[str, str]]:
    """The tools of each task that can run, and the reason for each that cannot."""
    offered, left_out = {}, {}
    scorer = Scorer(conditions.scoring)
    with_corpus = toolbox.for_corpus()
    unasked = set(filter(toolbox.is_built_in, on_request()))
    for task in tasks:
        available = with_corpus if task.corpus else toolbox.backends
        if conditions.mode == "step":
            names, reason = task.tools or (), scorer.unavailable(task, "step")
            if task.environment or task.user:
                reason = "step mode has no servers and no user"
        else:
            names = tuple(name for name in available if name not in unasked) if task.tools is None else task.tools
            own = served[task.id].own_tools(task)
            missing = [name for name in names if name not in available and name not in own]
            reason = _missing_tool(task, missing, toolbox, served[task.id].tools)
            names += tuple(name for name in own if name not in names)
            reason = reason or (None if needs_judge(task) else scorer.unavailable(task))
        if reason:
            left_out[task.id] = reason
        else:
            offered[task.id] = names
    return offered, left_out


def _missing_tool(task: Task, missing: Sequence[str], toolbox: Toolbox, own: Sequence[str]) -> str | None:
    for name in missing:
        if name not in toolbox.unavailable:
            raise InputError(
                f"Task {task.id}: {no_such_tool(name, [*own, *toolbox.backends, *toolbox.unavailable, *on_request()])}"
            )
    return f"{missing[0]} is unavailable: {toolbox.unavailable[missing[0]]}" if missing else None
