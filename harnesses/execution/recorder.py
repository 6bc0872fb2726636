"""Writes one trial's trace, and charges its budget for what the trace shows."""

from collections.abc import Callable, Iterable
from pathlib import Path

from evaluation.messages import Message, Tool, Usage
from evaluation.records.events import (
    EVENTS,
    Event,
    Failure,
    MessageNumbers,
    ModelEvent,
    NoteEvent,
    ToolEvent,
    event_line,
)
from harnesses.execution.budget import BudgetMeter
from harnesses.execution.clock import CallClock
from harnesses.gateway.call import Request
from mcp_tools.core.secrets import Secrets, scrub


class Recorder:
    def __init__(self, folder: Path, meter: BudgetMeter, show: Callable[[Event], None] | None = None) -> None:
        self.secrets = Secrets()
        """What the trace leaves out. The harness and the model still get it."""
        self._show = show
        self.at_own_limit = False
        """Whether the harness has noted that it stops at a turn limit of its own."""
        self._meter = meter
        self._trace = (folder / EVENTS).open("ab", buffering=0)
        self._numbers = MessageNumbers()
        self._last_tools: tuple[Tool, ...] | None = None

    def record(self, event: Event) -> None:
        if isinstance(event, ModelEvent):
            self._meter.charge(event.usage, event.at)
        elif isinstance(event, NoteEvent) and event.topic == "turn_limit":
            self.at_own_limit = True
        if self._trace.closed:
            return
        if self._show:
            self._show(event)
        line = self.secrets.hide(event_line(event).decode()).encode()
        try:
            while line:
                line = line[self._trace.write(line) :]
        except OSError as error:
            self._meter.end("infra_error", f"The trace could not be written: {error}")
            self._trace.close()

    def model_call(
        self,
        request: Request,
        number: int,
        watch: CallClock,
        usage: Usage,
        *,
        reply: Message | None = None,
        error: str | None = None,
        failure: Failure | None = None,
        dropped: tuple[str, ...] = (),
        replayed: bool = False,
    ) -> None:
        new, sent = self._numbers.request(request.messages)
        if reply:
            self._numbers.add(reply)
        tools, self._last_tools = (None if request.tools == self._last_tools else request.tools), request.tools
        event = ModelEvent(
            at=watch.reading,
            seconds=watch.charged,
            new=new,
            sent=sent,
            tools=tools,
            tool_choice=request.tool_choice,
            stop=request.stop,
            schema=request.schema,
            parallel_calls=request.parallel_calls,
            number=number,
            reply=reply,
            usage=usage,
            error=error and scrub(error),
            failure=failure,
            replayed=replayed,
            dropped=tuple(dict.fromkeys((*request.dropped, *dropped))),
        )
        self.record(event)

    def note(self, topic: str, text: str = "") -> None:
        self.record(NoteEvent(at=self._meter.clock.elapsed, topic=topic, text=scrub(text)))

    def adopt(self, events: Iterable[Event]) -> None:
        """Charge and record another trial's calls as if they had been made here."""
        for event in events:
            if isinstance(event, ModelEvent):
                for message in (*event.new, *filter(None, [event.reply])):
                    self._numbers.add(message)
                self._last_tools = self._last_tools if event.tools is None else event.tools
                self._meter.model_calls += event.usage.calls
            self._meter.tool_calls += isinstance(event, ToolEvent)
            self.record(event)

    def close(self) -> None:
        self._trace.close()
