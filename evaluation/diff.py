"""Aligns two trials of a task step by step. A test checks that the report's `align.js` follows the same rules."""

import difflib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evaluation.messages import Message
from evaluation.records.events import Event, ModelEvent, ToolEvent
from evaluation.records.requests import message_text, request_text, requests_of, settled

Aspect = Literal["request", "reply", "call", "result"]
Place = tuple[int, int]
"""The number of a model call, from 1, and of a tool call after it, from 1. The model call itself is 0."""


@dataclass(frozen=True)
class TraceStep:
    event: ModelEvent | ToolEvent
    texts: Mapping[Aspect, str]
    """What is compared, in the order in which it happened."""


@dataclass(frozen=True)
class Pair:
    place: Place
    a: TraceStep | None
    b: TraceStep | None

    @property
    def differences(self) -> list[Aspect]:
        """The aspects that differ. All of them differ when only one trial has the step."""
        a, b = (step.texts if step else {} for step in (self.a, self.b))
        return [aspect for aspect in {**a, **b} if a.get(aspect) != b.get(aspect)]

    def diff(self, aspect: Aspect, names: tuple[str, str]) -> list[str]:
        a, b = (step.texts[aspect].split("\n") if step else [] for step in (self.a, self.b))
        return list(difflib.unified_diff(a, b, *names, lineterm="", n=2))


def align(a: Sequence[Event], b: Sequence[Event]) -> list[Pair]:
    """Pairs the trials' model calls by number, and the tool calls after each by position."""
    # Options that one trace does not have on record are no difference between two trials.
    options = all(event.tool_choice is not None for event in (*a, *b) if isinstance(event, ModelEvent))
    ours, theirs = _steps(a, options), _steps(b, options)
    return [Pair(place, ours.get(place), theirs.get(place)) for place in sorted(ours.keys() | theirs.keys())]


def _steps(events: Sequence[Event], options: bool) -> dict[Place, TraceStep]:
    requests = (request if options else replace(request, tool_choice=None) for _, request in requests_of(events))
    steps: dict[Place, TraceStep] = {}
    replies: dict[int, Message | None] = {}
    calls: dict[int, list[ToolEvent]] = {}
    number = 0
    for event in events:
        if isinstance(event, ModelEvent):
            number = event.number or len(replies) + 1
            replies[number] = event.reply
            reply = message_text(event.reply) if event.reply else settled(f"error: {event.error}")
            steps[number, 0] = TraceStep(event, {"request": request_text(next(requests)), "reply": reply})
        elif isinstance(event, ToolEvent):
            calls.setdefault(number, []).append(event)
    for number, made in calls.items():
        for position, event in enumerate(_as_asked(made, replies.get(number)), 1):
            call = f"{event.name} {json.dumps(event.arguments, ensure_ascii=False, sort_keys=True)}"
            result = f"{'error' if event.error else 'result'}: {event.text}"
            steps[number, position] = TraceStep(event, {"call": settled(call), "result": settled(result)})
    return steps


def _as_asked(made: list[ToolEvent], reply: Message | None) -> list[ToolEvent]:
    """The tool calls in the order in which the reply asked for them, since parallel calls end in any order.

    Outside agents give no ids and prefix a tool's name, so their calls are matched by name and arguments.
    """
    asked = [(call, _parsed(call.arguments)) for call in reply.tool_calls] if reply else []

    def position(event: ToolEvent) -> int:
        matches = (
            n
            for n, (call, arguments) in enumerate(asked)
            if (call.id == event.call_id if event.call_id else event.name in call.name and arguments == event.arguments)
        )
        return next(matches, len(asked))

    return sorted(made, key=position)


def _parsed(arguments: str) -> object:
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError):
        return arguments
