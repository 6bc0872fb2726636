"""One connection to a server: a process that is started and ended, or an HTTP session."""

import asyncio
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Self, TextIO

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from mcp_tools.core.errors import BackendError
from mcp_tools.sandbox.forked_servers import forkable, stand_in
from mcp_tools.sandbox.keeper import LAST_BYTES, MOST_MESSAGE_BYTES, kept_command
from mcp_tools.server.user.address import Address, InMemory
from mcp_tools.server.user.http_client import PatientClient, status_of
from mcp_tools.server.user.listing import resource_tool, tools_of

START_SECONDS = 120
_FALLBACK_SECONDS = 10
_VAGUE = ("Server returned an error response", "Not Found")
"""All that the SDK says of an error status."""

# The SDK logs a traceback for a server's fault, which is reported here in a line.
for _transport in ("stdio", "sse", "streamable_http"):
    logging.getLogger(f"mcp.client.{_transport}").setLevel(logging.CRITICAL)


class Connection:
    client: Client

    def __init__(self, label: str, address: Address, quiet: bool) -> None:
        """`quiet` keeps what the server prints off the terminal. Its last line is then part of an error's message."""
        self.tools: list[types.Tool] = []
        self.pid: int | None = None
        """The id of the keeper process that runs the server."""
        self.http: PatientClient | None = None
        self.reads_resources = False
        """Whether it has no tools, so that `tools` holds ours for its resources."""
        self.questions = 0
        """How often it has asked for a user's answer or a model's reply, and been refused."""
        self._has_announced = False
        self._label = label
        self._address = address
        self._quiet = quiet
        self._last_words = ""
        self._ready: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._release = asyncio.Event()
        # A task of its own owns the transport, because one that breaks cancels the task that opened it.
        self._holder = asyncio.create_task(self._hold())

    async def opened(self) -> Self:
        try:
            await asyncio.wait([self._ready, self._holder], timeout=START_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        finally:
            error = self._holder.exception() if self._holder.done() else None
            if not self._ready.done():
                await self.close()
        if not self._ready.done():
            cause = self.explain(error) if error else f"no answer in {START_SECONDS} seconds"
            raise BackendError(f"Cannot reach the MCP server {self._label}: {cause}.")
        return self

    @property
    def alive(self) -> bool:
        with suppress(ProcessLookupError):
            if self.pid:
                os.kill(self.pid, 0)
            return not (self._release.is_set() or self._holder.done())
        return False

    async def answers(self) -> bool:
        """Whether the server answers a probe. It waits for as long as the server is blocked."""
        try:
            await (self.client.list_resources if self.reads_resources else self.client.list_tools)(cache_mode="bypass")
        except Exception:
            return False
        return True

    async def close(self) -> None:
        """Ends the server and all that it started. That goes on if the caller is cancelled."""
        if not self._ready.done() and not self._release.is_set():
            self._holder.cancel()
        self._release.set()
        await asyncio.shield(asyncio.gather(self._holder, return_exceptions=True))

    async def list_again(self) -> bool:
        """Whether its tools have changed. It is asked, since an announcement may come after the call's result."""
        declared = self.client.server_capabilities.tools
        if not (self._has_announced or (declared and declared.list_changed)) or self.reads_resources:
            return False
        before, self.tools = self.tools, await tools_of(self.client)
        return self.tools != before

    def explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
        refusal = error.response if isinstance(error, httpx2.HTTPStatusError) else self.http and self.http.refusal
        if refusal and (not isinstance(error, MCPError) or error.code == types.CONNECTION_CLOSED or cause in _VAGUE):
            return status_of(refusal)
        return f"{cause}; its last words were: {self._last_words}" if self._last_words else cause

    async def _hold(self) -> None:
        async with AsyncExitStack() as stack:
            if isinstance(self._address, InMemory):
                self.client = await self._enter(stack, self._address.server)
            else:
                self.client = await (self._dial(stack) if self._address.url else self._start(stack))
            self.tools = await tools_of(self.client)
            offers = self.client.server_capabilities
            if not self.tools and offers.resources is not None:
                self.tools, self.reads_resources = [resource_tool(self.client)], True
            self._ready.set_result(None)
            await self._release.wait()

    async def _enter(self, stack: AsyncExitStack, server: Any, mode: str = "auto") -> Client:
        async def hear(message: object) -> None:
            self._has_announced |= isinstance(message, types.ToolListChangedNotification)

        client = Client(server, mode=mode, message_handler=hear, validate_tool_results=False)
        refuse = (await stack.enter_async_context(client)).session.dispatch_input_request

        async def count(context: Any, request: Any) -> Any:
            self.questions += not isinstance(request, types.ListRootsRequest)
            return await refuse(context, request)

        # A callback would declare the capability, and a server that can do without a user would then ask for one.
        client.session.dispatch_input_request = count  # type: ignore[method-assign,assignment]
        return client

    async def _dial(self, stack: AsyncExitStack) -> Client:
        """A server that refuses the first message may speak the older transport, as the specification foresees."""
        url, failure = self._address.url, None
        if self._address.type != "sse":
            self.http = await stack.enter_async_context(PatientClient(self._address.headers))
            try:
                transport = streamable_http_client(url, http_client=self.http, max_sse_event_size=MOST_MESSAGE_BYTES)
                return await self._enter(stack, transport)
            except Exception as error:
                if not (self.http.refusal and self.http.refusal.status_code in (400, 404, 405)):
                    raise
                failure = BackendError(self.explain(error))
        self.http = http = PatientClient(self._address.headers)
        older = sse_client(url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=MOST_MESSAGE_BYTES)
        try:
            async with asyncio.timeout(_FALLBACK_SECONDS if failure else None):
                return await self._enter(stack, older, "legacy")
        except Exception as error:
            raise failure or error from None

    async def _start(self, stack: AsyncExitStack) -> Client:
        address, cwd = self._address, Path(self._address.cwd or ".")
        program = str((cwd / address.command).absolute()) if os.sep in address.command else None
        if not (found := shutil.which(program or address.command, path=address.env.get("PATH"))):
            raise FileNotFoundError(f"there is no program {address.command}, or it is not executable")
        errors = await stack.enter_async_context(self._error_stream())
        with tempfile.NamedTemporaryFile(prefix="gta-server-") as pid_file:
            # Only a trial's own server is quiet. One that trials share starts too seldom to gain.
            if self._quiet and (words := forkable(Path(found).absolute(), address.args, cwd, address.env)):
                command, errors = await stack.enter_async_context(stand_in(words, pid_file.name, errors))
            else:
                command = kept_command([address.command, *address.args], pid_file.name, quiet=self._quiet)
            started = StdioServerParameters(command=command[0], args=command[1:], env=address.env, cwd=address.cwd)
            client = await self._enter(stack, stdio_client(started, errors))
            self.pid = int(pid_file.read())
        return client

    @asynccontextmanager
    async def _error_stream(self) -> AsyncIterator[TextIO]:
        if not self._quiet and sys.__stderr__:
            yield sys.__stderr__
            return
        file: Any
        with tempfile.TemporaryFile() as file:
            try:
                yield file
            finally:
                file.seek(max(0, file.seek(0, os.SEEK_END) - LAST_BYTES))
                self._last_words = file.read().decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
