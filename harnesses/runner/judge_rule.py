"""Holds trials back until the judge has given a verdict, so that a dead one is found before many are paid for."""

from collections.abc import Collection

from evaluation.records.trial import TrialKey, TrialRecord
from harnesses.gateway.call import ModelUnusable
from harnesses.runner.scheduler import Decision

FEW = 4


class UntriedJudge:
    def __init__(self, judged_tasks: Collection[str], paid_for: Collection[TrialKey]) -> None:
        """`paid_for` are the trials whose agents have already finished."""
        self._judged_tasks = judged_tasks
        self._paid_for = paid_for
        self._works = False
        self._started: set[TrialKey] = set()
        self._failures: list[str | None] = []

    def decide(self, key: TrialKey) -> Decision:
        if self._works or key.task not in self._judged_tasks or key in self._paid_for:
            return "run"
        if len(self._failures) >= FEW:
            raise ModelUnusable(
                f"The judge has scored none of the first {FEW} trials: {self._failures[-1]} Their work is kept."
            )
        if len(self._started) >= FEW:
            return "wait"
        self._started.add(key)
        return "run"

    def add(self, record: TrialRecord) -> None:
        if record.score is not None and record.task in self._judged_tasks:
            self._works = True
        elif record.key in self._started and record.agent_status:
            self._failures.append(record.error)
        else:
            self._started.discard(record.key)
