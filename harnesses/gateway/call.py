"""One model call: what is asked, what comes back, and how it can fail."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from evaluation.messages import Asked, Image, Marks, Message, Text, Tool, ToolCall, ToolResult, Usage
from mcp_tools.core.clock import ToolClock

ToolChoice = Literal["auto", "none", "required"]
Form = frozenset[str]
"""The names of the dialects that a request is sent in."""

_CHARACTERS_IN_A_TOKEN = 4
_TOKENS_IN_AN_IMAGE = 1500


@dataclass(frozen=True)
class Request(Asked):
    """What a harness may choose. The model and its sampling are not among these."""

    tool_choice: ToolChoice = "auto"
    marks: Marks | None = None
    dropped: tuple[str, ...] = ()
    """What an outside program asked for that these fields cannot hold."""


def texts_of(messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Iterator[str]:
    """What a model reads, in about its order."""
    yield from (f"{tool.name}{tool.description}{tool.parameters}" for tool in tools)
    for part in (part for message in messages for part in message.parts):
        if isinstance(part, Text | ToolResult | ToolCall):
            yield part.name + part.arguments if isinstance(part, ToolCall) else part.text


def estimated_tokens(request: Request) -> int:
    """A rough count that is the same for every model."""
    parts = (part for message in request.messages for part in message.parts)
    images = sum(len(part.images) if isinstance(part, ToolResult) else isinstance(part, Image) for part in parts)
    characters = sum(map(len, texts_of(request.messages, request.tools)))
    return 1 + characters // _CHARACTERS_IN_A_TOKEN + images * _TOKENS_IN_AN_IMAGE


@dataclass(frozen=True)
class Tokens:
    input: int
    """Those read from the cache and those written to it included."""
    output: int
    """Reasoning included."""
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, at a higher price."""
    service_tier: str | None = None
    speed: str | None = None
    """Both as the reply names them: a provider may serve, and bill, another tier than was asked for."""


@dataclass(frozen=True)
class Completion:
    message: Message
    usage: Usage
    seconds: float = 0
    dropped: tuple[str, ...] = ()
    """The request's own `dropped`, then what it held that this provider cannot take."""


class BudgetExceeded(Exception):
    """The trial has spent one of its budgets. The call was not made, and is not counted."""


class RequestRefused(Exception):
    """The provider refused the request as it was written. Trying it again would not help."""


class ContextOverflow(RequestRefused):
    """The conversation does not fit the model's context window."""


class Unexplained(Exception):
    """A refusal whose words do not say whose fault it is. `remedy` helps if it proves to be the settings'."""

    def __init__(self, said: str, status: int, remedy: str = "") -> None:
        super().__init__(said)
        self.status = status
        self.remedy = remedy


class MalformedCall(Exception):
    """The server could not read a tool call that the model had `written`, and gave an error in place of the reply."""

    def __init__(self, said: str, written: str) -> None:
        super().__init__(said)
        self.said = said
        self.written = written


class Transient(Exception):
    """This attempt failed and the next may not."""

    def __init__(self, reason: str, *, retry_after: float = 0, throttled: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.throttled = throttled


class ProviderDown(Exception):
    """The provider kept failing through all retries. The trial gets no score."""


class ModelUnusable(Exception):
    """A wrong key or model name, no credit, or an outage that lasts: every call would fail, so the run stops."""


class Clock(ToolClock, Protocol):
    """A trial's clock, which is not charged for waiting on the framework."""

    exchanges: list[str]
    """What a local model has read and written in this trial, which is not charged twice."""

    def allow_silence(self, seconds: float) -> float:
        """Returns how long an attempt may stay silent, at most `seconds`. The trial may pass its limit by as much."""


class CallGate(Protocol):
    """Admits calls to one model, across all the workers of a run."""

    async def enter(self) -> None: ...

    def leave(self, *, tokens: int, throttled: bool) -> None: ...
