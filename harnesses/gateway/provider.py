"""What `Model` asks of a provider: one attempt at one call."""

from dataclasses import dataclass
from typing import Protocol

from evaluation.messages import Message
from harnesses.gateway.call import Request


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
class Reply:
    message: Message
    tokens: Tokens | None
    """None when the provider gave no counts."""
    dropped: tuple[str, ...] = ()


class Transient(Exception):
    """This attempt failed and the next may not."""

    def __init__(self, reason: str, *, retry_after: float = 0, throttled: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.throttled = throttled


class Provider(Protocol):
    async def complete(self, request: Request) -> Reply:
        """Raises `Transient`, `RequestRefused`, `ContextOverflow` or `ModelUnusable`."""

    async def aclose(self) -> None: ...
