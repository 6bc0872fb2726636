"""Anthropic's Messages API, with prompt caching."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from evaluation.messages import Image, Message, Part, Reasoning, Text, Tool, ToolCall, ToolResult
from harnesses.gateway.call import Request, Tokens, Transient
from harnesses.gateway.settings import ModelSettings
from harnesses.gateway.wire import common
from harnesses.gateway.wire.common import Json, present

URL = "https://api.anthropic.com"
PATH = "/v1/messages"

THINKING = ("thinking", "redacted_thinking")
_MOST_MARKERS = 4
_CHOICES = {"auto": "auto", "none": "none", "required": "any"}


def write_request(request: Request, settings: ModelSettings, dropped: list[str]) -> Json:
    schema = _enforceable(request.schema) if request.schema is not None else None
    if request.schema is not None and schema is None:
        request = common.schema_in_prompt(request)
        dropped += request.dropped
    tools = [
        {"name": tool.name, "description": tool.description, "input_schema": {"type": "object", **tool.parameters}}
        | _marker(tool)
        for tool in request.tools
    ]
    turns = _write_turns(common.system_first(common.in_format(request, "anthropic", dropped), dropped))
    system = turns.pop(0)["content"] if turns and turns[0]["role"] == "system" else []
    _settle_markers([*tools, *system], turns, settings.cache, dropped)
    effort = None if settings.reasoning == "none" else settings.reasoning
    output = present(effort=effort, format={"type": "json_schema", "schema": schema} if schema else None)
    body = present(
        model=settings.name,
        max_tokens=settings.max_tokens,
        system=system or None,
        messages=turns,
        stream=settings.stream or None,
        temperature=settings.temperature,
        top_p=settings.top_p,
        thinking=_thinking(settings),
        output_config=output or None,
        stop_sequences=request.stop or None,
    )
    if tools:
        single = not request.parallel_calls and request.tool_choice != "none"
        choice = present(type=_CHOICES[request.tool_choice], disable_parallel_tool_use=single or None)
        body |= {"tools": tools, "tool_choice": choice}
    return body


def _thinking(settings: ModelSettings) -> Json | None:
    if isinstance(settings.thinking, int):
        return {"type": "enabled", "budget_tokens": settings.thinking}
    kind = settings.thinking or {None: None, "none": "disabled"}.get(settings.reasoning, "adaptive")
    return {"type": kind} if kind else None


def _enforceable(schema: Mapping[str, Any]) -> Json | None:
    from anthropic import transform_schema

    # The SDK would close an open object, and a field meant to hold anything could then hold nothing.
    try:
        return transform_schema(dict(schema)) if common.is_closed(schema) else None
    except (*common.MALFORMED, AssertionError):
        return None


def _write_turns(messages: Iterable[Message]) -> list[Json]:
    turns: list[Json] = []
    for message in messages:
        role = "user" if message.role == "tool" else message.role
        blocks = write_blocks(message.parts)
        if not blocks:  # An empty turn is refused, though the model itself may have written it.
            continue
        if blocks[-1]["type"] not in THINKING:
            blocks[-1] |= _marker(message)
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += blocks
    for turn in turns:
        turn["content"].sort(key=lambda block: block["type"] != "tool_result")  # Results must lead their turn.
    return turns


def write_blocks(parts: Iterable[Part]) -> list[Json]:
    return [_write_block(part) for part in parts if not isinstance(part, Text) or part.text.strip()]


def _write_block(part: Part) -> Json:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case Image():
            source = {"type": "base64", "media_type": part.media_type, "data": common.base64(part)}
            return {"type": "image", "source": source}
        case Reasoning():
            return dict(part.block)
        case ToolCall():
            return {"type": "tool_use", "id": _id(part.id), "name": part.name, "input": common.arguments_object(part)}
        case ToolResult():
            content = write_blocks((Text(part.text), *part.images))
            result = {"type": "tool_result", "tool_use_id": _id(part.call_id)}
            return result | present(content=content or None, is_error=(part.is_error and bool(content)) or None)


def _id(call_id: str) -> str:
    return re.sub(r"[^a-zA-Z0-9_-]", "_", call_id)


def _marker(item: Message | Tool) -> Json:
    return {"cache_control": present(type="ephemeral", ttl=item.cache_ttl)} if item.cache else {}


def _settle_markers(preamble: list[Json], turns: list[Json], caching: bool, dropped: list[str]) -> None:
    """Keep the caller's cache markers. Where it set none, mark what the next call will begin with."""
    blocks = [*preamble, *(block for turn in turns for block in turn["content"])]
    marked = [block for block in blocks if "cache_control" in block]
    for block in marked[:-_MOST_MARKERS] if caching else marked:
        del block["cache_control"]
        dropped.append("cache markers")
    if caching and not marked:
        # The turn before is marked too, because a hit is looked for only a few blocks back from a marker.
        ends = [turn["content"][-1] for turn in turns if turn["role"] == "user"]
        for block in (*preamble[-1:], *ends[-2:]):
            block["cache_control"] = {"type": "ephemeral"}


def read_block(block: Json) -> Part | None:
    """One block that a model wrote, or None for one that is empty or of another kind."""
    if block["type"] in THINKING:
        return Reasoning("anthropic", block)
    if block["type"] == "tool_use":
        return ToolCall(block.get("id") or "", block["name"], common.arguments_text(block["input"]))
    return Text(block["text"]) if block["type"] == "text" and block["text"] else None


def read_reply(body: Json) -> tuple[Message, Tokens | None]:
    message = common.reply_message(filter(None, map(read_block, body["content"] or ())), body.get("stop_reason"))
    message = replace(message, stop_sequence=body.get("stop_sequence"))
    usage = body.get("usage") or {}
    if usage.get("input_tokens") is None:
        return message, None
    read, written = usage.get("cache_read_input_tokens") or 0, usage.get("cache_creation_input_tokens") or 0
    hour = (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens")
    # Here `input_tokens` leaves out what the cache took or gave.
    total = usage["input_tokens"] + read + written
    tokens = common.counted(total, usage.get("output_tokens"), read, written, hour)
    return message, tokens and replace(tokens, service_tier=usage.get("service_tier"), speed=usage.get("speed"))


_DELTAS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


def has_content(event: Json) -> bool:
    delta = event.get("delta") or {}
    return "content_block" in event or any(delta.get(key) for key in _DELTAS.values())


def join_stream(events: list[Json]) -> Json:
    message: Json = {}
    usage: Json = {}
    blocks: dict[int, Json] = {}
    for event in events:
        match event.get("type"):
            case "message_start":
                usage |= event["message"].get("usage") or {}
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta" if key := _DELTAS.get(event["delta"]["type"]):
                block = blocks[event["index"]]
                block[key] = (block.get(key) or "") + event["delta"][key]
            case "message_delta":
                message |= event["delta"]
                usage |= present(**event.get("usage") or {})
    if not message.get("stop_reason"):
        raise Transient(common.CUT_SHORT)
    for block in blocks.values():
        if arguments := block.pop("partial_json", ""):
            block["input"] = arguments
    return {**message, "content": list(blocks.values()), "usage": usage}
