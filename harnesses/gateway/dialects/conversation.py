"""Dialects of roles, call ids and reasoning. None mends an invalid conversation, as with an unanswered call."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from evaluation.messages import Message, Part, Reasoning, Text, ToolCall, ToolResult
from harnesses.gateway.call import Request
from harnesses.gateway.wire.chat import SIGNATURE
from harnesses.gateway.wire.common import Json, system_first
from mcp_tools.core.hashes import hash_of

_NOTHING = "(empty)"
_REASONING_LEFT_OUT = "earlier reasoning, which the server refused"
# The value that Google documents for a call which its model did not write.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def without_system_role(request: Request) -> Request:
    return _with(request, (replace(m, role="user") if m.role == "system" else m for m in request.messages))


def alternating(request: Request) -> Request:
    """One system message at most, then the user's and the model's in turn."""
    turns: list[Message] = []
    for message in system_first(request.messages, []):
        if turns and turns[-1].role == message.role:
            turns[-1] = replace(message, parts=turns[-1].parts + message.parts)
            continue
        if message.role == "assistant" and (not turns or turns[-1].role == "system"):
            turns.append(Message.user("Begin."))
        turns.append(message)
    return _with(request, turns)


def ending_with_user(request: Request) -> Request:
    last = request.messages[-1:]
    if any(message.role in ("user", "tool") or message.tool_calls for message in last):
        return request
    return _with(request, (*request.messages, Message.user("Continue.")))


def images_after_results(request: Request) -> Request:
    def moved() -> Iterator[Message]:
        shown: list[Part] = []
        for message, following in zip(request.messages, (*request.messages[1:], None), strict=False):
            for part in message.parts:
                if isinstance(part, ToolResult) and part.images:
                    shown += [Text(f"Images in the result of {part.call_id}:"), *part.images]
            parts = (replace(part, images=()) if isinstance(part, ToolResult) else part for part in message.parts)
            yield replace(message, parts=tuple(parts))
            if shown and not (following and following.role == "tool"):
                yield Message("user", tuple(shown))
                shown = []

    return _with(request, moved())


def with_reply_after_results(request: Request) -> Request:
    messages: list[Message] = []
    for message in images_after_results(request).messages:
        if messages and messages[-1].role == "tool" and message.role in ("user", "system"):
            messages.append(Message.assistant("OK."))
        messages.append(message)
    return _with(request, messages)


def without_empty_content(request: Request) -> Request:
    def filled(message: Message) -> Message:
        parts = [
            replace(part, text=_NOTHING) if isinstance(part, ToolResult) and not part.text.strip() else part
            for part in message.parts
            if not isinstance(part, Text) or part.text.strip()
        ]
        if all(isinstance(part, Reasoning) for part in parts):
            parts.append(Text(_NOTHING))
        return replace(message, parts=tuple(parts))

    return _with(request, map(filled, request.messages))


def with_short_ids(request: Request) -> Request:
    """Nine letters and digits, different for every call, and the same in every later request."""
    uses: Counter[str] = Counter()

    def short(call_id: str) -> str:
        return hash_of(f"{uses[call_id]} {call_id!a}")[:9]

    def renamed(part: Part) -> Part:
        if isinstance(part, ToolCall):
            return replace(part, id=short(part.id))
        if isinstance(part, ToolResult):
            return replace(part, call_id=short(part.call_id))
        if isinstance(part, Reasoning) and (signatures := part.block.get(SIGNATURE)):
            return replace(part, block={**part.block, SIGNATURE: {short(id): s for id, s in signatures.items()}})
        return part

    messages = []
    for message in request.messages:
        uses.update(call.id for call in message.tool_calls)
        messages.append(replace(message, parts=tuple(map(renamed, message.parts))))
    return _with(request, messages)


def without_reasoning(request: Request, keep: Iterable[bool] | None = None) -> Request:
    """`keep` says of each message whether its reasoning stays."""
    messages = tuple(
        message if kept else replace(message, parts=tuple(p for p in message.parts if not isinstance(p, Reasoning)))
        for message, kept in zip(request.messages, keep or [False] * len(request.messages), strict=True)
    )
    if messages == request.messages:
        return request
    return replace(request, messages=messages, dropped=(*request.dropped, _REASONING_LEFT_OUT))


def fill_reasoning(body: Json) -> None:
    for message in _replies(body):
        # Some of the servers that want the field take an empty one for missing.
        message["reasoning_content"] = message.get("reasoning_content") or message.get("reasoning") or " "


def fill_content(body: Json) -> None:
    for message in _replies(body):
        message["content"] = message["content"] or ""


def sign_calls(body: Json) -> None:
    for message in _replies(body):
        for call in message.get("tool_calls", ())[:1]:  # Of parallel calls, only the first is signed.
            call.setdefault(SIGNATURE, _UNSIGNED)


def _replies(body: Json) -> Iterator[Json]:
    return (message for message in body["messages"] if message["role"] == "assistant")


def _with(request: Request, messages: Iterable[Message]) -> Request:
    return replace(request, messages=tuple(messages))
