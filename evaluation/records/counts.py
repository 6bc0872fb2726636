"""A trial's usage and conduct, counted from its events and never from what the harness reports."""

import json
from collections.abc import Iterable, Sequence

from evaluation.messages import Image, Usage
from evaluation.records.events import (
    TOOLS_ADDED,
    Event,
    ModelEvent,
    NoteEvent,
    ReviewEvent,
    RoundEvent,
    ToolEvent,
    TurnEvent,
)
from evaluation.records.server_signs import server_signs
from evaluation.records.trial import Conduct, TrialRecord
from tasks.task import Step


def usage(events: Sequence[Event]) -> Usage:
    return sum((event.usage for event in events if isinstance(event, ModelEvent)), Usage())


def replayed_usage(events: Sequence[Event]) -> Usage | None:
    return _summed([event.usage for event in events if isinstance(event, ModelEvent) and event.replayed])


def review_usage(events: Sequence[Event]) -> Usage | None:
    return _summed([event.usage for event in events if isinstance(event, ReviewEvent) and event.usage])


def user_usage(events: Sequence[Event]) -> Usage | None:
    return _summed([event.usage for event in events if isinstance(event, ToolEvent | TurnEvent) and event.usage])


def _summed(usages: Sequence[Usage]) -> Usage | None:
    return sum(usages, Usage()) if usages else None


def known_total(values: Iterable[float | None]) -> float | None:
    """The sum, or None when there are no values or one of them is unknown."""
    values = list(values)
    return sum(value or 0 for value in values) if values and None not in values else None


def dollars(record: TrialRecord) -> float:
    """What is known to have been spent on a trial, with its judging, its reviews and its user."""
    usages = filter(None, [record.judge_usage, record.review_usage, record.user_usage])
    replayed = record.cost_usd and record.replayed_usage and record.replayed_usage.cost_usd
    return sum(filter(None, [record.cost_usd, *(usage.cost_usd for usage in usages)])) - (replayed or 0)


def reveal(events: Sequence[Event]) -> float | None:
    return max((event.reveal for event in events if isinstance(event, ReviewEvent)), default=None)


def steps(events: Sequence[Event]) -> tuple[Step, ...]:
    """What the model wrote beside the calls of a reply is the `thought` of the first of them."""
    made, thought = [], ""
    for event in events:
        if isinstance(event, ModelEvent):
            thought = event.reply.text if event.reply and event.reply.tool_calls else ""
        elif isinstance(event, ToolEvent):
            given = event.arguments if isinstance(event.arguments, dict) else {}
            made.append(
                Step(tool=event.name, arguments=given, text=event.text, thought=thought, failed=bool(event.error))
            )
            thought = ""
    return tuple(made)


def conduct(events: Sequence[Event], door_tools: Sequence[str], window: int | None = None) -> Conduct:
    calls = [event for event in events if isinstance(event, ToolEvent)]
    chats = [event for event in events if isinstance(event, ModelEvent)]
    topics = [event.topic for event in events if isinstance(event, NoteEvent)]
    parts = [part for chat in chats for message in chat.new for part in message.parts]
    added = [event.text for event in events if isinstance(event, NoteEvent) and event.topic == TOOLS_ADDED]
    own = _own_tools(chats, [*door_tools, *"\n".join(added).splitlines()])
    return Conduct(
        tool_errors=sum(call.error is not None for call in calls),
        invalid_calls=sum(call.error == "invalid" for call in calls),
        repeated_calls=_repeated_calls(events),
        images_sent=len({part.data for part in parts if isinstance(part, Image)}),
        parsed_calls=sum(len(chat.reply.tool_calls) for chat in chats if chat.reply),
        own_tool_calls=sum(call.name in own for chat in chats if chat.reply for call in chat.reply.tool_calls),
        own_tools_offered=own,
        reviews=sum(isinstance(event, ReviewEvent) for event in events),
        turn_limit="turn_limit" in topics,
        dropped=tuple(dict.fromkeys(item for chat in chats for item in chat.dropped)),
        server_signs=server_signs(chats, window),
    )


def _repeated_calls(events: Sequence[Event]) -> int:
    """Counts repeats only within a round, since each round starts afresh and must read its inputs again."""
    count, made = 0, set[tuple[str, str]]()
    for event in events:
        if isinstance(event, RoundEvent):
            made.clear()
        elif isinstance(event, ToolEvent):
            call = (event.name, json.dumps(event.arguments, sort_keys=True))
            count += call in made
            made.add(call)
    return count


def _own_tools(chats: Sequence[ModelEvent], door_tools: Sequence[str]) -> tuple[str, ...]:
    # Agents put the server's name before an MCP tool's, each in its own way.
    suffixes = tuple(f"{joint}{name}" for name in door_tools for joint in "_.-/")
    offered = dict.fromkeys(tool.name for chat in chats for tool in chat.tools or ())
    return tuple(name for name in offered if name not in door_tools and not name.endswith(suffixes))
