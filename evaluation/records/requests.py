"""Rebuilds the whole requests of a trace, and defines when two requests are the same."""

import json
import re
from collections.abc import Iterable, Iterator

from evaluation.messages import Asked, Image, Message, Reasoning, Tool, ToolCall, ToolResult
from evaluation.records.events import Event, ModelEvent
from mcp_tools.core.hashes import hash_of
from mcp_tools.core.text import to_utf8

TRIAL_FOLDER = re.compile(r"(?<![\w.@+-])(?:/[\w.@+-]+)*/gta-harness-\w{8}/\d+(?=/|\b)")
"""Where a trial ran. Outside agents put it in their prompts, and models copy it into their calls."""
INCIDENTAL = re.compile(
    r"(?<![\w.@+/-])[\w.@+/-]*?gta-harness-[\w-]{8}[/-](?:\d+|agent-[0-9a-f]{8})"
    r"|(?<=127\.0\.0\.1:)\d+|sk-[a-z]+-[0-9a-f]{48}"
    r"|(?<=Wall time: )[\d.]+(?= seconds)"  # Codex times each tool call for the model.
)
_SIGNS = ("gta-harness-", "127.0.0.1:", "sk-trial-", "Wall time: ")
"""Looking for these is much quicker than the pattern."""


def requests_of(events: Iterable[Event]) -> Iterator[tuple[ModelEvent, Asked]]:
    written: list[Message] = []
    tools: tuple[Tool, ...] = ()
    for event in events:
        if isinstance(event, ModelEvent):
            written += event.new
            messages = tuple(message for start, end in event.sent for message in written[start:end])
            tools = tools if event.tools is None else event.tools
            yield event, Asked(messages, tools, event.tool_choice, event.stop, event.schema, event.parallel_calls)
            written += filter(None, [event.reply])


def settled(text: str) -> str:
    """The text without the ports, tokens, temporary paths and timings that differ from trial to trial."""
    return INCIDENTAL.sub("...", text) if any(sign in text for sign in _SIGNS) else text


def message_text(message: Message) -> str:
    """All of a message that the model is told, less the ids of calls, which some agents draw at random."""
    lines = [f"[{message.role}]"]
    for part in message.parts:
        if isinstance(part, ToolCall):
            lines.append(f"call {part.name} {part.arguments}")
        elif isinstance(part, ToolResult):
            lines += [f"{'error' if part.is_error else 'result'}: {part.text}", *map(_image_text, part.images)]
        elif isinstance(part, Reasoning):
            lines.append("(reasoning)")
        else:
            lines.append(_image_text(part) if isinstance(part, Image) else part.text)
    return settled("\n".join(lines))


def request_text(request: Asked) -> str:
    """Equal for two requests that are the same."""
    lines = [
        f"[tool {tool.name}] {tool.description} {json.dumps(tool.parameters, default=repr)}" for tool in request.tools
    ]
    lines = [*map(settled, lines), *map(message_text, request.messages)]
    if request.tool_choice:
        chosen = {name: getattr(request, name) for name in ("tool_choice", "stop", "schema", "parallel_calls")}
        lines += [f"[{name}] {json.dumps(value, default=repr)}" for name, value in chosen.items()]
    return "\n".join(lines)


def text_digest(request: str) -> str:
    return hash_of(to_utf8(request))[:32]


def _image_text(image: Image) -> str:
    return f"(image {hash_of(image.data)[:16]})"
