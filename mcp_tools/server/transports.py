"""Serving the tools to any MCP client, over stdio or streamable HTTP."""

import asyncio
import hmac
import socket
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from mcp_tools.core.errors import SettingsError, ToolError
from mcp_tools.core.outcome import Picture
from mcp_tools.server.app import build_server
from mcp_tools.server.catalog import all_tools
from mcp_tools.server.toolbox import Outcome, Toolbox, no_such_tool

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def workspace_server(
    toolbox: Toolbox, workspace: Path, category: str | None = None, *, images: bool = False
) -> Server[Any]:
    """The available tools, or those of one category and of the user's own servers, on one workspace."""
    others = {name for name, tool in all_tools().items() if category not in (None, tool.category)}
    names = [name for name in toolbox.backends if name not in others]

    async def call(name: str, arguments: dict[str, Any], _: Mapping[str, Any]) -> Outcome:
        if name not in names and (name in others or name not in toolbox.unavailable):
            return Outcome(no_such_tool(name, names), "invalid")
        outcome = await toolbox.call(name, arguments, workspace=workspace)
        if images and outcome.file:
            return replace(outcome, images=await asyncio.to_thread(_pictures, workspace / outcome.file))
        return outcome

    return build_server(toolbox.listing(names), call)


def _pictures(path: Path) -> tuple[Picture, ...]:
    from mcp_tools.media.images import open_image

    try:
        return (Picture.of(open_image(path, keep_alpha=True)),)
    except ToolError:  # It is a document, a sound or a video.
        return ()


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


async def serve_http(server: Server[Any], host: str, port: int, token: str | None) -> None:
    names = [f"[{name}]" if ":" in name else name for name in LOOPBACK]
    security = TransportSecuritySettings(
        enable_dns_rebinding_protection=True,
        validate_host=host in LOOPBACK,
        allowed_hosts=[f"{name}{suffix}" for name in names for suffix in ("", ":*")],
        allowed_origins=[f"http://{name}{suffix}" for name in names for suffix in ("", ":*")],
    )
    app: ASGIApp = server.streamable_http_app(stateless_http=True, transport_security=security)
    if token:
        app = _requiring(token, app)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise SettingsError(f"Cannot listen on {host}, port {port}: {error}. Choose another --http port.") from None
    with listener:
        # Inherited by each connection. Without it, a reply's second packet waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"[{host}]" if ":" in host else host
        print(f"Serving MCP at http://{address}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
        await uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).serve([listener])


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode(), token.encode()):
                refusal = PlainTextResponse("Send Authorization: Bearer TOKEN.", 401, {"WWW-Authenticate": "Bearer"})
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
