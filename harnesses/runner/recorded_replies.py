"""Finds the recording that a trial follows: that of `--replay`, or that of the arm which its own is made from."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from evaluation.records.events import Event, ModelEvent, read_events
from evaluation.records.recording import Recording, recording_of
from evaluation.records.trial import TrialKey, TrialRecord
from harnesses.storage.run_folder import trial_dir
from harnesses.study.plan import Plan
from mcp_tools.core.secrets import scrub


class RecordedReplies:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self._recordings = plan.recordings
        self._followers = plan.manifest.followers
        self._folder = folder
        self._running: dict[TrialKey, asyncio.Event] = {}

    @contextmanager
    def running(self, key: TrialKey) -> Iterator[None]:
        """Arms that follow this trial wait until the context ends, when its trace is in the run folder."""
        self._running[key] = asyncio.Event()
        try:
            yield
        finally:
            self._running.pop(key).set()

    async def recording(self, key: TrialKey) -> Recording:
        if self._recordings and (found := await asyncio.to_thread(self._recordings.of, key)):
            return found
        if key.harness not in self._followers:
            return ()
        whole = key._replace(harness=self._followers[key.harness])
        if whole in self._running:
            await self._running[whole].wait()
        return await asyncio.to_thread(lambda: recording_of(read_events(self._folder / trial_dir(whole))))

    def explained(self, record: TrialRecord, events: Sequence[Event]) -> TrialRecord:
        """The record. If the trial left its recording under `--replay-only`, its error also says where."""
        left = any(isinstance(event, ModelEvent) and event.failure == "unrecorded" for event in events)
        if not (left and self._recordings):
            return record
        return record.model_copy(
            update={"error": scrub(f"{record.error} {self._recordings.difference(record.key, events)}")}
        )
