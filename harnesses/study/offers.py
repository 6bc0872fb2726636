"""Which tools each task and each arm is offered, and which tasks cannot run here."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from evaluation.records.conditions import Conditions
from evaluation.scoring.scorer import Scorer, needs_judge
from harnesses.execution.additions import Additions, with_servers
from harnesses.study.environments import Served
from mcp_tools.core.errors import BackendError, SettingsError
from mcp_tools.server.catalog import on_request
from mcp_tools.server.toolbox import Toolbox, no_such_tool
from tasks.errors import InputError
from tasks.task import ASK_USER, Task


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
            reason = _why_missing(f"Task {task.id}", missing, toolbox, served[task.id].tools)
            names += tuple(name for name in own if name not in names)
            reason = reason or (None if needs_judge(task) else scorer.unavailable(task))
        if reason:
            left_out[task.id] = reason
        else:
            offered[task.id] = names
    return offered, left_out


async def with_backends(label: str, additions: Additions, toolbox: Toolbox, offered: Collection[str]) -> Additions:
    """Its servers are started once. `offered` are the tools that any task offers."""
    if reason := _why_missing(label, [name for name in additions.requested if name not in toolbox.backends], toolbox):
        raise InputError(f"{label}: {reason}")
    backends = {name: toolbox.backends[name] for name in additions.tools}
    try:
        async with with_servers(additions.servers, toolbox) as tools:
            backends |= {name: tools.backends[name] for name in tools.task_tools}
    except (BackendError, SettingsError, OSError) as error:
        raise InputError(f"{label}: {error}") from None
    for name in additions.without:
        if name in additions.requested or name == ASK_USER:
            raise InputError(f"{label}: without.tools cannot leave out {name}, which the arm or a task's user needs.")
        if name not in (names := [*_known(toolbox), *offered, *backends]):
            raise InputError(f"{label}: {no_such_tool(name, names)}")
    return replace(additions, backends={name: backends[name] for name in backends if name not in additions.without})


def _known(toolbox: Toolbox) -> list[str]:
    return [*toolbox.backends, *toolbox.unavailable, *on_request()]


def _why_missing(whose: str, missing: Sequence[str], toolbox: Toolbox, own: Sequence[str] = ()) -> str | None:
    """Raises InputError for a name that is no tool at all."""
    for name in missing:
        if name not in toolbox.unavailable:
            raise InputError(f"{whose}: {no_such_tool(name, [*own, *_known(toolbox)])}")
    return f"{missing[0]} is unavailable: {toolbox.unavailable[missing[0]]}" if missing else None
