"""Checks the tools that an arm adds or leaves out, before anything is spent."""

from collections.abc import Collection
from dataclasses import replace

from harnesses.execution.additions import Additions, with_servers
from mcp_tools.core.errors import BackendError, SettingsError
from mcp_tools.server.catalog import on_request
from mcp_tools.server.toolbox import Toolbox, no_such_tool
from tasks.errors import InputError
from tasks.task import ASK_USER


async def with_backends(label: str, additions: Additions, toolbox: Toolbox, offered: Collection[str]) -> Additions:
    """Its servers are started once. `offered` are the tools that any task offers."""
    known = [*toolbox.backends, *toolbox.unavailable, *on_request()]
    for name in additions.requested:
        if name not in toolbox.backends:
            why = f"{name} is unavailable: {reason}" if (reason := toolbox.unavailable.get(name)) else None
            raise InputError(f"{label}: {why or no_such_tool(name, known)}")
    backends = {name: toolbox.backends[name] for name in additions.tools}
    try:
        async with with_servers(additions.servers, toolbox) as tools:
            backends |= {name: tools.backends[name] for name in tools.task_tools}
    except (BackendError, SettingsError, OSError) as error:
        raise InputError(f"{label}: {error}") from None
    for name in additions.without:
        if name in additions.requested or name == ASK_USER:
            raise InputError(f"{label}: without.tools cannot leave out {name}, which the arm or a task's user needs.")
        if name not in (names := [*known, *offered, *backends]):
            raise InputError(f"{label}: {no_such_tool(name, names)}")
    return replace(additions, backends={name: backends[name] for name in backends if name not in additions.without})
