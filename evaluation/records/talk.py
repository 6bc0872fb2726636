"""A conversation as its trace holds it: the turns, and the tool calls between them."""

import json
from collections.abc import Iterable, Iterator

from evaluation.records.events import Event, ToolEvent, TurnEvent

Talk = tuple[TurnEvent | ToolEvent, ...]


def talk_of(events: Iterable[Event]) -> Talk:
    """Empty for a task that is no conversation."""
    talk = tuple(event for event in events if isinstance(event, TurnEvent | ToolEvent))
    return talk if any(isinstance(event, TurnEvent) for event in talk) else ()


def arguments_text(call: ToolEvent) -> str:
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments, ensure_ascii=False)


def transcript(talk: Talk, *, results: bool) -> str:
    def entries() -> Iterator[tuple[str, str | None]]:
        for event in talk:
            if isinstance(event, TurnEvent):
                yield from (("Assistant", event.agent), ("User", event.user))
            else:
                yield "Failed tool call" if event.error else "Tool call", f"{event.name} {arguments_text(event)}"
                yield "Result", event.text if results else None

    # Only a label starts a line, so that no message can pass for two.
    return "\n\n".join(f"{label}: " + "\n  ".join(text.splitlines()) for label, text in entries() if text)
