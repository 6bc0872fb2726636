"""The search: generations of candidates, raced on growing samples. It knows scores, and nothing of how they are got."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import ceil, sqrt
from typing import Protocol

from evaluation.statistics.paired import TIE

ORIGINAL = "original"
FIRST_SAMPLE = (8, 25)
"""The first sample is a quarter of all, within these bounds."""
FEWEST_TRIALS = 4
"""A candidate is not made unless the limits leave it so many."""
KEPT = 0.6
"""The share of the challengers that may go on to the next, doubled sample."""
BEHIND = 1.5
"""A challenger is dropped when it trails the leader by so many standard errors."""

Sample = tuple[str, int]
"""A task and a repeat."""
Scores = Mapping[Sample, float]


class LimitReached(Exception):
    """The limits leave no room for these trials beside the sealed test."""


class Track(Protocol):
    def room(self) -> int:
        """How many more trials the search may ask for."""

    def scores(self, labels: Sequence[str], samples: Sequence[Sample]) -> dict[str, Scores]:
        """Runs what has not run. A trial without a score is left out. May raise LimitReached."""


class Breeder(Protocol):
    def children(self, parent: str, most: int) -> list[str]:
        """The labels of candidates that have not raced yet. With none, the search ends. May raise LimitReached."""


def search(track: Track, breeder: Breeder, samples: Sequence[Sample]) -> str:
    """The label of the winner, which is ORIGINAL if nothing led it."""
    leader, asked = ORIGINAL, dict[str, int]()
    with suppress(LimitReached):
        while challengers := breeder.children(leader, track.room() // FEWEST_TRIALS - 1):
            leader = _race(track, leader, challengers, samples, asked)
            if leader != ORIGINAL and track.room() < asked[leader]:
                break  # No challenger could run far enough to unseat it.
    return leader


def _race(track: Track, holder: str, challengers: list[str], samples: Sequence[Sample], asked: dict[str, int]) -> str:
    """The holder and the original run to the end, and win ties. `asked` is how many samples each label has had."""
    standing, leader, size = list(dict.fromkeys([ORIGINAL, holder])), holder, 0
    first = min(max(FIRST_SAMPLE[0], len(samples) // 4), FIRST_SAMPLE[1])

    def cost(size: int) -> int:
        return sum(max(0, size - asked.get(label, 0)) for label in (*standing, *challengers))

    while challengers and size < len(samples):
        done, size = size, min(len(samples), 2 * size or first)
        room = track.room()
        # Under a tight limit the first sample shrinks, and then the field. Half the room is kept for later samples.
        while size > done + 1 and cost(size) > (room / 2 if len(challengers) > 1 else room):
            if done and len(challengers) > 1:
                challengers.pop()
            else:
                size -= 1
        if cost(size) > room:
            break
        try:
            scores = track.scores([*standing, *challengers], samples[:size])
        except LimitReached:
            break
        asked |= {label: max(size, asked.get(label, 0)) for label in scores}
        shared = [sample for sample in samples[:size] if all(sample in each for each in scores.values())]
        totals = {label: round(sum(each[sample] for sample in shared), 9) for label, each in scores.items()}
        ranked = sorted([*standing, *challengers], key=lambda label: -totals[label])
        # A holder that won on more samples than these is not unseated by them.
        leader = ranked[0] if holder == ORIGINAL or size >= asked[holder] else holder
        close = [label for label in ranked if not _trails(scores[label], scores[ranked[0]], shared)]
        ahead = [label for label in close if label in challengers]
        challengers = ahead[: ceil(KEPT * len(challengers)) if len(challengers) > 2 else 2]
        if close == [leader] and done:
            break
    return leader


def _trails(ours: Scores, leader: Scores, shared: Sequence[Sample]) -> bool:
    gaps = [leader[sample] - ours[sample] for sample in shared]
    return sum(gaps) > BEHIND * sqrt(sum(gap**2 for gap in gaps)) + TIE
