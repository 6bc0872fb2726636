"""A trial as a pattern sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from evaluation.messages import Message, Text, Tool, ToolResult, parsed_arguments
from evaluation.records.conditions import Budget
from evaluation.records.events import Event, ModelEvent, RoundEvent, ToolEvent
from evaluation.records.manifest import TaskEntry
from evaluation.records.trial import TrialRecord


class TracedCall(NamedTuple):
    step: int
    """The model call that it followed, counted from 1."""
    name: str
    arguments: Any
    result: str
    error: str | None = None
    """`invalid`, `failed` or `backend`."""
    round: int = 0


@dataclass(frozen=True)
class TrialTrace:
    record: TrialRecord
    events: Sequence[Event]
    task: TaskEntry | None = None
    tools: Sequence[str] = ()
    """The names of the built-in tools, and of those of `--mcp-server`, that the trial could call."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The path of each of the task's files that the trial left as it was, and how the file begins."""
    budget: Budget | None = None

    @cached_property
    def chats(self) -> dict[int, ModelEvent]:
        """The model calls, by step."""
        chats = (event for event in self.events if isinstance(event, ModelEvent))
        return {chat.number or place: chat for place, chat in enumerate(chats, 1)}

    @cached_property
    def replies(self) -> dict[int, Message]:
        return {step: chat.reply for step, chat in self.chats.items() if chat.reply}

    @cached_property
    def last_step(self) -> int:
        return max(self.chats, default=0)

    @cached_property
    def door_calls(self) -> list[TracedCall]:
        calls, steps, step, rounds = [], iter(self.chats), 0, 0
        for event in self.events:
            if isinstance(event, ModelEvent):
                step = next(steps, step)
            elif isinstance(event, ToolEvent):
                calls.append(TracedCall(step, event.name, event.arguments, event.text, event.error, rounds))
            elif isinstance(event, RoundEvent):
                rounds += 1
        return calls

    @cached_property
    def calls(self) -> list[TracedCall]:
        """The tool calls in order. Those to an agent's own tools are known from what it then told the model."""
        if not (own := self.record.conduct.own_tools_offered):
            return self.door_calls
        parts = (part for chat in self.chats.values() for message in chat.new for part in message.parts)
        results = {part.call_id: part for part in parts if isinstance(part, ToolResult)}
        made = [
            TracedCall(step, call.name, parsed_arguments(call.arguments), got.text, "failed" if got.is_error else None)
            for step, reply in self.replies.items()
            for call in reply.tool_calls
            if call.name in own and (got := results.get(call.id))
        ]
        return sorted([*self.door_calls, *made], key=lambda call: call.step)

    @cached_property
    def offered(self) -> list[Tool]:
        """The tools as the model was told of them, in any request."""
        return list({tool.name: tool for chat in self.chats.values() for tool in chat.tools or ()}.values())

    @cached_property
    def tool_names(self) -> set[str]:
        """At the tool door, and as the harness named them to the model."""
        return {*self.tools, *(tool.name for tool in self.offered)}

    @property
    def chose_to_stop(self) -> bool:
        """Whether the model had the last word, with no limit or fault to end the trial."""
        last = self.replies.get(self.last_step)
        return bool(last) and self.record.status == "completed" and self.record.cause in ("answered", None)

    def told(self, until: int) -> str:
        """All that the model had been sent by that step, less its own replies."""
        sent = (message for step, chat in self.chats.items() if step <= until for message in chat.new)
        parts = (part for message in sent if message.role != "assistant" for part in message.parts)
        return "\n".join(part.text for part in parts if isinstance(part, Text | ToolResult))
