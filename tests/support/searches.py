"""Drives the search and the seal of `improve` on drawn outcomes, with no runner."""

import random
from dataclasses import dataclass, field

from evaluation.statistics.clusters import Clusters
from evaluation.statistics.paired import PairedTest
from harnesses.improve.breeding import GENERATION, TRAIN_SAMPLE
from harnesses.improve.racing import ORIGINAL, search
from harnesses.improve.seal import level_of, split_tasks
from tasks.task import Task

CANDIDATES = [f"text {number}" for number in range(20)]
TASKS = [Task(id=f"t{n}", prompt="Do it.", cluster=f"t{n}") for n in range(300)]


class Lottery:
    """Each trial is solved with a chance of 40%, or of 40% + `gain` for one candidate. It takes one model call."""

    def __init__(self, seed, gain):
        self._random, self._gain, self.calls = random.Random(seed), gain, 0
        self.planted = self._random.choice(CANDIDATES)

    def trial(self, text):
        self.calls += 1
        return float(self._random.random() < 0.4 + self._gain * (text == self.planted))


@dataclass
class DrawnTrack:
    lottery: Lottery
    train: tuple
    most: int = 10**9
    known: dict = field(default_factory=dict)
    waiting: list = field(default_factory=CANDIDATES.copy)

    def room(self):
        return self.most - self.lottery.calls

    def scores(self, labels, samples):
        for key in ((label, sample) for label in labels for sample in samples):
            if key not in self.known:
                self.known[key] = self.lottery.trial(key[0])
        return {label: {sample: self.known[label, sample] for sample in samples} for label in labels}

    def children(self, parent, most):
        """The parent first runs on fresh training tasks, as it does for the proposer."""
        children = self.waiting[: max(0, min(most, GENERATION))]
        del self.waiting[: len(children)]
        for _ in self.train[: min(TRAIN_SAMPLE, self.room() // 4)] if children else ():
            self.lottery.trial(parent)
        return children


@dataclass
class Searched:
    found: bool
    claimed: bool
    calls: int
    """Without the sealed test's."""
    own_gain: float


def searched(seed, gain, most=10**9):
    splits, lottery = split_tasks(TASKS, seed), Lottery(seed, gain)
    track, samples = DrawnTrack(lottery, splits.train, most), [(task, 0) for task in splits.validation]
    winner, calls = search(track, track, samples), lottery.calls
    if winner == ORIGINAL:
        return Searched(False, False, calls, 0)
    seen = [track.known[key] - track.known[ORIGINAL, key[1]] for key in track.known if key[0] == winner]
    gaps = Clusters.of([lottery.trial(winner) - lottery.trial(ORIGINAL) for _ in splits.test])
    claimed = gaps.mean > 0 and PairedTest(gaps).p <= level_of(1)
    return Searched(winner == lottery.planted, claimed, calls, sum(seen) / len(seen))
