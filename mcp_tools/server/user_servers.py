"""The user's own MCP servers, whose tools are offered beside ours."""

import asyncio
import hashlib
import json
import os
import shlex
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import httpx2
from jsonschema import exceptions, validators
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client
from pydantic import BaseModel, ValidationError

from mcp_tools.core.errors import BackendError, InvalidCall, SettingsError, ToolError
from mcp_tools.core.outcome import Outcome, Picture
from mcp_tools.core.workspace import Workspace

WORKSPACE_META = "gta-harness/workspace"
START_SECONDS = 120
CALL_SECONDS = 600


class Address(BaseModel):
    """An entry of `mcpServers`, as other MCP clients write it."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Client]:
        if self.url:
            async with (
                httpx2.AsyncClient(headers=_expanded(self.headers), timeout=httpx2.Timeout(30, read=None)) as http,
                Client(streamable_http_client(os.path.expandvars(self.url), http_client=http)) as client,
            ):
                yield client
        else:
            program = StdioServerParameters(command=self.command, args=self.args, env=_expanded(self.env), cwd=self.cwd)
            async with Client(program) as client:
                yield client


class UserServer:
    def __init__(self, label: str, address: Address) -> None:
        self.label = label
        self.tools: dict[str, types.Tool] = {}
        self.backend = ""
        self._address = address
        self._lock = asyncio.Lock()
        self._client: Client | None = None
        self._holder: asyncio.Task[None] | None = None
        self._release = asyncio.Event()

    async def __aenter__(self) -> Self:
        try:
            await self._connected()
        except BackendError as error:
            raise SettingsError(f"{error} Check --mcp-server.") from error
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._disconnect()

    async def call(self, name: str, arguments: dict[str, Any], workspace: Workspace) -> Outcome:
        schema = self.tools[name].input_schema
        if problem := exceptions.best_match(validators.validator_for(schema)(schema).iter_errors(arguments)):
            place = "".join(f"{step}: " for step in problem.path)
            raise InvalidCall(f"Invalid arguments: {place}{problem.message}.")
        client = await self._connected()
        meta: Any = {WORKSPACE_META: str(workspace.root)}
        try:
            return _outcome(await client.call_tool(name, arguments, CALL_SECONDS, meta=meta))
        except MCPError as error:
            if error.code == types.REQUEST_TIMEOUT:
                raise ToolError(f"{name} was stopped at its time limit of {CALL_SECONDS} seconds.") from None
            if error.code != types.CONNECTION_CLOSED and await _answers(client):
                raise ToolError(error.message) from None
            failure: Exception = error
        except Exception as error:
            failure = error
        # The call may have had effects, so it is not sent again. The next one connects afresh.
        async with self._lock:
            if self._client is client:
                await self._disconnect()
        raise BackendError(f"The MCP server {self.label} failed: {_cause(failure)}.")

    async def _connected(self) -> Client:
        async with self._lock:
            if self._client and self._holder and not self._holder.done():
                return self._client
            await self._disconnect()
            ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
            self._release.clear()
            self._holder = holder = asyncio.create_task(self._hold(ready))
            either: list[asyncio.Future[Any]] = [ready, holder]
            await asyncio.wait(either, timeout=START_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if not ready.done():
                error = holder.exception() if holder.done() else None
                await self._disconnect()
                cause = _cause(error) if error else f"no answer in {START_SECONDS} seconds"
                raise BackendError(f"Cannot reach the MCP server {self.label}: {cause}.")
            self._client = ready.result()
            return self._client

    async def _hold(self, ready: asyncio.Future[Client]) -> None:
        """A task of its own owns the connection, because a transport that breaks cancels the task that opened it."""
        async with self._address.connect() as client:
            if not self.backend:
                await self._learn(client)
            ready.set_result(client)
            await self._release.wait()

    async def _learn(self, client: Client) -> None:
        cursor = None
        while True:
            page = await client.list_tools(cursor=cursor)
            for tool in page.tools:
                self.tools[tool.name] = types.Tool(
                    name=tool.name, description=tool.description, input_schema=tool.input_schema
                )
            if not (cursor := page.next_cursor):
                break
        # The hash makes a resumed run notice tools that were edited under the same version.
        listed = "".join(self.tools[name].model_dump_json() for name in sorted(self.tools))
        info = client.server_info
        words = ["MCP server", *([info.name, info.version] if info else [])]
        self.backend = f"{' '.join(filter(None, words))} ({hashlib.sha256(listed.encode()).hexdigest()[:8]})"

    async def _disconnect(self) -> None:
        holder, connected, self._holder, self._client = self._holder, self._client, None, None
        if holder:
            self._release.set()
            if not connected:
                holder.cancel()
            await asyncio.gather(holder, return_exceptions=True)


def user_servers(specs: Iterable[str]) -> list[UserServer]:
    return [server for spec in specs for server in _parse(spec.strip())]


def _parse(spec: str) -> list[UserServer]:
    if spec.startswith(("http://", "https://")):
        return [UserServer(f"at {urlsplit(spec).netloc.rpartition('@')[2]}", Address(url=spec))]
    try:
        words = shlex.split(spec)
    except ValueError as error:
        raise SettingsError(f"--mcp-server is not a command line: {error}.") from None
    if spec.lower().endswith(".json") and (len(words) == 1 or Path(spec).is_file()):
        return _from_file(Path(spec))
    if not words:
        raise SettingsError("--mcp-server is empty. Give a URL, a command line or a JSON file of mcpServers.")
    return [UserServer(" ".join(Path(word).name for word in words[:2]), Address(command=words[0], args=words[1:]))]


def _from_file(path: Path) -> list[UserServer]:
    try:
        content = json.loads(path.expanduser().read_bytes())
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read the MCP servers in {path}: {error}.") from None
    entries = content.get("mcpServers", content.get("servers")) if isinstance(content, dict) else None
    if not isinstance(entries, dict) or not entries:
        raise SettingsError(f'{path} lists no servers. Write {{"mcpServers": {{"NAME": {{"command": ...}}}}}}.')
    servers = []
    for label, entry in entries.items():
        try:
            address = Address.model_validate(entry)
        except ValidationError as error:
            problem = error.errors()[0]
            raise SettingsError(": ".join(map(str, [path, label, *problem["loc"], problem["msg"]]))) from None
        if bool(address.command) == bool(address.url):
            raise SettingsError(f'{path}: {label} needs either "command" or "url".')
        servers.append(UserServer(label, address))
    return servers


def _outcome(result: types.CallToolResult) -> Outcome:
    lines, images = [], []
    for block in result.content:
        if isinstance(block, types.TextContent):
            lines.append(block.text)
        elif isinstance(block, types.ImageContent):
            images.append(Picture(block.mime_type, block.data))
        elif isinstance(block, types.ResourceLink):
            lines.append(str(block.uri))
        elif isinstance(block, types.EmbeddedResource) and isinstance(block.resource, types.TextResourceContents):
            lines.append(block.resource.text)
        else:
            lines.append(f"[{block.type} content left out]")
    if not lines and result.structured_content is not None:
        lines.append(json.dumps(result.structured_content, ensure_ascii=False))
    return Outcome("\n".join(lines), "failed" if result.is_error else None, images=tuple(images))


async def _answers(client: Client) -> bool:
    """Over HTTP, an outage and a tool that raised arrive as the same error."""
    try:
        await asyncio.wait_for(client.list_tools(cache_mode="bypass"), 10)
    except Exception:
        return False
    return True


def _expanded(values: Mapping[str, str]) -> dict[str, str]:
    return {name: os.path.expandvars(value) for name, value in values.items()}


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (str(error) or type(error).__name__).splitlines()[0].rstrip(".")
