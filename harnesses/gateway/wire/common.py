"""What the wire formats share."""

import json
import secrets
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pydantic_core

from evaluation.messages import STOP_REASONS, Image, Message, Part, Reasoning, Text, ToolCall, ToolResult
from harnesses.gateway.call import MalformedCall, Request, Tokens, Transient
from harnesses.gateway.wire import inline_reasoning
from mcp_tools.core.text import to_utf8, with_pairs_joined

Json = dict[str, Any]

MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError)
"""What reading JSON of the wrong shape raises."""

CUT_SHORT = "the stream ended before the reply did."

_ABORTED = ("error", "abort", "fail", "resource", "overload", "timeout", "cancel", "interrupt", "unavailable", "unload")
_DECODER = json.JSONDecoder(parse_constant=str)


def to_json(value: Any) -> bytes:
    try:
        return pydantic_core.to_json(value)  # Several times as fast as `json` on a long conversation.
    except pydantic_core.PydanticSerializationError:
        # Half a surrogate pair, as from a file name that is not UTF-8, would have the whole request refused.
        return to_utf8(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def mended(body: Json) -> Json:
    """The body less any half of a surrogate pair, which JSON can carry and a UTF-8 record cannot."""
    try:
        pydantic_core.to_json(body)
    except pydantic_core.PydanticSerializationError:
        body = json.loads(with_pairs_joined(json.dumps(body, ensure_ascii=False)))
    return body


def joined_text(content: Any) -> str:
    """What a model wrote, which OpenAI's formats give as a string or as parts."""
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or part.get("refusal") or "" for part in content or ())


def present(**fields: Any) -> Json:
    """The fields that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def base64(image: Image) -> str:
    return b64encode(image.data).decode()


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64(image)}"


def paragraphs(parts: Iterable[Part]) -> str:
    return "\n\n".join(part.text for part in parts if isinstance(part, Text) and part.text)


def as_text(result: ToolResult) -> Text:
    return Text(result.text, marks=result.marks)


def arguments_object(call: ToolCall) -> Json:
    """For where only an object will do. Anything else is wrapped, so that the mistake stays in sight."""
    try:
        arguments = _DECODER.decode(call.arguments or "{}")
    except (ValueError, RecursionError):
        arguments = None
    return arguments if isinstance(arguments, dict) else {"unparsed_arguments": call.arguments}


def arguments_text(arguments: Any) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def reply_message(parts: Iterable[Part], stop_reason: object, *, refusal: bool = False) -> Message:
    """Raises for a stop reason that means no reply. A word that nobody knows is only recorded.

    Servers of one format use each other's words, so all formats share this reading.
    """
    parts, given = tuple(_with_own_ids(parts)), str(stop_reason) if stop_reason else None
    word = (given or "stop").lower()
    meaning = STOP_REASONS.get(word)
    if meaning is None and "malformed_function_call" in word:
        raise MalformedCall(word, Message("assistant", parts).text)
    if meaning is None and any(sign in word for sign in _ABORTED):
        raise Transient(f"the server gave up while it wrote the reply ({word:.60}).")
    refused = refusal or meaning == "refused"
    return Message("assistant", parts, truncated=meaning == "cut", refused=refused, stop_reason=given)


def _with_own_ids(parts: Iterable[Part]) -> Iterator[Part]:
    """Not all servers give every call an id of its own."""
    ids = {""}
    for part in parts:
        if isinstance(part, ToolCall):
            part = replace(part, id=new_id("call")) if part.id in ids else part
            ids.add(part.id)
        yield part


def counted(input: Any, output: Any, cache_read: Any = 0, cache_write: Any = 0, hour: Any = 0) -> Tokens | None:
    """Counts that add up, or None. No prompt is empty: zero is how some servers say that they do not count."""
    if not (isinstance(input, int | float) and isinstance(output, int | float) and input > 0 and output >= 0):
        return None
    read = min(max(cache_read or 0, 0), input)
    written = min(max(cache_write or 0, 0), input - read)
    return Tokens(int(input), int(output), int(read), int(written), int(min(hour or 0, written)))


def marked(item: Text | Image | ToolResult | Request, format: str) -> Json:
    """The caller's cache markers, if it wrote them in this format."""
    return dict((item.marks or {}).get(format, {}))


def in_format(request: Request, format: str, dropped: list[str]) -> Iterator[Message]:
    """The messages less what means something only in another format."""
    if request.marks and format not in request.marks:
        dropped.append("cache markers")
    for message in request.messages:
        foreign = any(format not in marks for part in message.parts if (marks := getattr(part, "marks", None)))
        if foreign or (message.cache and format != "anthropic"):
            dropped.append("cache markers")
        if any(isinstance(part, Reasoning) and part.format == inline_reasoning.FORMAT for part in message.parts):
            message = inline_reasoning.rejoined(message)
        kept = tuple(part for part in message.parts if not isinstance(part, Reasoning) or part.format == format)
        if len(kept) < len(message.parts):
            dropped.append("reasoning blocks of another format")
            message = replace(message, parts=kept)
        yield message


def system_first(messages: Iterable[Message], dropped: list[str]) -> Iterator[Message]:
    """Later system messages as the user's, in place: many models take a system prompt only at the start."""
    started = False
    for message in messages:
        if message.role == "system" and started:
            dropped.append("the system role of a later message (sent as the user's)")
            message = replace(message, role="user")
        started = started or message.role != "system"
        yield message


def without_stop(request: Request) -> Request:
    """`Model` cuts every reply at its stop sequences, so only the tokens after them are lost."""
    if not request.stop:
        return request
    return replace(request, stop=(), dropped=(*request.dropped, "stop sequences (the gateway cut the reply instead)"))


def schema_in_prompt(request: Request) -> Request:
    if request.schema is None:
        return request
    asked = Text(f"Reply with only JSON that fits this JSON Schema:\n{json.dumps(request.schema)}")
    dropped = (*request.dropped, "schema enforcement (the schema was put in the prompt instead)")
    return replace(request, messages=(*request.messages, Message("user", (asked,))), schema=None, dropped=dropped)


def is_closed(schema: Any) -> bool:
    """Whether every object in a schema requires all its properties and allows no others, as strict decoding needs."""
    if isinstance(schema, list | tuple):
        return all(map(is_closed, schema))
    if not isinstance(schema, Mapping):
        return True
    kind = schema.get("type")
    if kind == "object" or (isinstance(kind, list) and "object" in kind):
        properties, required = schema.get("properties", {}), schema.get("required", [])
        well_formed = isinstance(properties, Mapping) and isinstance(required, list | tuple)
        if not (well_formed and schema.get("additionalProperties") is False and all(p in required for p in properties)):
            return False
    return all(map(is_closed, schema.values()))
