"""A task's servers, started in a private copy of its state."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from harnesses.storage.state import copy_state
from mcp_tools.server.toolbox import Toolbox
from mcp_tools.server.user.address import InMemory
from tasks.environment import Environment
from tasks.outside.server import suite_server


@asynccontextmanager
async def started(environment: Environment | None, state: Path, toolbox: Toolbox) -> AsyncIterator[Toolbox]:
    """The tools of one trial. Its servers have ended, and so written all they will, when the context has.

    Raises BackendError or SettingsError if they cannot be started.
    """
    servers: dict[str, object] = {}
    variables: dict[str, str] = {}
    if environment:
        await asyncio.to_thread(copy_state, environment.state, state)
        servers = {name: server.model_dump() for name, server in environment.servers.items()}
        if suite := environment.suite:
            servers[suite.name] = InMemory(server=suite_server(suite, state))
        variables = {"TASK_DIR": str(environment.folder), "STATE_DIR": str(state)}
    async with toolbox.for_trial(servers, state, variables) as tools:
        yield tools
