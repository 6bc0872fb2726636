"""What `Model` asks of a provider: one attempt at one call."""

from dataclasses import dataclass
from typing import Protocol

from evaluation.messages import Message
from harnesses.gateway.call import Form, Request, Tokens


@dataclass(frozen=True)
class Reply:
    message: Message
    tokens: Tokens | None
    """None when the provider gave no counts."""
    dropped: tuple[str, ...] = ()
    model: str | None = None
    """What the server says that it ran."""


class Provider(Protocol):
    async def complete(self, request: Request, form: Form, stall: float) -> Reply:
        """Raises what `failures.failure` returns, and `Transient` after `stall` seconds without content."""

    async def aclose(self) -> None: ...
