"""Made-up traces."""

import json

from evaluation.messages import Message, Text, ToolCall, ToolResult, Usage
from evaluation.records.events import EVENTS, MessageNumbers, ModelEvent, ToolEvent, event_line


def trace(*turns, system="Be brief.", ids="call", backwards=False, **fields):
    """A turn is a reply in words, or a list of (tool, arguments, result). `backwards` ends the last call first."""
    numbers, messages, events = MessageNumbers(), [Message.system(system), Message.user("What is due?")], []
    for number, turn in enumerate(turns, 1):
        made = [] if isinstance(turn, str) else [(f"{ids}{number}{n}", *call) for n, call in enumerate(turn)]
        calls = tuple(ToolCall(key, name, json.dumps(arguments)) for key, name, arguments, _ in made)
        reply = Message("assistant", calls or (Text(turn),))
        new, sent = numbers.request(tuple(messages))
        numbers.add(reply)
        known = {"tool_choice": "auto", "number": number} | fields
        events.append(ModelEvent(at=0, seconds=1, new=new, sent=sent, reply=reply, usage=Usage(1), **known))
        for key, name, arguments, text in made[:: -1 if backwards else 1]:
            events.append(ToolEvent(at=0, seconds=1, name=name, arguments=arguments, text=text, call_id=ids and key))
        messages += [reply, Message.results(*(ToolResult(text, call_id=key) for key, _, _, text in made))]
    return events


def write_trace(run, trial, events):
    (run / trial.dir).mkdir(parents=True, exist_ok=True)
    (run / trial.dir / EVENTS).write_bytes(b"".join(map(event_line, events)))


READ, ADD = ("OCR", {"image": "sign.png"}, "2.40 an hour"), ("Calculator", {"expression": "7 * 2.4"}, "16.8")
USUAL = trace([READ, ADD], "16.8")
PARTINGS = {
    "same": (trace([READ, ADD], "16.8", ids="other"), None),
    "parallel": (trace([READ, ADD], "16.8", backwards=True), None),
    "parallel with no ids": (trace([READ, ADD], "16.8", ids="", backwards=True), None),
    "released": (trace([READ, ADD], "16.8", tool_choice=None, number=None), None),
    "prompt": (trace([READ, ADD], "16.8", system="Be kind."), ((1, 0), "request")),
    "option": (trace([READ, ADD], "16.8", stop=("Observation",)), ((1, 0), "request")),
    "reply": (trace([READ, ADD], "17"), ((2, 0), "reply")),
    "result": (trace([READ, (*ADD[:2], "17")], "16.8"), ((1, 2), "result")),
    "longer": (trace([READ, ADD], "16.8", "Sure."), ((3, 0), "request")),
}
"""Traces, each with the place and the aspect at which it parts from `USUAL`."""
