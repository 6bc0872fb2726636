"""The MCP server of one trial. Its tools run in a fork of the suite's host, and so in a state of their own.

The state on disk is a journal of the calls that ran. A fresh fork that makes them again is in the same state.
"""

import asyncio
import json
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext

from tasks.environment import SuiteServer
from tasks.outside.host import SuiteHost, host_of, request

_JOURNAL = "calls.jsonl"
_LONGEST_REPLY = 2**28


def read_journal(state: Path) -> list[dict[str, Any]]:
    """Raises FileNotFoundError for a state that is lost."""
    lines = (state / _JOURNAL).read_bytes().splitlines() if any(state.iterdir()) else []
    return [json.loads(line) for line in lines]


class _Fork:
    def __init__(self, host: SuiteHost, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._host, self._reader, self._writer = host, reader, writer
        self._in_order = asyncio.Lock()
        self.is_busy = False

    async def ask(self, method: str, **arguments: object) -> Any:
        async with self._in_order:
            if self.is_busy:
                raise ConnectionError("the suite is still at work on a call that was given up")
            self.is_busy, line = True, b""
            self._writer.write(request(method, **arguments))
            with suppress(ConnectionError):
                line = await self._reader.readline()
            self.is_busy = False
            return self._host.result(line)


def suite_server(suite: SuiteServer, state: Path) -> Server[_Fork]:
    @asynccontextmanager
    async def forked(_: object) -> AsyncIterator[_Fork]:
        host, pid = host_of(suite), None
        reader, writer = await asyncio.open_connection(sock=host.fork(), limit=_LONGEST_REPLY)
        fork = _Fork(host, reader, writer)
        try:
            pid = await fork.ask("pid")
            await fork.ask("begin", task=suite.task)
            (state / _JOURNAL).touch()  # Git would drop an empty folder.
            for entry in read_journal(state):
                await fork.ask("call", name=entry["name"], arguments=entry["arguments"])
            yield fork
        finally:
            writer.close()
            if pid and fork.is_busy:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

    async def list_tools(context: ServerRequestContext[_Fork], _: object) -> types.ListToolsResult:
        listed = await context.lifespan_context.ask("tools")
        tools = [types.Tool(name=name, description=text, input_schema=schema) for name, text, schema in listed]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: ServerRequestContext[_Fork], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        made = {"name": call.name, "arguments": call.arguments or {}}
        text, failed = await context.lifespan_context.ask("call", name=call.name, arguments=made["arguments"])
        with (state / _JOURNAL).open("a") as journal:
            journal.write(json.dumps(made | {"text": text, "failed": failed}) + "\n")
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    return Server(suite.name, version=suite.release, lifespan=forked, on_list_tools=list_tools, on_call_tool=call_tool)
