"""The three wire formats, as the gateway speaks them to providers."""

from typing import Protocol

from evaluation.messages import Message
from harnesses.gateway.call import Request, Tokens
from harnesses.gateway.settings import Api, ModelSettings
from harnesses.gateway.wire import anthropic, chat, responses
from harnesses.gateway.wire.common import Json


class Format(Protocol):
    URL: str
    PATH: str

    def write_request(self, request: Request, settings: ModelSettings, dropped: list[str]) -> Json:
        """The body of a call. What it cannot hold is added to `dropped`."""

    def has_content(self, event: Json) -> bool:
        """Whether an event of a stream is more than a keep-alive."""

    def join_stream(self, events: list[Json]) -> Json:
        """The body that the reply would have had without streaming."""

    def read_reply(self, body: Json) -> tuple[Message, Tokens | None]: ...


FORMATS: dict[Api, Format] = {"chat": chat, "responses": responses, "anthropic": anthropic}
