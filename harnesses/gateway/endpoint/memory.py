"""What the endpoint keeps between the calls of one trial."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evaluation.messages import Message, Reasoning, ToolResult
from harnesses.gateway.wire.common import Json, arguments_object


class Converted(NamedTuple):
    """One item of a caller's conversation, and what it was read as."""

    item: Json
    messages: list[Message]
    dropped: list[str]


@dataclass
class Memory:
    """Mainly the model's reasoning, which an agent that speaks another format could not send back."""

    stored: dict[str, list[Json]] = field(default_factory=dict)
    """The items behind each id that a Responses caller may refer to."""
    conversations: dict[str, list[Converted]] = field(default_factory=dict)
    """The last conversation in each format. The next one repeats most of it, which need not be read again."""
    _replies: dict[str, Message] = field(default_factory=dict)

    def keep(self, reply: Message, callers_format: str) -> None:
        if any(isinstance(part, Reasoning) and part.format != callers_format for part in reply.parts):
            self._replies[_likeness(reply)] = reply

    def restore(self, messages: Iterable[Message]) -> Iterator[Message]:
        """The conversation, with each kept reply that came back unedited as the model wrote it."""
        ids: dict[str, str] = {}
        for message in messages:
            if message.role == "assistant":
                ids = {}
                if self._replies and (reply := self._replies.get(_likeness(message))):
                    ids = {sent.id: own.id for sent, own in zip(message.tool_calls, reply.tool_calls, strict=True)}
                    message = replace(reply, cache=message.cache, cache_ttl=message.cache_ttl)
            elif ids:
                parts = (
                    replace(part, call_id=ids.get(part.call_id, part.call_id)) if isinstance(part, ToolResult) else part
                    for part in message.parts
                )
                message = replace(message, parts=tuple(parts))
            yield message


def _likeness(reply: Message) -> str:
    """What survives an agent's handling: some trim text, write arguments anew, or strip and shorten ids."""
    calls = [
        (re.sub(r"[\W_]", "", call.id)[:24], call.name, sorted(arguments_object(call).items()))
        for call in reply.tool_calls
    ]
    return repr(("".join(reply.text.split()), calls))
