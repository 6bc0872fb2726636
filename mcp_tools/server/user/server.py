"""One of the user's servers. It is started again when it has died, or may be blocked."""

import asyncio
import re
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
from mcp_tools.server.user.listing import read_resource
from mcp_tools.server.user.results import outcome_of
from mcp_tools.server.user.schemas import Schema
from mcp_tools.server.user.traffic import Traffic

WORKSPACE_META = "gta-harness/workspace"
CALL_SECONDS = 600
BLOCKED_SECONDS = 15
"""How long a server may leave the calls of several trials unanswered, along with a probe."""
_NEEDS_A_USER = (types.MISSING_REQUIRED_CLIENT_CAPABILITY, types.URL_ELICITATION_REQUIRED)
_COULD_NOT_ASK = re.compile(r"elicitation/create|not support (\w+ )?elicitation")
"""How servers that are built on the SDKs fail when they find that they cannot ask."""


class UserServer:
    def __init__(self, label: str, address: Address, *, shared: bool) -> None:
        self.label = label
        self.address = address
        self.is_verbatim = isinstance(address, InMemory)
        self.tools: dict[str, types.Tool] = {}
        """Replaced, and never changed in place, when a call has changed them."""
        self.backend = self.instructions = ""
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
        copy.instructions = self.instructions
        return copy

    async def start(self) -> None:
        """Start it, and learn its tools."""
        connection = (await self._connected()).connection
        self._learn(connection.tools)
        self.instructions = (connection.client.instructions or "").strip()
        # The hash makes a resumed run notice tools that were edited under the same version.
        listed = "".join(self.tools[name].model_dump_json() for name in sorted(self.tools))
        info = connection.client.server_info
        words = ["MCP server", *([info.name, info.version] if info else [])]
        self.backend = f"{' '.join(filter(None, words))} ({hash_of(listed)[:8]})"

    def _learn(self, tools: list[types.Tool]) -> None:
        self.tools = {
            tool.name: types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema)
            for tool in tools
        }
        self._inputs = {} if self.is_verbatim else {tool.name: Schema(tool.input_schema) for tool in tools}
        self._outputs = {tool.name: Schema(tool.output_schema) for tool in tools if tool.output_schema is not None}

    async def close(self) -> None:
        if self._traffic:
            await self._traffic.connection.close()

    async def call(self, name: str, arguments: dict[str, Any], workspace: Path, clock: ToolClock | None) -> Outcome:
        with clock.paused() if clock else nullcontext():
            schema, promised = self._inputs.get(name), self._outputs.get(name)
            is_refused = schema and schema.problem(arguments)
            if schema and is_refused and (problem := schema.problem(arguments := schema.mended(arguments))):
                raise InvalidCall(f"Invalid arguments: {problem}.")
            traffic = await self._connected()
            connection, questions = traffic.connection, traffic.connection.questions
            try:
                result = await self._send(traffic, name, arguments, workspace, clock)
            except ToolError:
                raise
            except Exception as error:
                was_told = isinstance(error, MCPError) and error.code in _NEEDS_A_USER
                self._check_not_asked(str(error), was_told or connection.questions > questions)
                raise await self._blame(error, connection, workspace) from None
            outcome = outcome_of(result)
            if result.is_error:
                self._check_not_asked(outcome.text, connection.questions > questions)
            # A shared server must offer the same to all trials. If it has failed since, the next call finds that out.
            with suppress(Exception):
                if not self._shared and await asyncio.wait_for(connection.list_again(), BLOCKED_SECONDS):
                    self._learn(connection.tools)
        if promised and not result.is_error:
            data = result.structured_content
            if problem := promised.problem(data):
                problem = "it has no structured content" if data is None else problem
                text = f"The result of {name} does not fit its output schema: {problem}.\n{outcome.text}"
                return replace(outcome, text=text, error="failed")
        return outcome

    async def _send(
        self, traffic: Traffic, name: str, arguments: dict[str, Any], workspace: Path, clock: ToolClock | None
    ) -> types.CallToolResult:
        meta: Any = {WORKSPACE_META: str(workspace)}
        with traffic.call(workspace, clock) as time:
            client = traffic.connection.client
            request = asyncio.create_task(
                read_resource(client, arguments.get("uri"))
                if traffic.connection.reads_resources
                else client.call_tool(name, arguments, meta=meta)
            )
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

    def _check_not_asked(self, failure: str, has_asked: bool) -> None:
        if has_asked or _COULD_NOT_ASK.search(failure):
            raise BackendError(
                f"The MCP server {self.label} needs an answer from the client's user or model (elicitation or "
                "sampling), and a trial gives none. Start it so that it does not ask."
            ) from None

    async def _blame(self, error: Exception, connection: Connection, workspace: Path) -> Exception:
        """The error to report. Over HTTP an outage looks like a tool that raised, so a probe tells them apart."""
        closed = isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED
        if not closed and not isinstance(error, TimeoutError):
            is_servers_own = isinstance(error, MCPError) and not (connection.http and connection.http.refusal)
            said = str(error) if is_servers_own else f"{connection.explain(error)}."
            with suppress(TimeoutError):
                if await asyncio.wait_for(connection.answers(), BLOCKED_SECONDS):
                    return ToolError(said)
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
