"""From whatever a server may return to text and pictures that every provider takes."""

import io
import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from mcp import types

from mcp_tools.core.outcome import Outcome, Picture
from mcp_tools.server.user.pictures import fitted

_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_TEXT_TYPES = re.compile(r"text/.*|.*[/+](json|xml|yaml)")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_VALUES_COMPARED = 1000


def outcome_of(result: types.CallToolResult) -> Outcome:
    parts = [
        each for part in map(_part, result.content) for each in (fitted(part) if isinstance(part, Picture) else [part])
    ]
    lines = [part for part in parts if isinstance(part, str)]
    if (data := result.structured_content) is not None and not (lines and _repeats("\n".join(lines), data)):
        lines.append(json.dumps(data, ensure_ascii=False))
    images = tuple(part for part in parts if isinstance(part, Picture))
    return Outcome("\n".join(lines), "failed" if result.is_error else None, images=images)


def _part(block: types.ContentBlock) -> str | Picture:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return str(block.uri)
    if isinstance(block, types.ImageContent):
        return _binary(block.mime_type, block.data) or f"[{block.mime_type} content left out]"
    if isinstance(block, types.EmbeddedResource):
        if isinstance(resource := block.resource, types.TextResourceContents):
            return resource.text
        if shown := _binary(resource.mime_type or "", resource.blob):
            return shown
    return f"[{block.type} content left out]"


def _binary(media_type: str, data: str) -> str | Picture | None:
    media_type = media_type.partition(";")[0].strip().lower()
    if media_type in _PICTURE_TYPES:
        return Picture(media_type, data)
    with suppress(OSError, ValueError):
        if _TEXT_TYPES.fullmatch(media_type):  # SVG among them.
            return b64decode(data).decode()
        if media_type.startswith("image/"):
            from PIL import Image

            with suppress(Image.DecompressionBombError):
                return Picture.of(
                    Image.open(io.BytesIO(b64decode(data)), formats=["JPEG", "PNG", "BMP", "TIFF", "AVIF"])
                )
    return None


def _repeats(text: str, data: object) -> bool:
    """Whether the text holds every value of the data. Some servers repeat it there, and others only sum it up."""
    numbers, lowercase = {float(number) for number in _NUMBER.findall(text)}, text.lower()

    def held(value: object) -> bool:
        if isinstance(value, str):
            return any(form in text for form in (value, json.dumps(value), json.dumps(value, ensure_ascii=False)))
        return json.dumps(value) in lowercase if isinstance(value, bool) else value in numbers

    with suppress(ValueError):
        if json.loads(text) == data:
            return True
    return all(map(held, islice(_values(data), _VALUES_COMPARED)))


def _values(data: object) -> Iterator[object]:
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _values(item)
    elif data is not None:
        yield data
