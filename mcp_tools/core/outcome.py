"""What a call comes to."""

from dataclasses import dataclass
from typing import Literal

from mcp_tools.core.text import well_formed

MAX_RESULT_CHARS = 20_000


@dataclass(frozen=True)
class Picture:
    """An image in the result of a user's own server."""

    media_type: str
    data: str
    """Base64."""


@dataclass(frozen=True)
class Outcome:
    text: str
    error: Literal["invalid", "failed", "backend"] | None = None
    """The tool or its arguments were wrong; the tool could not do what was asked; its backend was down."""
    cached: bool = False
    images: tuple[Picture, ...] = ()


def cut(text: str) -> str:
    """Text that is safe to send: of bounded length, and without the lone surrogates that UTF-8 cannot encode."""
    if len(text) > MAX_RESULT_CHARS:
        notice = f"[Cut at {MAX_RESULT_CHARS:,} of {len(text):,} characters. Ask for a smaller part to read on.]"
        text = f"{text[:MAX_RESULT_CHARS]}\n{notice}"
    return well_formed(text)
