"""Prompt caching in OpenAI's formats, so that a harness which asks for none pays what one which asks pays."""

import re
import zlib
from dataclasses import replace
from functools import cache

from evaluation.messages import Image, Marks, Message, Text, ToolResult
from harnesses.gateway.call import Request
from harnesses.gateway.prices import Listing
from harnesses.gateway.settings import ModelSettings

_CACHE_CONTROL = {"cache_control": {"type": "ephemeral"}}
_BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}
_FIRST_WITH_BREAKPOINTS = (5, 6)
_MOST_MARKERS = 4


def with_caching(request: Request, settings: ModelSettings) -> Request:
    """The request with the key and the markers that its server needs. The Messages format sets its own."""
    if settings.api == "anthropic" or settings.provider == "local":
        return request
    if not settings.cache:
        return without_markers(replace(request, marks=None))
    marks = {"prompt_cache_key": _key(request), **(request.marks or {}).get(settings.api, {})}
    marker = _marker(f"{settings.name} {settings.price.model if isinstance(settings.price, Listing) else ''}".lower())
    messages = _marked(request.messages, settings.api, marker) if marker else request.messages
    return replace(request, messages=messages, marks={settings.api: marks})


def without_markers(request: Request) -> Request:
    messages = tuple(_with_marks(message, None) for message in request.messages)
    return replace(request, messages=messages, tools=tuple(replace(tool, cache=False) for tool in request.tools))


def _key(request: Request) -> str:
    """The same for all requests that begin alike, such as the turns of a trial, or the questions on one evidence."""
    digest = 0
    for message in request.messages:
        digest = zlib.crc32(message.text[:4096].encode(errors="replace"), digest)
        if message.role != "system":
            break
    return f"{digest:08x}"


@cache
def _marker(model: str) -> Marks | None:
    if "claude" in model:
        return _CACHE_CONTROL
    version = re.search(r"gpt-(\d)(?:\.(\d+))?\b", model)
    return _BREAKPOINT if version and (int(version[1]), int(version[2] or 0)) >= _FIRST_WITH_BREAKPOINTS else None


def _marked(messages: tuple[Message, ...], api: str, marker: Marks) -> tuple[Message, ...]:
    # Only what the model is given can carry a marker, so one on a reply moves to the message before it.
    given = [index for index, message in enumerate(messages) if message.role != "assistant"]
    asked = [index for index, message in enumerate(messages) if message.cache]
    places = [max((index for index in given if index <= wanted), default=-1) for wanted in asked]
    # OpenAI sets a breakpoint at the end by itself. Claude caches nothing that is not marked.
    if not places and marker is _CACHE_CONTROL:
        if any(api in (getattr(part, "marks", None) or ()) for message in messages for part in message.parts):
            return messages
        places = [index for index in given[:1] if messages[index].role == "system"] + given[-2:]
    marked = list(messages)
    for index in asked:
        marked[index] = replace(marked[index], cache=False)
    for index in set(places[-_MOST_MARKERS:]) - {-1}:
        marked[index] = _with_marks(marked[index], {api: marker})
    return tuple(marked)


def _with_marks(message: Message, marks: Marks | None) -> Message:
    """The message with these marks on its last part, and none on the others."""
    parts = tuple(
        replace(part, marks=marks if index == len(message.parts) else None)
        if isinstance(part, Text | Image | ToolResult)
        else part
        for index, part in enumerate(message.parts, 1)
    )
    return replace(message, parts=parts, cache=False)
