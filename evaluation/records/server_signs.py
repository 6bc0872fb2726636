"""Signs, in a trial's model calls, that the server spoiled them without reporting an error."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from evaluation.messages import STOP_REASONS, Message, Reasoning, Text, Tool, ToolCall, ToolResult
from evaluation.records.events import ModelEvent

CALLS_IN_TEXT = "calls in text"
PROMPT_CUT = "prompt cut"
UNKNOWN_STOP = "unknown stop reason: "

# What comes just before a tool's name in the formats that open models are trained on.
_CALL_OPENING = (
    r"(<tool_calls?>|\[TOOL_CALLS\]|<function[= ]|<\|python_tag\|>|<\|tool_call|tool▁call▁begin|invoke name=|"
    r"to=functions\.|```tool_(code|call))[^\n]{0,40}\s*.{0,60}?|\A\s*(```(json)?\s*)?\[?\s*\{.{0,40}?\"name\":\s*\""
)
_PIECE = re.compile(r"[A-Za-z]{1,12}|\d{1,6}|[^\W\dA-Za-z_]{1,4}")
"""No tokenizer in use fits much more than one of these in a token."""
_LEAST_LOSS = 300
"""In tokens. A smaller shortfall may be the chat template's doing."""


def server_signs(chats: Sequence[ModelEvent], window: int | None = None) -> tuple[str, ...]:
    """`window` is the context window that the harness was told of."""
    replies = [chat.reply for chat in chats if chat.reply]
    reasons = dict.fromkeys(reply.stop_reason for reply in replies if reply.stop_reason)
    signs = [f"{UNKNOWN_STOP}{reason:.40}" for reason in reasons if reason.lower() not in STOP_REASONS]
    if not any(reply.tool_calls for reply in replies) and _has_calls_in_text(chats):
        signs.append(CALLS_IN_TEXT)
    counts = [chat.usage.input_tokens for chat in chats if chat.usage.input_tokens]
    if (len(counts) == 1 or len(set(counts)) > 1) and _has_cut_prompt(chats, window):
        signs.append(PROMPT_CUT)
    return tuple(signs)


def _with_tools(chats: Sequence[ModelEvent]) -> Iterator[tuple[ModelEvent, tuple[Tool, ...]]]:
    tools: tuple[Tool, ...] = ()
    for chat in chats:
        tools = tools if chat.tools is None else chat.tools
        yield chat, tools


def has_call_in_text(text: str, tools: Sequence[Tool]) -> bool:
    names = "|".join(re.escape(tool.name) for tool in tools)
    return bool(tools and re.search(f"(?:{_CALL_OPENING})(?:{names})", text, re.DOTALL))


def _has_calls_in_text(chats: Sequence[ModelEvent]) -> bool:
    whole = ((chat.reply, tools) for chat, tools in _with_tools(chats) if chat.reply and not chat.reply.truncated)
    return any(has_call_in_text(reply.text, tools) for reply, tools in whole)


def _has_cut_prompt(chats: Sequence[ModelEvent], window: int | None) -> bool:
    """Whether a prompt was counted as far fewer tokens than it has words, or grew while its count did not."""
    texts = [_text(message) for chat in chats for message in (*chat.new, *filter(None, [chat.reply]))]
    ends = [0, *accumulate(map(len, texts))]
    largest: dict[int, tuple[int, int]] = {}  # By a conversation's first message: its highest count, and its end then.
    reasoning = 0
    for chat, tools in _with_tools(chats):
        if not (tokens := chat.usage.input_tokens) or not chat.sent:
            continue
        sent = (text for start, end in chat.sent for text in texts[start:end])
        characters = sum(ends[end] - ends[start] for start, end in chat.sent)
        if window and characters > 4 * window:  # An overflow, and so the harness's own.
            continue
        # Words are counted only when the length is suspect, which spares healthy calls.
        if characters > 4 * (tokens + _LEAST_LOSS) and 0.7 * _pieces(sent) > tokens + _LEAST_LOSS:
            return True
        if len(chat.sent) == 1 and (chat.tools is None or chat.sent[0][0] not in largest):
            start, end = chat.sent[0]
            before, then = largest.get(start, (0, start))
            if before and end > then and ends[end] - ends[then] > 4 * (tokens - before + _LEAST_LOSS):
                # A template may leave out earlier reasoning, and the tools of a turn that forbids calls.
                excused = reasoning + len(repr(tools)) // 2
                if 0.7 * _pieces(texts[then:end]) > tokens - before + excused + _LEAST_LOSS:
                    return True
            if tokens > before:
                largest[start] = (tokens, end)
        else:
            largest.pop(chat.sent[0][0], None)
        if chat.reply and any(isinstance(part, Reasoning) for part in chat.reply.parts):
            reasoning += chat.usage.output_tokens
    return False


def _text(message: Message) -> str:
    return " ".join(
        part.arguments if isinstance(part, ToolCall) else part.text
        for part in message.parts
        if isinstance(part, Text | ToolCall | ToolResult)
    )


def _pieces(texts: Iterable[str]) -> int:
    return sum(len(_PIECE.findall(text)) for text in texts)
