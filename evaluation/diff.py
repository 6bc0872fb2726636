"""Lines up the steps of a trace, so that trials of a task can be set side by side, by `diff` and in the report."""

import difflib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

from evaluation.messages import Asked, Message, parsed_arguments
from evaluation.records.events import Event, ModelEvent, ToolEvent
from evaluation.records.requests import message_text, request_text, settled

Aspect = Literal["request", "reply", "call", "result"]
Span = tuple[int, int]
Place = tuple[int, int, int]
"""The number of a model call; then 0 for that call, 1 for a tool call after it or 2 for a note; then its position."""

_JSON = json.JSONEncoder(ensure_ascii=False, sort_keys=True)


class TraceStep(NamedTuple):
    place: Place
    name: str
    """`2` is the second model call, `2.1` the first tool call after it, and `2+1` a note."""
    event: int
    spans: dict[Aspect, list[Span]]
    """What is compared, in the order in which it happened, as half-open ranges of the trace's texts."""
    options: str = ""
    """Those of the request. Empty where they are not on record, which is no difference between two trials."""


class Trace(NamedTuple):
    """Each message is among the texts once, however many requests held it, so memory grows in step with the trace."""

    texts: list[str]
    steps: list[TraceStep]

    def lines(self, step: TraceStep | None, aspect: Aspect) -> list[str]:
        return [text for start, end in step.spans[aspect] for text in self.texts[start:end]] if step else []


@dataclass(frozen=True)
class Pair:
    traces: tuple[Trace, Trace]
    a: TraceStep | None
    b: TraceStep | None

    @property
    def step(self) -> TraceStep:
        return next(filter(None, [self.a, self.b]))

    def texts(self, aspect: Aspect) -> tuple[str, str]:
        a, b = self.traces[0].lines(self.a, aspect), self.traces[1].lines(self.b, aspect)
        if aspect == "request" and self.a and self.b and self.a.options and self.b.options:
            a, b = [*a, self.a.options], [*b, self.b.options]
        return "\n".join(a), "\n".join(b)

    def differences(self) -> list[Aspect]:
        """The aspects that differ. All of them differ when only one trial has the step."""
        return [aspect for aspect in self.step.spans if len(set(self.texts(aspect))) > 1]

    def diff(self, aspect: Aspect, names: tuple[str, str]) -> list[str]:
        a, b = (text.split("\n") if text else [] for text in self.texts(aspect))
        return list(difflib.unified_diff(a, b, *names, lineterm="", n=2))


def align(a: Sequence[Event], b: Sequence[Event]) -> list[Pair]:
    """Pairs the trials' model calls by number, and the tool calls after each by position."""
    traces = lined_up(a), lined_up(b)
    ours, theirs = ({step.place: step for step in trace.steps if step.spans} for trace in traces)
    return [Pair(traces, ours.get(place), theirs.get(place)) for place in sorted(ours.keys() | theirs.keys())]


def lined_up(events: Sequence[Event]) -> Trace:
    # A request's ranges count messages, so those come first among the texts.
    calls = [event for event in events if isinstance(event, ModelEvent)]
    texts = [message_text(message) for call in calls for message in (*call.new, call.reply) if message]

    def add(text: str) -> list[Span]:
        texts.append(settled(text))
        return [(len(texts) - 1, len(texts))]

    steps: list[TraceStep] = []
    turns: dict[int, tuple[Message | None, list[tuple[int, ToolEvent]], Iterator[int]]] = {0: (None, [], count(1))}
    number, written, tools, asked, options = 0, 0, list[Span](), None, ""
    for index, event in enumerate(events):
        if isinstance(event, ModelEvent):
            number, written = event.number or len(turns), written + len(event.new) + bool(event.reply)
            turns[number] = event.reply, [], count(1)
            if event.tools is not None:
                tools = add(request_text(Asked((), event.tools))) if event.tools else []
            if asked != (asked := (event.tool_choice, event.stop, event.schema, event.parallel_calls)):
                options = request_text(Asked((), (), *asked))
            reply = [(written - 1, written)] if event.reply else add(f"error: {event.error}")
            spans: dict[Aspect, list[Span]] = {"request": [*tools, *event.sent], "reply": reply}
            steps.append(TraceStep((number, 0, 0), str(number), index, spans, options))
        elif isinstance(event, ToolEvent):
            turns[number][1].append((index, event))
        else:
            position = next(turns[number][2])
            steps.append(TraceStep((number, 2, position), f"{number}+{position}", index, {}))
    for number, (message, made, _) in turns.items():
        for position, (index, call) in enumerate(_as_asked(made, message) if len(made) > 1 else made, 1):
            spans = {
                "call": add(f"{call.name} {_JSON.encode(call.arguments)}"),
                "result": add(f"{'error' if call.error else 'result'}: {call.text}"),
            }
            steps.append(TraceStep((number, 1, position), f"{number}.{position}", index, spans))
    return Trace(texts, sorted(steps, key=lambda step: step.place))


def _as_asked(made: list[tuple[int, ToolEvent]], reply: Message | None) -> list[tuple[int, ToolEvent]]:
    """The tool calls in the order in which the reply asked for them, since parallel calls end in any order.

    Outside agents give no ids and prefix a tool's name, so their calls are matched by name and arguments.
    """
    asked = [(call, parsed_arguments(call.arguments)) for call in reply.tool_calls] if reply else []

    def position(event: ToolEvent) -> int:
        matches = (
            n
            for n, (call, arguments) in enumerate(asked)
            if (call.id == event.call_id if event.call_id else event.name in call.name and arguments == event.arguments)
        )
        return next(matches, len(asked))

    return sorted(made, key=lambda each: position(each[1]))
