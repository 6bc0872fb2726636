"""A trial that works in rounds: its reviews, the work as each round left it, and a first round that trials share."""

import asyncio
import hashlib
import io
import json
import shutil
from itertools import count

from evaluation.events import EVENTS, ReviewEvent, RoundEvent, parse_events
from evaluation.run_folder import ROUNDS, WORKSPACE
from harnesses.gateway.call import ModelUnusable
from harnesses.runner import parcel, workspace
from harnesses.runner.channel import Channel
from harnesses.runner.doors import Doors
from harnesses.runner.jobs import AskReview, Ending, Reviewed
from harnesses.runner.remote import RemoteCache
from harnesses.trial import Finding


class Rounds:
    """Lives on the worker's event loop, beside the doors."""

    def __init__(self, doors: Doors, channel: Channel) -> None:
        self._doors = doors
        self._ledger = doors.ledger
        self._channel = channel
        self._cache = RemoteCache(channel)
        self._rounds = count(1)
        self._reviews = count(1)
        self._claimed: str | None = None

    async def review(self, answer: str, reveal: float) -> tuple[Finding, ...]:
        if not self._doors.job.may_review:
            raise RuntimeError("Only a harness marked with @harnesses.uses_review may call trial.review.")
        self._ledger.raise_if_stopped()
        copy = self._doors.folder.with_name(f"{self._doors.folder.name}-review-{next(self._reviews)}")
        with self._ledger.clock.call() as watch, watch.paused():
            try:
                await asyncio.to_thread(workspace.snapshot, self._doors.workspace, copy / WORKSPACE)
                result: Reviewed = await self._channel.ask(AskReview(self._doors.job.key.task, answer, copy, reveal))
            except Exception as error:
                if isinstance(error, ModelUnusable):
                    self._doors.unusable = error
                result = Reviewed((), error=repr(error))
            finally:
                shutil.rmtree(copy, ignore_errors=True)
            failed = tuple(finding.id for finding in result.failed)
            self._ledger.record(ReviewEvent(at=watch.reading, reveal=reveal, failed=failed, usage=result.usage))
        if result.error:
            self._ledger.end("infra_error", f"The review failed: {result.error}")
        self._ledger.raise_if_stopped()
        return result.failed

    async def end_round(self, answer: str) -> None:
        self._ledger.raise_if_stopped()
        number = next(self._rounds)
        with self._ledger.clock.call() as watch, watch.paused():
            try:
                copy = self._doors.folder / ROUNDS / str(number)
                await asyncio.to_thread(workspace.snapshot, self._doors.workspace, copy)
            except OSError as error:
                self._ledger.end("infra_error", f"Round {number} could not be kept: {error}")
            self._ledger.record(RoundEvent(at=watch.reading, number=number, answer=answer))

    async def claim_first(self, identity: str) -> str | None:
        """The answer of the first round if another trial has run it, and this one is then as that one was after it.

        None: this trial must run it, and equal trials wait until it calls `share_first`.
        """
        job = self._doors.job
        if self._ledger.model_calls or self._ledger.tool_calls or self._claimed:
            return None
        about = [identity, job.key.task, job.key.model, job.key.repeat, job.origin, job.budget.model_dump()]
        key = hashlib.sha256(json.dumps(about).encode()).hexdigest()
        with self._ledger.clock.call() as watch, watch.paused():
            if (packed := await self._cache.claim(key)) is None:
                self._claimed = key
                return None
            ending = await self._restore(packed)
            watch.adjust(ending.seconds)
        if ending.status != "completed":
            self._ledger.end(ending.status, ending.error or "")
        self._ledger.raise_if_stopped()
        return ending.answer

    async def share_first(self, ending: Ending | None) -> None:
        """A first round that failed is shared too, or trials would differ by luck. An outage is not."""
        key, self._claimed, packed = self._claimed, None, None
        if key is None:
            return
        try:
            if ending and ending.status != "infra_error" and not ending.crowded:
                with self._ledger.clock.call() as watch, watch.paused():
                    packed = await asyncio.to_thread(self._pack, ending)
        except OSError as error:
            self._ledger.end("infra_error", f"The first round could not be kept: {error}")
        finally:
            await self._cache.settle(key, packed)

    async def finish_first(self, answer: str) -> None:
        # Calls that the round left in flight are part of it.
        await asyncio.gather(*map(asyncio.shield, self._doors.in_flight), return_exceptions=True)
        self._ledger.raise_if_stopped()
        await self.share_first(Ending("completed", self._ledger.clock.elapsed, answer))

    def _pack(self, ending: Ending) -> bytes:
        """A line of JSON, then the workspace."""
        told = {name: getattr(ending, name) for name in ("status", "seconds", "answer", "error")}
        events = (self._doors.folder / EVENTS).read_bytes().decode()
        buffer = io.BytesIO()
        buffer.write(json.dumps([told, events]).encode() + b"\n")
        parcel.pack(self._doors.folder, self._doors.job.files, buffer, only_workspace=True)
        return buffer.getvalue()

    async def _restore(self, packed: bytes) -> Ending:
        buffer = io.BytesIO(packed)
        told, events = json.loads(buffer.readline())

        def unpack() -> None:
            shutil.rmtree(self._doors.workspace)
            parcel.unpack(buffer, self._doors.job.files, self._doors.folder)

        try:
            await asyncio.to_thread(unpack)
        except OSError as error:
            return Ending("infra_error", 0, error=f"The first round could not be restored: {error}")
        self._doors.replay(parse_events(events.encode()))
        self._ledger.note("shared", "The first round is that of another trial, and is charged to both.")
        return Ending(**told)
