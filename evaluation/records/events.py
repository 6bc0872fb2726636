"""`events.jsonl` in a trial's folder: every call that passed through a door, in the order in which they ended."""

import base64
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError, to_jsonable_python

from evaluation.messages import Image, Message, Tool, Usage
from evaluation.records.faults import FaultKind
from mcp_tools.core.text import to_utf8
from tasks.errors import InputError

EVENTS = "events.jsonl"
TOOLS_ADDED = "tools_added"
"""The topic of a note that names, a line each, the tools which a server has added."""

Failure = Literal["overflow", "refused", "unfinished", "outage", "unrecorded"]
"""Why a model call has no reply. `unfinished`: the trial ended first. `unrecorded`: a recording lacked it."""


@dataclass(frozen=True, kw_only=True)
class ModelEvent:
    """One model call. A message is written once, so the file grows linearly with the conversation.

    The messages of a trial are numbered in the order written: each event's `new`, then its `reply`.
    """

    type: Literal["model"] = "model"
    at: float
    """When it ended, on the trial's clock."""
    seconds: float
    new: tuple[Message, ...]
    sent: tuple[tuple[int, int], ...]
    """The request, as half-open ranges of message numbers."""
    tools: tuple[Tool, ...] | None = None
    """None when they are those of the call before."""
    tool_choice: str | None = None
    """None where the options of the request, which are this field and the next three, are not on record."""
    stop: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None
    parallel_calls: bool = True
    number: int | None = None
    """Counts the trial's model calls from 1, in the order in which they began."""
    reply: Message | None
    """None when the call failed."""
    usage: Usage
    error: str | None = None
    failure: Failure | None = None
    dropped: tuple[str, ...] = ()
    replayed: bool = False
    """Whether it was answered from a recording."""


@dataclass(frozen=True, kw_only=True)
class ToolEvent:
    type: Literal["tool"] = "tool"
    at: float
    seconds: float
    name: str
    arguments: Any
    """An object, or else what the model wrote in place of one."""
    text: str
    error: Literal["invalid", "failed", "backend"] | None = None
    cached: bool = False
    call_id: str = ""
    """The id of the model's call, where the harness gave it."""
    images: tuple[Image, ...] = ()
    usage: Usage | None = None
    """The simulated user's, for a reply to AskUser."""
    fault: FaultKind | None = None
    """What `--faults` did to the call. The harness is not told."""


@dataclass(frozen=True, kw_only=True)
class TurnEvent:
    """A message to the user of a conversation, and the reply. The first has the greeting, if any, and the request."""

    type: Literal["turn"] = "turn"
    at: float
    agent: str
    user: str | None
    """None when the user had left, or could not be reached."""
    usage: Usage | None = None
    """The simulated user's."""


@dataclass(frozen=True, kw_only=True)
class NoteEvent:
    """Something that happened beside the two doors."""

    type: Literal["note"] = "note"
    at: float
    topic: str
    text: str = ""


@dataclass(frozen=True, kw_only=True)
class ReviewEvent:
    """The work was reviewed against the rubric."""

    type: Literal["review"] = "review"
    at: float
    reveal: float
    """The share of the leaves that the review could speak of."""
    failed: tuple[str, ...]
    usage: Usage | None = None
    """The reviewer's, where it took a model."""


@dataclass(frozen=True, kw_only=True)
class RoundEvent:
    """A round ended. The workspace as it was then is `rounds/NUMBER` in the trial's folder."""

    type: Literal["round"] = "round"
    at: float
    number: int
    answer: str


Event = ModelEvent | ToolEvent | TurnEvent | NoteEvent | ReviewEvent | RoundEvent

_EVENT: TypeAdapter[Event] = TypeAdapter(
    Annotated[Event, Field(discriminator="type")], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


def event_line(event: Event) -> bytes:
    try:
        return _EVENT.dump_json(event) + b"\n"
    except PydanticSerializationError:
        # Half of a surrogate pair, which models do write and UTF-8 cannot hold.
        text = json.dumps(asdict(event), ensure_ascii=False, default=_plain)
        return to_utf8(text) + b"\n"


def _plain(value: object) -> object:
    return (
        base64.urlsafe_b64encode(value).decode()
        if isinstance(value, bytes)
        else to_jsonable_python(value, fallback=repr)
    )


def read_events(folder: Path) -> list[Event]:
    """The events in a trial's folder, less a last line that a crash tore. Imported results have none."""
    path = folder / EVENTS
    try:
        return parse_events(path.read_bytes()) if path.exists() else []
    except ValidationError:
        raise InputError(f"{path} is damaged: restore it, or delete it to go on without that trace.") from None


def parse_event(line: bytes) -> Event:
    return _EVENT.validate_json(line)


def parse_events(data: bytes) -> list[Event]:
    return [parse_event(line) for line in data.split(b"\n")[:-1]]


@dataclass
class MessageNumbers:
    """Numbers the messages of a trial as `ModelEvent` describes."""

    messages: list[Message] = field(default_factory=list)
    _numbers: dict[object, list[int]] = field(default_factory=dict)

    def add(self, message: Message) -> int:
        self._numbers.setdefault(_bucket(message), []).append(len(self.messages))
        self.messages.append(message)
        return len(self.messages) - 1

    def request(self, messages: tuple[Message, ...]) -> tuple[tuple[Message, ...], tuple[tuple[int, int], ...]]:
        """The `new` and `sent` of a request."""
        known = len(self.messages)
        ranges: list[tuple[int, int]] = []
        for message in messages:
            following = ranges[-1][1] if ranges else 0
            number = following if self.messages[following : following + 1] == [message] else self._find(message)
            if ranges and number == following:
                ranges[-1] = (ranges[-1][0], number + 1)
            else:
                ranges.append((number, number + 1))
        return tuple(self.messages[known:]), tuple(ranges)

    def _find(self, message: Message) -> int:
        for number in self._numbers.get(_bucket(message), ()):
            if self.messages[number] == message:
                return number
        return self.add(message)


def _bucket(message: Message) -> object:
    # A reasoning block is a mapping, so a message cannot be hashed whole.
    return message.role, len(message.parts), message.text
