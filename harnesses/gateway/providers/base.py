"""What `Model` asks of a provider: one attempt at one call."""

from dataclasses import dataclass
from typing import Protocol

from evaluation.messages import Message
from harnesses.gateway.call import Request, Tokens


@dataclass(frozen=True)
class Reply:
    message: Message
    tokens: Tokens | None
    """None when the provider gave no counts."""
    dropped: tuple[str, ...] = ()


class Provider(Protocol):
    async def complete(self, request: Request) -> Reply:
        """Raises `Transient`, `RequestRefused`, `ContextOverflow` or `ModelUnusable`."""

    async def aclose(self) -> None: ...
