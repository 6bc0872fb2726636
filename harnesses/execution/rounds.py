"""A trial that works in rounds: its reviews, the work as each round left it, and a first round that trials share."""

import asyncio
import io
import json
import shutil
from itertools import count
from pathlib import Path

from evaluation.records import counts, upgrade
from evaluation.records.events import EVENTS, ReviewEvent, RoundEvent, parse_events, read_events
from evaluation.records.folder import ROUND_STATES, ROUNDS, STATE, WORKSPACE
from evaluation.records.talk import talk_of
from harnesses.execution.doors import Doors
from harnesses.execution.job import AskReview, Reviewed, Reviewer, TrialOutcome
from harnesses.gateway.call import ModelUnusable
from harnesses.storage import archive, workspace
from harnesses.storage.state import copy_state
from harnesses.trial import Finding
from mcp_tools.core.cache import Cache


class Rounds:
    """Lives on the worker's event loop, beside the doors."""

    def __init__(self, doors: Doors, cache: Cache, review: Reviewer) -> None:
        self._doors = doors
        self._meter = doors.meter
        self._recorder = doors.recorder
        self._cache = cache
        self._review = review
        self._rounds = count(1)
        self._reviews = count(1)
        self._claimed: str | None = None

    async def review(self, answer: str, reveal: float) -> tuple[Finding, ...]:
        if not self._doors.job.may_review:
            raise RuntimeError("Only a harness marked with @harnesses.uses_review may call trial.review.")
        self._meter.raise_if_stopped()
        copy = self._doors.folder.with_name(f"{self._doors.folder.name}-review-{next(self._reviews)}")
        with self._meter.clock.call() as watch, watch.paused():
            try:
                await asyncio.to_thread(self._snapshot, copy / WORKSPACE, copy / STATE)
                events = await asyncio.to_thread(read_events, self._doors.folder)
                task = self._doors.job.key.task
                result = await self._review(
                    AskReview(task, answer, copy, reveal, counts.steps(events), talk_of(events))
                )
            except Exception as error:
                if isinstance(error, ModelUnusable):
                    self._doors.unusable = error
                result = Reviewed((), error=repr(error))
            finally:
                shutil.rmtree(copy, ignore_errors=True)
            failed = tuple(finding.id for finding in result.failed)
            self._recorder.record(ReviewEvent(at=watch.reading, reveal=reveal, failed=failed, usage=result.usage))
        if result.error:
            self._meter.end("infra_error", f"The review failed: {result.error}")
        self._meter.raise_if_stopped()
        return result.failed

    async def end_round(self, answer: str) -> None:
        self._meter.raise_if_stopped()
        number = next(self._rounds)
        with self._meter.clock.call() as watch, watch.paused():
            try:
                copies = [self._doors.folder / name / str(number) for name in (ROUNDS, ROUND_STATES)]
                await asyncio.to_thread(self._snapshot, *copies)
            except OSError as error:
                self._meter.end("infra_error", f"Round {number} could not be kept: {error}")
            self._recorder.record(RoundEvent(at=watch.reading, number=number, answer=answer))

    async def claim_first(self, identity: str) -> str | None:
        """If another trial has run this first round, take over its workspace, trace and charges, and return its answer.

        None: this trial must run it, and equal trials wait until it calls `share_first`.
        """
        job = self._doors.job
        if self._meter.model_calls or self._meter.tool_calls or self._claimed:
            return None
        # What a server or the user remembers cannot be handed over.
        if job.environment or job.has_user or job.has_private_server:
            return None
        conditions = job.conditions.model_dump(mode="json", exclude={"scoring", "user"})
        key = json.dumps(["first round", identity, job.key.task, job.key.model, job.key.repeat, job.origin, conditions])
        with self._meter.clock.call() as watch, watch.paused():
            if (packed := await self._cache.claim(key)) is None:
                self._claimed = key
                return None
            ending = await self._restore(packed)
            watch.adjust(ending.seconds)
        if ending.status != "completed":
            self._meter.end(ending.status, ending.error or "", ending.cause)
        else:
            self._meter.last_turn = ending.cause
        self._meter.raise_if_stopped()
        return ending.answer

    async def share_first(self, ending: TrialOutcome | None) -> None:
        """A first round that failed is shared too, or trials would differ by luck. An outage is not."""
        key, self._claimed, packed = self._claimed, None, None
        if key is None:
            return
        try:
            if ending and ending.status != "infra_error" and not ending.crowded and not ending.again:
                with self._meter.clock.call() as watch, watch.paused():
                    packed = await asyncio.to_thread(self._pack, ending)
        except OSError as error:
            self._meter.end("infra_error", f"The first round could not be kept: {error}")
        finally:
            self._cache.settle(key, packed)

    async def finish_first(self, answer: str) -> None:
        # Calls that the round left in flight are part of it.
        await asyncio.gather(*map(asyncio.shield, self._doors.in_flight), return_exceptions=True)
        self._meter.raise_if_stopped()
        await self.share_first(TrialOutcome("completed", self._meter.last_turn, self._meter.clock.elapsed, answer))

    def _snapshot(self, work: Path, state: Path) -> None:
        workspace.snapshot(self._doors.workspace, work)
        if self._doors.job.environment:
            copy_state(self._doors.folder / STATE, state, sealed=True)

    def _pack(self, ending: TrialOutcome) -> bytes:
        """A line of JSON, then the workspace."""
        told = {name: getattr(ending, name) for name in ("status", "cause", "seconds", "answer", "error")}
        events = (self._doors.folder / EVENTS).read_bytes().decode()
        buffer = io.BytesIO()
        buffer.write(json.dumps([told, events]).encode() + b"\n")
        archive.pack(self._doors.folder, self._doors.job.files, buffer, only_workspace=True)
        return buffer.getvalue()

    async def _restore(self, packed: bytes) -> TrialOutcome:
        buffer = io.BytesIO(packed)
        told, events = json.loads(buffer.readline())

        def unpack() -> None:
            shutil.rmtree(self._doors.workspace)
            archive.unpack(buffer, self._doors.job.files, self._doors.folder)

        try:
            await asyncio.to_thread(unpack)
        except OSError as error:
            return TrialOutcome("infra_error", "outage", 0, error=f"The first round could not be restored: {error}")
        self._recorder.adopt(adopted := parse_events(events.encode()))
        if self._doors.replay:
            self._doors.replay.pass_over(adopted)
        if self._doors.faults:
            self._doors.faults.pass_over(adopted)
        self._recorder.note("shared", "The first round is that of another trial, and is charged to both.")
        return TrialOutcome(**upgrade.first_round(told))
