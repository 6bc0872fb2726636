"""One connection to a server: a process that is started and ended, or an HTTP session."""

import asyncio
import os
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Self, TextIO

import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from mcp_tools.core.errors import BackendError
from mcp_tools.sandbox.keeper import kept_command
from mcp_tools.server.user.address import Address, InMemory

START_SECONDS = 120
_LAST_BYTES = 2000


class Connection:
    client: Client

    def __init__(self, label: str, address: Address, quiet: bool) -> None:
        """`quiet` keeps what the server prints off the terminal. Its last line is then part of an error's message."""
        self.tools: list[types.Tool] = []
        self.pid: int | None = None
        """The id of the keeper process that runs the server."""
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
            await self.client.list_tools(cache_mode="bypass")
        except Exception:
            return False
        return True

    async def close(self) -> None:
        """Ends the server and all that it started. That goes on if the caller is cancelled."""
        if not self._ready.done() and not self._release.is_set():
            self._holder.cancel()
        self._release.set()
        await asyncio.shield(asyncio.gather(self._holder, return_exceptions=True))

    def explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        cause = (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
        return f"{cause}; its last words were: {self._last_words}" if self._last_words else cause

    async def _hold(self) -> None:
        async with AsyncExitStack() as stack:
            if isinstance(self._address, InMemory):
                self.client = await stack.enter_async_context(Client(self._address.server, validate_tool_results=False))
            else:
                self.client = await (self._dial(stack) if self._address.url else self._start(stack))
            cursor = None
            while True:
                page = await self.client.list_tools(cursor=cursor)
                self.tools += page.tools
                if not (cursor := page.next_cursor):
                    break
            self._ready.set_result(None)
            await self._release.wait()

    async def _dial(self, stack: AsyncExitStack) -> Client:
        http = httpx2.AsyncClient(headers=self._address.headers, timeout=httpx2.Timeout(30, read=None))
        transport = streamable_http_client(self._address.url, http_client=await stack.enter_async_context(http))
        return await stack.enter_async_context(Client(transport, validate_tool_results=False))

    async def _start(self, stack: AsyncExitStack) -> Client:
        address = self._address
        program = str(Path(address.cwd or ".", address.command).absolute()) if os.sep in address.command else None
        if not shutil.which(program or address.command, path=address.env.get("PATH")):
            raise FileNotFoundError(f"there is no program {address.command}, or it is not executable")
        errors = await stack.enter_async_context(self._error_stream())
        with tempfile.NamedTemporaryFile(prefix="gta-server-") as pid_file:
            command, *arguments = kept_command([address.command, *address.args], pid_file.name)
            started = StdioServerParameters(command=command, args=arguments, env=address.env, cwd=address.cwd)
            client = await stack.enter_async_context(Client(stdio_client(started, errors), validate_tool_results=False))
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
                file.seek(max(0, file.seek(0, os.SEEK_END) - _LAST_BYTES))
                self._last_words = file.read().decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
