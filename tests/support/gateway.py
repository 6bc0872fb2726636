"""What the gateway's tests share."""

import asyncio
import socket
from contextlib import asynccontextmanager, contextmanager

import pytest
import uvicorn

from evaluation.messages import Image, Message, Tool
from harnesses.gateway.call import Request
from harnesses.gateway.settings import ModelSettings
from tasks.spec import Spec
from tests.support.model_server import APIS

each_api = pytest.mark.parametrize("api", APIS)
streamed_or_not = pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])

SCHEMA = {"type": "object", "properties": {"expression": {"type": "string"}}}
CALCULATOR = Tool("Calculator", "Evaluates an expression.", SCHEMA)
PICTURE = Image(b"\x89PNG not much of one")
PICTURE_BASE64 = "iVBORyBub3QgbXVjaCBvZiBvbmU="
TOKEN = "the-trials-token"
HELLO = Request((Message.user("Hello?"),))


def settings(spec):
    return ModelSettings.parse(Spec.parse(spec))


class Stopwatch:
    """A clock that notes what it is told."""

    def __init__(self):
        self.pauses = 0
        self.adjustments = []
        self.exchanges = []

    @contextmanager
    def paused(self):
        self.pauses += 1
        yield

    def adjust(self, seconds):
        self.adjustments.append(seconds)

    def allow_silence(self, seconds):
        return seconds


@asynccontextmanager
async def serving(app):
    """Runs an ASGI app on loopback, in this event loop, and yields its origin."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(app, lifespan="off", log_config=None, ws="none")
        config.load()
        http = uvicorn.Server(config)
        connections = await asyncio.get_running_loop().create_server(
            lambda: config.http_protocol_class(config=config, server_state=http.server_state, app_state={}),
            sock=listener,
        )
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            connections.close()
            for connection in list(http.server_state.connections):
                connection.shutdown()
            await asyncio.gather(*http.server_state.tasks)
