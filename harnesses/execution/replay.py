"""Recorded replies behind the model door, for as long as a trial asks what the recorded one asked."""

import asyncio
import json
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evaluation.messages import Asked, Message, Part, Text, ToolCall
from evaluation.records import upgrade
from evaluation.records.events import Event
from evaluation.records.recording import RecordedCall, Recording
from evaluation.records.requests import TRIAL_FOLDER, request_text, requests_of, text_digest
from harnesses.execution.clock import CallClock
from harnesses.gateway.call import Completion, ContextOverflow, RequestRefused
from mcp_tools.core.secrets import HIDDEN, Secrets

_GATHERING_SECONDS = 0.05
"""How long a call waits for those that were recorded in parallel with it, so that they are timed in parallel again."""
_PATIENCE_SECONDS = 1


class Unrecorded(Exception):
    """The recording lacks this request, and the model may not be asked."""


class Replay:
    def __init__(
        self, recording: Recording, fork_at: int | None, timeout: float, folder: Path, secrets: Secrets
    ) -> None:
        self._secrets = secrets
        self._recording = recording
        self._fork_at = fork_at
        self._timeout = timeout
        self._folder = json.dumps(str(folder), ensure_ascii=False)[1:-1]
        self._live = False
        self._waiting: defaultdict[str, deque[RecordedCall]] = defaultdict(deque)
        for call in sorted(recording, key=lambda call: call.number):
            self._waiting[call.digest].append(call)
        self._ended = {call.number: asyncio.Event() for call in recording}

    def take(self, request: Asked, number: int) -> RecordedCall | None:
        """The recorded call for the trial's call of this number. After the first None, the trial stays live."""
        if not self._live and not (self._fork_at and number >= self._fork_at):
            for recorded in upgrade.as_recorded(request):
                call = self._recorded(request_text(recorded))
                # One that the time limit cut short has no reply for a trial that has more time.
                if call and (call.failure != "unfinished" or call.began + call.seconds >= 0.99 * self._timeout):
                    return call
        self._live = True
        return None

    def _recorded(self, request: str) -> RecordedCall | None:
        """A trace holds no secret, so a request that has one is looked up without it, and its reply gets it back."""
        if waiting := self._waiting.get(text_digest(request)):
            return waiting.popleft()
        if not (waiting := self._waiting.get(text_digest(self._secrets.hide(request)))):
            return None
        if not (reply := (call := waiting.popleft()).reply):
            return call
        secret, *others = self._secrets.within(request)
        if others:
            # Which of them the model handed to a tool is not known.
            return None if any(HIDDEN in made.arguments for made in reply.tool_calls) else call
        spelled = json.dumps(secret, ensure_ascii=False)[1:-1] if reply.tool_calls else secret
        return replace(call, reply=_rewritten(reply, lambda text: text.replace(HIDDEN, spelled)))

    def pass_over(self, events: Iterable[Event]) -> None:
        """Skip the recorded calls of a first round that this trial has taken over from another."""
        for number, (_, request) in enumerate(requests_of(events), 1):
            if call := self.take(request, number):
                self._ended[call.number].set()

    async def play(self, call: RecordedCall, watch: CallClock) -> Completion:
        """It takes no time, and is charged the time that it took. Raises what the provider raised."""
        with watch.paused():
            await self._in_recorded_order(call)
        watch.adjust(self._timeout - watch.reading if call.failure == "unfinished" else call.seconds)
        self._ended[call.number].set()
        if call.failure == "unfinished":
            await asyncio.Event().wait()
        if not call.reply:
            raise (ContextOverflow if call.failure == "overflow" else RequestRefused)(call.error)
        # This trial's folder takes the place of the recorded trial's.
        reply = _rewritten(call.reply, lambda text: TRIAL_FOLDER.sub(lambda _: self._folder, text))
        return Completion(reply, call.usage, call.seconds, call.dropped)

    async def _in_recorded_order(self, call: RecordedCall) -> None:
        """Parallel calls end in their recorded order, since a harness may use their results as they come."""
        place = [other.number for other in self._recording].index(call.number)
        earlier = [other for other in self._recording[:place] if _overlap(call, other)]
        if earlier or any(_overlap(call, other) for other in self._recording[place + 1 :]):
            await asyncio.sleep(_GATHERING_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    for other in earlier:
                        await self._ended[other.number].wait()


def _rewritten(reply: Message, change: Callable[[str], str]) -> Message:
    def changed(part: Part) -> Part:
        if isinstance(part, ToolCall):
            return replace(part, arguments=change(part.arguments))
        return replace(part, text=change(part.text)) if isinstance(part, Text) else part

    return replace(reply, parts=tuple(map(changed, reply.parts)))


def _overlap(a: RecordedCall, b: RecordedCall) -> bool:
    shared = min(a.began + a.seconds, b.began + b.seconds) - max(a.began, b.began)
    return shared > min(a.seconds, b.seconds) / 10
