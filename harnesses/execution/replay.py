"""Recorded replies behind the model door, for as long as a trial asks what the recorded one asked."""

import asyncio
import json
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evaluation.messages import Part, Text, ToolCall
from evaluation.records.events import Event
from evaluation.records.recording import RecordedCall, Recording
from evaluation.records.requests import TRIAL_FOLDER, Asked, request_digest, requests_of
from harnesses.execution.clock import Stopwatch
from harnesses.gateway.call import Completion, ContextOverflow, RequestRefused

_GATHERING_SECONDS = 0.05
"""How long a call waits for those that were recorded in parallel with it, so that they are timed in parallel again."""
_PATIENCE_SECONDS = 1


class Unrecorded(Exception):
    """The recording lacks this request, and the model may not be asked."""


class Replay:
    def __init__(self, recording: Recording, fork_at: int | None, timeout: float, folder: Path) -> None:
        self._recording = recording
        self._fork_at = fork_at
        self._timeout = timeout
        self._folder = json.dumps(str(folder), ensure_ascii=False)[1:-1]
        self._live = False
        self._digest_kinds = {call.has_options for call in recording}
        self._waiting: defaultdict[str, deque[RecordedCall]] = defaultdict(deque)
        for call in sorted(recording, key=lambda call: call.number):
            self._waiting[call.digest].append(call)
        self._ended = {call.number: asyncio.Event() for call in recording}

    def take(self, request: Asked, number: int) -> RecordedCall | None:
        """The recorded call for the trial's call of this number. After the first None, the trial stays live."""
        if not self._live and not (self._fork_at and number >= self._fork_at):
            for options in self._digest_kinds:
                if waiting := self._waiting.get(request_digest(request, options=options)):
                    call = waiting.popleft()
                    # One that the time limit cut short has no reply for a trial that has more time.
                    if call.failure != "unfinished" or call.began + call.seconds >= 0.99 * self._timeout:
                        return call
        self._live = True
        return None

    def pass_over(self, events: Iterable[Event]) -> None:
        """Skip the recorded calls of a first round that this trial has taken over from another."""
        for number, (_, request) in enumerate(requests_of(events), 1):
            if call := self.take(request, number):
                self._ended[call.number].set()

    async def play(self, call: RecordedCall, watch: Stopwatch) -> Completion:
        """It takes no time, and is charged the time that it took. Raises what the provider raised."""
        with watch.paused():
            await self._in_recorded_order(call)
        watch.adjust(self._timeout - watch.reading if call.failure == "unfinished" else call.seconds)
        self._ended[call.number].set()
        if call.failure == "unfinished":
            await asyncio.Event().wait()
        if not call.reply:
            raise (ContextOverflow if call.failure == "overflow" else RequestRefused)(call.error)
        reply = replace(call.reply, parts=tuple(map(self._moved_here, call.reply.parts)))
        return Completion(reply, call.usage, call.seconds, call.dropped)

    async def _in_recorded_order(self, call: RecordedCall) -> None:
        """Parallel calls end in their recorded order, since a harness may use their results as they come."""
        place = self._recording.index(call)
        earlier = [other for other in self._recording[:place] if _overlap(call, other)]
        if earlier or any(_overlap(call, other) for other in self._recording[place + 1 :]):
            await asyncio.sleep(_GATHERING_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    for other in earlier:
                        await self._ended[other.number].wait()

    def _moved_here(self, part: Part) -> Part:
        """With this trial's folder in place of the recorded trial's."""
        if isinstance(part, ToolCall):
            return replace(part, arguments=TRIAL_FOLDER.sub(lambda _: self._folder, part.arguments))
        if isinstance(part, Text):
            return replace(part, text=TRIAL_FOLDER.sub(lambda _: self._folder, part.text))
        return part


def _overlap(a: RecordedCall, b: RecordedCall) -> bool:
    shared = min(a.began + a.seconds, b.began + b.seconds) - max(a.began, b.began)
    return shared > min(a.seconds, b.seconds) / 10
