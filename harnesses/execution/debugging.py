"""What `--debug` adds to a trial: its trace on the terminal, and the debugger after an exception."""

import asyncio
import sys
import traceback

from evaluation.records.events import Event, ModelEvent, NoteEvent, ReviewEvent, ToolEvent, TurnEvent
from evaluation.records.requests import message_text
from evaluation.records.talk import transcript
from evaluation.records.trial import TrialKey
from harnesses.gateway.call import BudgetExceeded

MOST_CHARACTERS = 2000
"""How much of one message or result is printed. The run folder has them whole."""


class TracePrinter:
    def __init__(self, key: TrialKey) -> None:
        print(f"\n=== {key.harness} on task {key.task}" + (f", repeat {key.repeat}" if key.repeat else ""), flush=True)

    def __call__(self, event: Event) -> None:
        if isinstance(event, ModelEvent):
            head = f"model call {event.number or ''}" + (" (replayed)" if event.replayed else "")
            # Tool results have been printed as they came.
            said = [*(message for message in event.new if message.role != "tool"), *filter(None, [event.reply])]
            texts = [*map(message_text, said), event.error or ""]
        elif isinstance(event, ToolEvent):
            head, texts = f"{event.name} {event.arguments}" + (" failed" if event.error else ""), [event.text]
        elif isinstance(event, TurnEvent):
            head, texts = "turn", [transcript((event,), results=False)]
        elif isinstance(event, NoteEvent):
            head, texts = f"note: {event.topic}", [] if event.topic == "traceback" else [event.text]
        elif isinstance(event, ReviewEvent):
            head, texts = "review", [f"failed: {', '.join(event.failed) or 'none'}"]
        else:
            head, texts = f"end of round {event.number}", [event.answer]
        print(f"--- {_shown(head)}", *map(_shown, filter(None, texts)), sep="\n", flush=True)


def _shown(text: str) -> str:
    """A model's text must not steer the terminal."""
    start = "".join(letter if letter.isprintable() or letter in "\n\t" else "?" for letter in text[:MOST_CHARACTERS])
    return start if len(text) <= MOST_CHARACTERS else f"{start} ... ({len(text):,} characters)"


def open_debugger(error: BaseException) -> None:
    import bdb
    import pdb

    if not isinstance(error, bdb.BdbQuit | BudgetExceeded | asyncio.CancelledError):
        traceback.print_exception(error, file=sys.stdout)
        pdb.post_mortem(error.__traceback__)
