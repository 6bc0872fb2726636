"""OpenAI's Responses API, without storage: every call carries the whole conversation."""

from collections.abc import Iterator
from dataclasses import replace

from evaluation.messages import Image, Message, Part, Reasoning, Text, ToolCall, ToolResult
from harnesses.gateway.call import Request, Tokens, Transient
from harnesses.gateway.settings import ModelSettings
from harnesses.gateway.wire import common
from harnesses.gateway.wire.common import Json, present

URL = "https://api.openai.com/v1"
PATH = "/responses"


def write_request(request: Request, settings: ModelSettings, dropped: list[str]) -> Json:
    if request.stop:
        dropped += common.without_stop(request).dropped
    messages = common.in_format(request, "responses", dropped)
    body = present(
        model=settings.name,
        input=[item for message in messages for item in _write_items(message)],
        store=False,
        include=["reasoning.encrypted_content"],
        stream=settings.stream or None,
        temperature=settings.temperature,
        top_p=settings.top_p,
        max_output_tokens=settings.max_tokens,
        reasoning={"effort": settings.reasoning} if settings.reasoning else None,
        **common.marked(request, "responses"),
    )
    if request.tools:
        # Left unsaid, `strict` is on here and off in the other formats, and would make optional arguments required.
        body["tools"] = [
            {
                "type": "function",
                "name": t.name,
                "description": t.description,
                "parameters": t.parameters,
                "strict": False,
            }
            for t in request.tools
        ]
        body |= {"tool_choice": request.tool_choice, "parallel_tool_calls": request.parallel_calls}
    if request.schema is not None:
        strict = common.is_closed(request.schema)
        body["text"] = {"format": {"type": "json_schema", "name": "reply", "schema": request.schema, "strict": strict}}
    return body


def _write_items(message: Message) -> Iterator[Json]:
    if message.role != "assistant":
        for part in message.parts:
            if isinstance(part, ToolResult):
                in_parts = part.images or common.marked(part, "responses")
                output = _write_content((common.as_text(part), *part.images)) if in_parts else part.text
                yield {"type": "function_call_output", "call_id": part.call_id, "output": output}
        if content := _write_content(message.parts):
            yield {"role": "user" if message.role == "tool" else message.role, "content": content}
        return
    parts = list(message.parts)
    while parts and isinstance(parts[-1], Reasoning):  # Refused unless something follows it, as in a reply cut short.
        parts.pop()
    for part in parts:
        if isinstance(part, Reasoning):
            yield dict(part.block)
        elif isinstance(part, Text):
            yield present(role="assistant", content=part.text, phase=part.phase)
        elif isinstance(part, ToolCall):
            yield {"type": "function_call", "call_id": part.id, "name": part.name, "arguments": part.arguments}


def _write_content(parts: tuple[Part, ...]) -> list[Json]:
    return [
        common.marked(part, "responses")
        | (
            {"type": "input_text", "text": part.text}
            if isinstance(part, Text)
            else {"type": "input_image", "image_url": common.data_url(part), "detail": "auto"}
        )
        for part in parts
        if isinstance(part, Text | Image)
    ]


def read_item(item: Json) -> Part | None:
    """One item that a model wrote, or None for one that is empty or of another kind."""
    match item.get("type", "message"):
        case "reasoning":
            return Reasoning("responses", item)
        case "function_call":
            return ToolCall(item.get("call_id") or "", item["name"], common.arguments_text(item.get("arguments", "")))
        case "message" if text := common.joined_text(item.get("content")):
            return Text(text, phase=item.get("phase"))
    return None


def read_reply(body: Json) -> tuple[Message, Tokens | None]:
    items = body.get("output") if body.get("status") else body["output"]
    contents = (item.get("content") for item in items or () if item.get("type") == "message")
    refusal = any(part.get("refusal") for content in contents if isinstance(content, list) for part in content)
    reason = (body.get("incomplete_details") or {}).get("reason") or body.get("status")
    if reason in ("queued", "in_progress"):
        raise Transient(common.CUT_SHORT)
    message = common.reply_message(filter(None, map(read_item, items or ())), reason, refusal=refusal)
    if body.get("status") == "incomplete" and not message.refused:
        message = replace(message, truncated=True)
    usage = body.get("usage") or {}
    details = usage.get("input_tokens_details") or {}
    tokens = common.counted(
        usage.get("input_tokens"),
        usage.get("output_tokens"),
        details.get("cached_tokens"),
        details.get("cache_write_tokens"),
    )
    return message, tokens and replace(tokens, service_tier=body.get("service_tier"))


def has_content(event: Json) -> bool:
    return bool(event.get("delta") or event.get("item"))


def join_stream(events: list[Json]) -> Json:
    for event in reversed(events):
        if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            # Some servers do not repeat the items in the last event.
            items = [each["item"] for each in events if each.get("type") == "response.output_item.done"]
            return {**event["response"], "output": event["response"].get("output") or items}
    raise Transient(common.CUT_SHORT)
