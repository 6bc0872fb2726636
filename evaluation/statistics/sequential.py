"""When a comparison may stop: a group-sequential test of paired scores, with repeated confidence intervals."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, sqrt
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from evaluation.statistics import ALPHA, Interval
from evaluation.statistics.boundaries import nominal_levels, repeated_p, spent
from evaluation.statistics.clusters import Clusters, Floats
from evaluation.statistics.paired import TIE, PairedTest, is_within
from evaluation.statistics.power import fewest_clusters

LOOKS = 10
FUTILITY_FROM = 0.5
LEAST_PROSPECT = 0.05
"""From half-way, a comparison stops when its chance of ending with an answer is below this."""

Outcome = Literal["winner", "equal", "futile", "undecided"]
"""`undecided` is the last look's, when it finds neither a winner nor equality."""


def shuffled(clusters: Iterable[str], seed: int) -> list[str]:
    """A random order that depends on nothing but the seed and the names."""
    return sorted(set(clusters), key=lambda name: hashlib.sha256(f"{seed}\0{name}".encode(errors="replace")).digest())


@dataclass(frozen=True)
class Arm:
    """One harness's value for each task."""

    scores: Floats
    """NaN where it has none."""
    lowest: Floats
    highest: Floats
    """What the score would be if its unscored trials all got 0, or all got 1. NaN for a task that it does not have."""
    ended: int
    """The number of clusters at the start of the order in which all of its trials have ended."""


@dataclass(frozen=True)
class Design:
    sizes: tuple[int, ...]
    """The number of clusters at each look."""

    @classmethod
    def of(cls, clusters: int, comparisons: int) -> "Design":
        """Evenly spaced looks, less those too early for any outcome to give a verdict."""
        alpha = ALPHA / max(1, comparisons)
        sizes = {ceil(clusters * look / LOOKS) for look in range(1, LOOKS)} - {0}
        useful = {size for size in sizes if size >= fewest_clusters(spent(alpha, size / clusters))}
        return cls(tuple(sorted({*useful, clusters} - {0})))

    @property
    def shares(self) -> tuple[float, ...]:
        return tuple(size / self.sizes[-1] for size in self.sizes)

    def level(self, look: int, alpha: float) -> float:
        return nominal_levels(self.shares, alpha)[look]


@dataclass(frozen=True)
class Look:
    """The evidence on one pair at one look."""

    design: Design
    number: int
    """From 0."""
    alpha: float
    """The pair's error rate over all looks."""
    tests: tuple[PairedTest, ...]
    """The test of the scores. With unscored trials there are two: the worst case for each side."""
    margin: float | None
    stop: int | None = None
    """The number of clusters at which the comparison stops, where other scores have already decided that."""

    @property
    def may_stop(self) -> bool:
        return self.stop in (None, self.clusters)

    @property
    def clusters(self) -> int:
        return self.design.sizes[self.number]

    @property
    def level(self) -> float:
        return self.design.level(self.number, self.alpha)

    @property
    def p(self) -> float:
        """The p-value, not adjusted for the other looks."""
        sides = {test.differences.mean > 0 for test in self.tests}
        return max(test.p for test in self.tests) if len(sides) == 1 else 1.0

    @property
    def repeated_p(self) -> float:
        return repeated_p(self.p, self.design.shares, self.number, self.alpha)

    def interval(self, alpha: float | None = None) -> Interval:
        """All looks' intervals cover together, so this one is valid however the look was chosen."""
        ends = [test.interval(self.design.level(self.number, alpha or self.alpha)) for test in self.tests]
        return min((low for low, _ in ends), default=-1), max((high for _, high in ends), default=1)

    @cached_property
    def outcome(self) -> Outcome | None:
        """None means that the comparison goes on."""
        if not self.may_stop:
            return None
        return self._by_the_rule() or ("undecided" if self.stop else None)

    def _by_the_rule(self) -> Outcome | None:
        if self.p <= self.level:
            return "winner"
        if self.margin and is_within(self.interval(), self.margin):
            return "equal"
        if (share := self.design.shares[self.number]) == 1:
            return "undecided"
        if share < FUTILITY_FROM or not self.tests:
            return None
        # Unscored trials could hide any difference between the two extremes, equality among them.
        if len(self.tests) > 1 and self.margin:
            return None
        return (
            "futile" if all(self._prospect(test.differences, share) < LEAST_PROSPECT for test in self.tests) else None
        )

    def _prospect(self, differences: Clusters, share: float) -> float:
        """The predictive chance of a winner or of equality at the last look (Spiegelhalter, Freedman and Blackburn)."""
        last_level = self.design.level(-1, self.alpha)
        tasks = float(differences.sizes.sum())
        last_error = sqrt(max(TIE, float((differences.sums**2).sum())) * share) / tasks
        reach = -float(ndtri(last_level / 2)) * last_error

        def chance_within(distance: float) -> float:
            spread = last_error * sqrt((1 - share) / share)
            return float(ndtr((distance - differences.mean) / spread) - ndtr((-distance - differences.mean) / spread))

        # An interval is never narrower than an outcome that was not seen could make it.
        unseen = 1 - (last_level / 2) ** (share * differences.typical_size / tasks)
        equal = min(reach, (self.margin or 0) - max(reach, unseen))
        return 1 - chance_within(reach) + (chance_within(equal) if equal > 0 else 0)


def follow(
    design: Design,
    pairs: Sequence[tuple[Arm, Arm]],
    places: NDArray[np.intp],
    margin: float | None = None,
    stops: Mapping[int, int] | None = None,
) -> list[list[Look]]:
    """The looks that each pair has had. `places` has the place in the order of each task's cluster.

    The pairs share the error rate, and one that finds a winner passes its part on to the rest: Holm's procedure, as
    Maurer and Bretz carry it over to several looks.

    `stops` fixes where some pairs stop, by their index. A repeated interval holds however its look was chosen.
    """
    stops = {index: size for index, size in (stops or {}).items() if size in design.sizes}
    history: list[list[Look]] = [[] for _ in pairs]
    going, unrejected = list(range(len(pairs))), len(pairs)
    for number, size in enumerate(design.sizes):
        if any(arm.ended < size for index in going for arm in pairs[index]):
            break
        tests = {index: _tests(*pairs[index], places, size, last=size == design.sizes[-1]) for index in going}
        looks = {index: Look(design, number, ALPHA, each, margin, stops.get(index)) for index, each in tests.items()}
        for index in sorted(going, key=lambda index: (not looks[index].may_stop, looks[index].p)):
            history[index].append(look := replace(looks[index], alpha=ALPHA / unrejected))
            unrejected -= look.may_stop and look.p <= look.level
        going = [index for index in going if history[index][-1].outcome is None]
    return history


def _tests(a: Arm, b: Arm, places: NDArray[np.intp], size: int, last: bool) -> tuple[PairedTest, ...]:
    """The tests of one look.

    An outage must not decide a comparison, so earlier looks test both extremes of the unscored trials. The last look
    tests only what was scored.
    """
    worst, best = (np.where(places < size, each, np.nan) for each in (a.lowest - b.highest, a.highest - b.lowest))
    tests = []
    for differences in [a.scores - b.scores] if last else [worst, best] if (best > worst).any() else [worst]:
        if (known := ~np.isnan(differences)).any():
            sums, sizes = np.bincount(places[known], differences[known]), np.bincount(places[known])
            tests.append(PairedTest(Clusters(sums[sizes > 0].astype(float), sizes[sizes > 0].astype(float))))
    return tuple(tests)
