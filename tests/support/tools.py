"""Calls tools through a real MCP client.

async with connect(tmp_path, search="corpus") as tools:
    assert await tools.text("Calculator", expression="1 + 1") == "2"
"""

import os
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

from mcp import Client

from mcp_tools.core.cache import FolderCache
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.tool import Context
from mcp_tools.core.workspace import Workspace
from mcp_tools.server.app import build_server
from mcp_tools.server.execution import execute
from mcp_tools.server.toolbox import Outcome, Toolbox


@dataclass
class Tools:
    client: Client
    toolbox: Toolbox
    workspace: Path
    outcomes: list[Outcome] = field(default_factory=list)

    async def call(self, name, /, **arguments):
        """The call's `Outcome`, once it is seen to be what the client received."""
        result = await self.client.call_tool(name, arguments)
        received = (result.content[0].text, result.is_error)
        return next(outcome for outcome in reversed(self.outcomes) if (outcome.text, bool(outcome.error)) == received)

    async def text(self, name, /, **arguments):
        """The result of a call that must succeed."""
        outcome = await self.call(name, **arguments)
        assert outcome.error is None, outcome.text
        return outcome.text

    async def file(self, name, /, **arguments):
        """The file that a call made."""
        path = self.workspace / (await self.text(name, **arguments)).splitlines()[0]
        assert path.is_file(), path
        return path

    async def error(self, name, /, **arguments):
        """The message of a call that must fail by the caller's fault."""
        outcome = await self.call(name, **arguments)
        assert outcome.error in ("invalid", "failed"), outcome
        return outcome.text


@asynccontextmanager
async def connect(workspace, *, corpus=None, cache=None, clock=None, **settings):
    """Enter it in the test itself: an async fixture would leave it in another task than the one that entered."""
    outcomes = []
    async with Toolbox(ToolSettings(**settings), cache) as toolbox:

        async def call(name, arguments, meta):
            outcome = await toolbox.call(name, arguments, workspace=workspace, corpus=corpus, clock=clock)
            outcomes.append(outcome)
            return outcome

        listing = toolbox.listing(toolbox.for_corpus() if corpus else None)
        async with Client(build_server(listing, call)) as client:
            yield Tools(client, toolbox, workspace, outcomes)


def run(a_tool, folder, arguments=None, *, cache=None, clock=None, backend="test"):
    """One call of a tool that is in no catalog."""
    folder.mkdir(exist_ok=True)
    context = Context(ToolSettings(), Workspace(folder))
    return execute(a_tool, arguments or {}, context, backend=backend, cache=cache or FolderCache(), clock=clock)


class Clock:
    def __init__(self):
        self.pauses = 0
        self.seconds = 0

    @contextmanager
    def paused(self):
        self.pauses += 1
        try:
            yield
        finally:
            self.pauses -= 1

    def adjust(self, seconds):
        self.seconds += seconds


def still_time(monkeypatch):
    """The time that tools are charged by stands still, until a test moves `now`."""
    time = SimpleNamespace(now=0)
    for name in ("unloaded_time", "processor_time"):
        monkeypatch.setattr(f"mcp_tools.server.execution.{name}", lambda: lambda: time.now)
    return time


@contextmanager
def http_server(workspace, *flags, **environment):
    """`python -m mcp_tools --http` in a process of its own. Yields its URL."""
    command = [sys.executable, "-m", "mcp_tools", "--workspace", workspace, "--http", "0", *flags]
    with subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            announcement = process.stderr.readline()
            assert announcement.startswith("Serving MCP at"), announcement
            yield announcement.split()[-1]
        finally:
            process.terminate()
