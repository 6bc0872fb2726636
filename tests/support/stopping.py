"""The stop rule on resamples of known scores, to see what it saves and how often it errs."""

import numpy as np

from evaluation.statistics import ALPHA
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.means import mean_interval
from evaluation.statistics.paired import PairedTest
from evaluation.statistics.sequential import Arm, Design, follow


def last_looks(*scores, margin=None):
    """Of every pair of these arms, whose tasks are each a cluster and in order."""
    tasks = len(scores[0])
    arms = [Arm(each, each, each, tasks) for each in (np.asarray(each, dtype=float) for each in scores)]
    pairs = [(a, b) for index, a in enumerate(arms) for b in arms[index + 1 :]]
    return [looks[-1] for looks in follow(Design.of(tasks, len(pairs)), pairs, np.arange(tasks), margin)]


def share_used(look):
    return look.design.shares[look.number]


def resampled(a, b, random, experiments, with_intervals):
    """Means over runs whose tasks are drawn from these with replacement, so that their scores are the truth."""
    rows, covered = [], []
    for number in range(experiments):
        drawn = random.integers(len(a), size=len(a))
        ours, theirs, swapped = a[drawn], b[drawn], random.random(len(a)) < 0.5
        (look,) = last_looks(ours, theirs)
        (null,) = last_looks(np.where(swapped, ours, theirs), np.where(swapped, theirs, ours))
        full = PairedTest(Clusters.of(ours - theirs)).p <= ALPHA
        rows.append((null.outcome == "winner", full, look.outcome == "winner", share_used(look)))
        if number < with_intervals:
            low, high = look.interval()
            least, most = mean_interval(Clusters.of(ours[: look.clusters]), look.level)
            covered.append((low <= (a - b).mean() <= high, least <= a.mean() <= most))
    names = ("false", "found in full", "found", "used", "covered", "mean covered")
    return dict(zip(names, [*np.mean(rows, axis=0), *np.mean(covered, axis=0)], strict=True))


def any_false_verdict(arms, tasks, random, experiments):
    """How often some pair of equal harnesses, right half of the time, gets a verdict."""
    runs = (last_looks(*(random.random((arms, tasks)) < 0.5)) for _ in range(experiments))
    return np.mean([any(look.outcome == "winner" for look in looks) for looks in runs])
