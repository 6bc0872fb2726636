"""One of the user's servers. It is started again when it has died, or may be blocked."""

import asyncio
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mcp import MCPError, types

from mcp_tools.core.clock import ToolClock
from mcp_tools.core.errors import BackendError, InvalidCall, ToolError
from mcp_tools.core.hashes import hash_of
from mcp_tools.core.load import SAMPLE_SECONDS
from mcp_tools.core.outcome import Outcome
from mcp_tools.server.core_queue import core_taken
from mcp_tools.server.user.address import Address, InMemory
from mcp_tools.server.user.connection import Connection
from mcp_tools.server.user.results import outcome_of
from mcp_tools.server.user.schemas import Schema
from mcp_tools.server.user.traffic import Traffic

WORKSPACE_META = "gta-harness/workspace"
CALL_SECONDS = 600
BLOCKED_SECONDS = 15
"""How long a server may leave the calls of several trials unanswered, along with a probe."""


class UserServer:
    def __init__(self, label: str, address: Address, *, shared: bool) -> None:
        self.label = label
        self.address = address
        self.is_verbatim = isinstance(address, InMemory)
        self.tools: dict[str, types.Tool] = {}
        self.backend = ""
        self.disturbed: set[Path] = set()
        """The workspaces of trials that may have lost a call through another trial's doing."""
        self._shared = shared
        self._inputs: dict[str, Schema] = {}
        self._outputs: dict[str, Schema] = {}
        self._lock = asyncio.Lock()
        self._traffic: Traffic | None = None

    def private_copy(self) -> "UserServer":
        """A copy for one trial, whose server starts at its first call."""
        copy = UserServer(self.label, self.address, shared=False)
        copy.tools, copy.backend, copy._inputs, copy._outputs = self.tools, self.backend, self._inputs, self._outputs
        return copy

    async def start(self) -> None:
        """Start it, and learn its tools."""
        connection = (await self._connected()).connection
        for tool in connection.tools:
            name = tool.name
            self.tools[name] = types.Tool(name=name, description=tool.description, input_schema=tool.input_schema)
            if not self.is_verbatim:
                self._inputs[name] = Schema(tool.input_schema)
            if tool.output_schema is not None:
                self._outputs[name] = Schema(tool.output_schema)
        # The hash makes a resumed run notice tools that were edited under the same version.
        listed = "".join(self.tools[name].model_dump_json() for name in sorted(self.tools))
        info = connection.client.server_info
        words = ["MCP server", *([info.name, info.version] if info else [])]
        self.backend = f"{' '.join(filter(None, words))} ({hash_of(listed)[:8]})"

    async def close(self) -> None:
        if self._traffic:
            await self._traffic.connection.close()

    async def call(self, name: str, arguments: dict[str, Any], workspace: Path, clock: ToolClock | None) -> Outcome:
        with clock.paused() if clock else nullcontext():
            schema = self._inputs.get(name)
            is_refused = schema and schema.problem(arguments)
            if schema and is_refused and (problem := schema.problem(arguments := schema.mended(arguments))):
                raise InvalidCall(f"Invalid arguments: {problem}.")
            traffic = await self._connected()
            try:
                result = await self._send(traffic, name, arguments, workspace, clock)
            except ToolError:
                raise
            except Exception as error:
                raise await self._blame(error, traffic.connection, workspace) from None
        outcome = outcome_of(result)
        if name in self._outputs and not result.is_error:
            data = result.structured_content
            if problem := self._outputs[name].problem(data):
                problem = "it has no structured content" if data is None else problem
                text = f"The result of {name} does not fit its output schema: {problem}.\n{outcome.text}"
                return replace(outcome, text=text, error="failed")
        return outcome

    async def _send(
        self, traffic: Traffic, name: str, arguments: dict[str, Any], workspace: Path, clock: ToolClock | None
    ) -> types.CallToolResult:
        meta: Any = {WORKSPACE_META: str(workspace)}
        with traffic.call(workspace, clock) as time:
            request = asyncio.create_task(traffic.connection.client.call_tool(name, arguments, meta=meta))
            try:
                while not (await asyncio.wait([request], timeout=SAMPLE_SECONDS))[0]:
                    traffic.update(time)
                    if time.charged >= CALL_SECONDS:
                        raise ToolError(f"{name} was stopped at its time limit of {CALL_SECONDS} seconds.")
                    if time.noted >= BLOCKED_SECONDS:
                        raise TimeoutError(f"it answered nothing for {BLOCKED_SECONDS} seconds")
            finally:
                if request.cancel():
                    # Even a server that answers probes can hold one call up behind another's lock.
                    if traffic.in_company(time):
                        self.disturbed.add(workspace)
                    traffic.abandoned.add(workspace)
            return request.result()

    async def _blame(self, error: Exception, connection: Connection, workspace: Path) -> Exception:
        """The error to report. Over HTTP an outage looks like a tool that raised, so a probe tells them apart."""
        closed = isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED
        if not closed and not isinstance(error, TimeoutError):
            with suppress(TimeoutError):
                if await asyncio.wait_for(connection.answers(), BLOCKED_SECONDS):
                    return ToolError(error.message if isinstance(error, MCPError) else f"{connection.explain(error)}.")
        # The call may have had effects, so it is not sent again. The next one connects afresh.
        if self._shared:
            self.disturbed.add(workspace)
        await connection.close()
        return BackendError(f"The MCP server {self.label} failed: {connection.explain(error)}.")

    async def _connected(self) -> Traffic:
        async with self._lock:
            if traffic := self._traffic:
                if traffic.connection.alive and not traffic.abandoned:
                    return traffic
                await traffic.idle.wait()
                await traffic.connection.close()
            # Many that start at once would slow each other towards the limit on a start.
            async with nullcontext() if self._shared or not self.address.command else core_taken():
                self._traffic = Traffic(await Connection(self.label, self.address, quiet=not self._shared).opened())
            return self._traffic
