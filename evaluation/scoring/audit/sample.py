"""The trials and leaves that an audit asks about. The same run always gives the same sample."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.scoring.work import Work
from mcp_tools.core.hashes import hash_of
from tasks.task import Checkpoint, Task

Item = TypeVar("Item")
LeafKey = tuple[TrialKey, str]
"""A trial, and the id of one of its leaves."""


@dataclass(frozen=True)
class Submission:
    """The work of one trial, with its task."""

    record: TrialRecord
    task: Task
    work: Work

    @property
    def is_empty(self) -> bool:
        return not (self.work.answer.strip() or self.work.deliverables)

    def leaves(self, most: int | None = None) -> list[Checkpoint]:
        """The leaves without a check and then the rest, shuffled in the same way for every trial of the task."""
        leaves = sorted(self.task.leaves(), key=lambda leaf: (bool(leaf.check), _sort_key(self.task.id, leaf.id)))
        return leaves[:most]


def sample(submissions: Sequence[Submission], limit: int) -> list[Submission]:
    """Takes from each cluster in turn, and within a cluster from each task in turn."""
    shuffled = sorted(submissions, key=lambda each: _sort_key(*each.record.key))
    return _in_turns(_in_turns(shuffled, lambda each: each.task.id), lambda each: each.task.cluster)[:limit]


def strangers(own: Submission, submissions: Sequence[Submission]) -> list[Submission]:
    """Work on the tasks of other clusters, the best first: good work is the likeliest to be taken for an answer."""
    others = (each for each in submissions if each.task.cluster != own.task.cluster and not each.is_empty)
    return sorted(others, key=lambda each: (not each.record.solved, _sort_key(own.task.id, *each.record.key)))


def _in_turns(items: Sequence[Item], group: Callable[[Item], str]) -> list[Item]:
    turns = {group(item): count() for item in items}
    return sorted(items, key=lambda item: next(turns[group(item)]))


def _sort_key(*names: object) -> str:
    return hash_of(ascii(names))
