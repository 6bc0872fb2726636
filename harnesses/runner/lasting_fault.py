"""Starts no more trials once a fault has spoiled many in a row, since it would spoil the rest."""

from collections import Counter
from collections.abc import Collection

from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.summary.spoilage import Spoilage
from evaluation.words import shortened
from harnesses.runner.scheduler import Decision
from tasks.errors import note

IN_A_ROW = 10
SMALL_RUN = 50
"""A command with no more trials than this runs them all."""


class LastingFault:
    def __init__(self, spoilage: Spoilage, tried: Collection[TrialKey], trials: int) -> None:
        """`tried` failed in an earlier command. They are not counted, or ten bad tasks would bar the rest for good."""
        self._spoilage = spoilage
        self._tried = tried
        self._is_small = trials <= SMALL_RUN
        self._streaks: Counter[tuple[str, str]] = Counter()
        self._reason: str | None = None
        self._told = False

    def decide(self, key: TrialKey) -> Decision:
        """Trials that are running end as usual, so nothing that was paid for is lost."""
        if self._reason and not self._told:
            self._told = True
            note(self._reason)
        return "wait" if self._reason else "run"

    def add(self, record: TrialRecord) -> None:
        self._spoilage.add(record)
        fault = record.error if record.score is None else self._spoilage.reason(record)
        cell = record.harness, record.model
        self._streaks[cell] = self._streaks[cell] + (record.key not in self._tried) if fault else 0
        if fault and self._streaks[cell] >= IN_A_ROW and not self._is_small and not self._reason:
            self._reason = (
                f"No more trials start, since {IN_A_ROW} in a row of {record.harness} on {record.model} have no valid "
                f"score. {shortened(fault, 500)}"
            )
