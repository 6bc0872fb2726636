"""The two doors over HTTP on loopback. A worker has one server, started when a trial first asks for it."""

import asyncio
import secrets
import socket
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from contextvars import Context
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from harnesses.execution.clock import ON_THE_CLOCK
from harnesses.execution.doors import Doors
from harnesses.gateway.call import Completion, Request
from harnesses.trial import Urls
from mcp_tools.server.app import build_server

if TYPE_CHECKING:
    import uvicorn

_IDLE_SECONDS = 3600


@dataclass(frozen=True)
class _Opened:
    doors: Doors
    token: str
    sessions: StreamableHTTPSessionManager
    holder: asyncio.Task[None]


class Loopback:
    def __init__(self) -> None:
        self._by_token: dict[str, _Opened] = {}
        self._by_doors: dict[Doors, _Opened] = {}
        self._lock = asyncio.Lock()
        self._origin = ""
        self._server: tuple[uvicorn.Server, asyncio.Task[None]] | None = None

    async def open(self, doors: Doors) -> Urls:
        with doors.meter.clock.call() as watch, watch.paused():
            async with self._lock:
                try:
                    if not self._server:
                        await self._start()
                except Exception as error:
                    doors.meter.end("infra_error", f"The doors could not be opened on loopback: {error!r}")
                if doors not in self._by_doors:
                    doors.meter.raise_if_stopped()
                    await self._admit(doors)
        return Urls(f"{self._origin}/mcp", f"{self._origin}/v1", self._origin, self._by_doors[doors].token)

    async def close(self, doors: Doors) -> None:
        """The trial's token stops working."""
        if opened := self._by_doors.pop(doors, None):
            del self._by_token[opened.token]
            opened.holder.cancel()
            await asyncio.wait([opened.holder])

    async def aclose(self) -> None:
        if self._server:
            server, serving = self._server
            server.should_exit = server.force_exit = True
            await asyncio.wait([serving])

    async def _admit(self, doors: Doors) -> None:
        sessions = StreamableHTTPSessionManager(build_server(doors.listing, doors.call_tool), stateless=True)
        running = asyncio.Event()

        async def hold() -> None:
            async with sessions.run():
                running.set()
                await asyncio.Event().wait()

        # It has the look of a key, so that it is scrubbed from what an agent prints.
        opened = _Opened(
            doors, f"sk-trial-{secrets.token_hex(24)}", sessions, asyncio.create_task(hold(), context=Context())
        )
        self._by_token[opened.token] = self._by_doors[doors] = opened
        await running.wait()

    async def _start(self) -> None:
        # In a thread, since the imports take long enough to hold up other trials.
        server = await asyncio.to_thread(self._make_server)
        listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
        # Inherited by each connection. Without it, a reply's second packet waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = server, asyncio.create_task(server.serve([listener]), context=Context())

    def _make_server(self) -> "uvicorn.Server":
        import uvicorn

        from harnesses.gateway.endpoint.app import model_app

        models: ASGIApp = model_app(self._chat_for)

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            await (self._serve_mcp if scope["path"].rstrip("/") == "/mcp" else models)(scope, receive, send)

        class Server(uvicorn.Server):
            def capture_signals(self) -> Any:
                """The worker's signals are not the server's to handle."""
                return nullcontext()

        # An idle connection stays open, or it could be closed just as an agent sends its next call on it.
        config = uvicorn.Config(
            app, lifespan="off", ws="none", log_config=None, log_level="critical", timeout_keep_alive=_IDLE_SECONDS
        )
        config.load()
        return Server(config)

    def _serving(self, token: str) -> _Opened | None:
        """The trial that the request in hand is for. From here on, the request's waits are credited to it."""
        if opened := self._by_token.get(token):
            ON_THE_CLOCK.set(opened.doors.meter.clock)
        return opened

    def _chat_for(self, token: str) -> Callable[[Request], Awaitable[Completion]] | None:
        opened = self._serving(token)
        return opened.doors.chat if opened else None

    async def _serve_mcp(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (opened := self._serving(token.strip())):
            await opened.sessions.handle_request(scope, receive, send)
        else:
            refusal = PlainTextResponse("Send the token of a running trial.", 401, {"WWW-Authenticate": "Bearer"})
            await refusal(scope, receive, send)
