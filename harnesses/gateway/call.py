"""One model call: what is asked, what comes back, and how it can fail."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from evaluation.messages import Marks, Message, Tool, Usage

ToolChoice = Literal["auto", "none", "required"]


@dataclass(frozen=True)
class Request:
    """What a harness may choose. The model and its sampling are not among these."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    tool_choice: ToolChoice = "auto"
    stop: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None
    """A JSON Schema that the reply's text must fit."""
    parallel_calls: bool = True
    """Whether one reply may hold several tool calls."""
    marks: Marks | None = None
    dropped: tuple[str, ...] = ()
    """What an outside program asked for that these fields cannot hold."""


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


class Transient(Exception):
    """This attempt failed and the next may not."""

    def __init__(self, reason: str, *, retry_after: float = 0, throttled: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.throttled = throttled


class ProviderDown(Exception):
    """The provider kept failing through all retries. It is nobody's score."""


class ModelUnusable(Exception):
    """A wrong key or model name, or no credit: every call would fail, so the run stops."""


class Clock(Protocol):
    """A trial's clock, which is not charged for waiting on the framework."""

    def paused(self) -> AbstractContextManager[None]: ...

    def adjust(self, seconds: float) -> None:
        """Charge time that did not pass, or with a negative number give back time that did."""


class Gate(Protocol):
    """Admits calls to one model, across all the workers of a run."""

    async def enter(self) -> None: ...

    def leave(self, *, tokens: int, throttled: bool) -> None: ...
