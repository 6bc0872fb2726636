"""The result of a tool call."""

import io
from base64 import b64encode
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

from mcp_tools.core.text import well_formed

if TYPE_CHECKING:
    from PIL import Image

MAX_RESULT_CHARS = 20_000
MAX_PICTURE_SIDE = 1568


@dataclass(frozen=True)
class Picture:
    """An image in a result."""

    media_type: str
    data: str
    """Base64."""

    @classmethod
    def of(cls, image: "Image.Image") -> Self:
        """As a PNG of a size that providers take."""
        image, file = image.convert("RGBA" if image.has_transparency_data else "RGB"), io.BytesIO()
        image.thumbnail((MAX_PICTURE_SIDE, MAX_PICTURE_SIDE))
        image.save(file, "PNG")
        return cls("image/png", b64encode(file.getvalue()).decode())


@dataclass(frozen=True)
class Outcome:
    text: str
    error: Literal["invalid", "failed", "backend"] | None = None
    """The tool or its arguments were wrong; the tool could not do what was asked; its backend was down."""
    cached: bool = False
    images: tuple[Picture, ...] = ()
    file: str | None = None
    """What a built-in tool made, relative to the workspace."""


def cut(text: str) -> str:
    """Text that is safe to send: of bounded length, and without the lone surrogates that UTF-8 cannot encode."""
    if len(text) > MAX_RESULT_CHARS:
        notice = f"[Cut at {MAX_RESULT_CHARS:,} of {len(text):,} characters. Ask for a smaller part to read on.]"
        text = f"{text[:MAX_RESULT_CHARS]}\n{notice}"
    return well_formed(text)
