"""The paired permutation test, the interval that belongs to it, and Holm's correction of both."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from math import floor, lcm, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from evaluation.statistics import ALPHA, SEED, Interval
from evaluation.statistics.clusters import Clusters, Floats

ENUMERATED = 14
DRAWS = 2**ENUMERATED
TIE = 1e-9
"""Differences smaller than this are rounding."""
LEAST_KEPT = 0.1
UNSEEN_OUTLIERS = 2
"""How many unseen outliers widen an interval of spend. With 1, that of a token ratio covers 89% on ten real tasks."""
TAIL_FACTOR = 3.18
"""A tail of the swaps is at most this many times the normal one (Bentkus and Dzindzalieta)."""

_BITS = (np.arange(256)[:, None] >> np.arange(8)) & 1


class PairedTest:
    """Tests differences between -1 and 1 by swapping the two sides within clusters.

    Swapping a set of clusters makes the mean difference no smaller just when that set's own mean is at most zero.
    So the means of all sets of clusters give both the p-value and the differences that the test does not reject.
    """

    def __init__(self, differences: Clusters, comparisons: int = 1) -> None:
        """Among many `comparisons` a verdict takes a p-value finer than the draws, which a bound on the tail gives."""
        self.differences, self._needs_bound = differences, comparisons > ALPHA * DRAWS
        self._sums = np.where(np.abs(differences.sums) < TIE, 0, differences.sums)

    @cached_property
    def p(self) -> float:
        if (exact := _exact_p(self._sums)) is not None:
            return min(1.0, exact)
        if self._needs_bound and (bound := _bound_on_p(self._sums)) * DRAWS < 1:
            return bound
        return min(1.0, (min(self._not_above, self._not_below) + self._empty) / DRAWS)

    @property
    @lru_cache(maxsize=8)  # noqa: B019  Tests are kept by the thousand, and their means must not be.
    def _means(self) -> Floats:
        return _means_of_sets(self._sums, self.differences.sizes)

    @property
    def _empty(self) -> int:
        return int(2 * DRAWS - len(self._means))

    @property
    def _not_above(self) -> int:
        return int(self._means.searchsorted(TIE))

    @property
    def _not_below(self) -> int:
        return len(self._means) - int(self._means.searchsorted(-TIE, "right"))

    def interval(self, alpha: float = ALPHA) -> Interval:
        """It leaves out zero if and only if `p <= alpha`."""
        rejected, mean = self.p <= alpha, self.differences.mean
        low = self._end(self._means, self._not_above, alpha, above_zero=rejected and mean > 0)
        high = -self._end(-self._means[::-1], self._not_below, alpha, above_zero=rejected and mean < 0)
        if self._needs_bound and alpha * DRAWS < 1 and (ends := _ends_by_bound(self.differences, alpha)):
            # An exact p-value may give a verdict where the bound does not. Then the draws keep that end.
            low = max(-1, ends[0]) if (ends[0] > 0) == (low > 0) else low
            high = min(1, ends[1]) if (ends[1] < 0) == (high < 0) else high

        # Sets of clusters know only the outcomes that were seen: thirty ties would give an interval of no width.
        sizes = self.differences.sizes
        missed = 1 - (alpha / 2) ** (self.differences.typical_size / sizes.sum())
        tied = float((self._sums == 0).mean())
        reach = missed * (tied + (1 - tied) * float(np.abs(self._sums / sizes).max()))
        wide_low, wide_high = (1 - missed) * mean - reach, (1 - missed) * mean + reach
        # Widening must not undo a verdict, so an end that excludes zero only shrinks towards it.
        kept = max(1 - 2 * missed, LEAST_KEPT)
        low = min(low, max(wide_low, kept * low) if low > 0 else wide_low)
        high = max(high, min(wide_high, kept * high) if high < 0 else wide_high)
        return float(low) + 0.0, float(high) + 0.0

    def _end(self, means: Floats, up_to_zero: int, alpha: float, above_zero: bool) -> float:
        index = floor(alpha * DRAWS) - self._empty
        # The p-value may be exact where the sets are only a sample; then it decides which side of zero this is.
        index = max(index, up_to_zero) if above_zero else min(index, up_to_zero - 1)
        if index < 0:
            return -1.0
        return float(means[index]) if abs(means[index]) >= TIE else 0.0


def is_within(interval: Interval, margin: float) -> bool:
    return -margin < interval[0] and interval[1] < margin


def unbounded_interval(differences: Clusters, alpha: float) -> Interval | None:
    """For a mean difference on a scale without ends, such as tokens. None when the clusters are too few."""
    if not (ends := _ends_of_sets(differences, alpha)):
        return None
    return ends[0] - _unseen(differences), ends[1] + _unseen(differences)


def ratio_interval(ours: Floats, theirs: Floats, alpha: float) -> Interval | None:
    """For the ratio of two totals of spend, from each cluster's. Swapping the sides inverts it."""
    spend = Clusters(ours, theirs)
    if not (ends := _ends_of_sets(spend, alpha)):
        return None
    widening = 1 + _unseen(spend) / spend.mean
    return max(0, ends[0]) / widening, ends[1] * widening


def _ends_of_sets(values: Clusters, alpha: float) -> Interval | None:
    if alpha * DRAWS < 1:
        return _ends_by_bound(values, alpha)
    means = _means_of_sets(values.sums, values.sizes)
    index = floor(alpha * DRAWS) - (2 * DRAWS - len(means))
    return (float(means[index]), float(means[-1 - index])) if index >= 0 else None


def _bound_on_p(sums: Floats) -> float:
    return 2 * TAIL_FACTOR * float(ndtr(-abs(sums.sum()) / sqrt((sums**2).sum())))


def _ends_by_bound(values: Clusters, alpha: float) -> Interval | None:
    """The means that `_bound_on_p` does not reject lie between the roots of a quadratic."""
    square, total = ndtri(alpha / 2 / TAIL_FACTOR) ** 2, values.sizes.sum()
    residuals = values.sums - values.mean * values.sizes
    if (room := total**2 / square - (values.sizes**2).sum()) <= 0:
        return None
    shift = -(residuals * values.sizes).sum() / room
    reach = sqrt(shift**2 + (residuals**2).sum() / room)
    return float(values.mean + shift - reach), float(values.mean + shift + reach)


def _unseen(values: Clusters) -> float:
    """How far the mean would move with more outliers like the worst one. A small sample misses spend's long tail."""
    return UNSEEN_OUTLIERS * float(np.abs(values.sums - values.mean * values.sizes).max() / values.sizes.sum())


def _means_of_sets(sums: Floats, sizes: Floats) -> Floats:
    """The sorted means of `DRAWS` sets of clusters and of their complements, less the empty sets."""
    # Untied clusters come first, so that up to ENUMERATED of them are swapped in every possible way.
    order = np.lexsort((sizes, np.abs(sums), sums == 0))
    sums, sizes = sums[order], sizes[order]
    if (sizes == 1).all():
        # Every pair on so many tasks has sets of the same sizes, and ties add nothing to the sums.
        tops, bottoms = (_totals_of_sets(each.tobytes(), float) for each in (sums[sums != 0], sizes))
        whole = complex(sums.sum(), len(sizes))
    else:
        # One complex number holds a sum and a size.
        both = sums + 1j * sizes
        sets, whole = _totals_of_sets(both.tobytes(), complex), both.sum()
        tops, bottoms = sets.real, sets.imag
    tops, bottoms = np.append(tops, whole.real - tops), np.append(bottoms, whole.imag - bottoms)
    return np.sort(tops[bottoms > 0] / bottoms[bottoms > 0])


@lru_cache(maxsize=32)
def _totals_of_sets(packed: bytes, kind: type[float | complex]) -> NDArray[Any]:
    """A cluster's place alone decides which sets it is in."""
    clusters: NDArray[Any] = np.frombuffer(packed, dtype=kind)
    sets = np.zeros(1, dtype=clusters.dtype)
    for cluster in clusters[:ENUMERATED]:
        sets = np.concatenate([sets, sets + cluster])
    sets = np.tile(sets, DRAWS // len(sets))
    random, rest, bits = np.random.PCG64(SEED), clusters[ENUMERATED:], _BITS.astype(clusters.dtype)
    # One random byte picks among eight clusters.
    for eight in np.append(rest, np.zeros(-len(rest) % 8)).reshape(-1, 8):
        sets += (bits @ eight).take(random.random_raw(DRAWS // 8).view(np.uint8), mode="wrap")
    sets[0] = 0  # The outcome that was seen is always among the draws.
    return sets


def _exact_p(sums: Floats) -> float | None:
    """By convolution, when the differences are small multiples of one step, as those of right-or-wrong scores are."""
    sizes, counts = np.unique(np.abs(sums[sums != 0]), return_counts=True)
    scale, work = 1, float(sizes @ counts) * int(counts.sum())
    for size in sizes.tolist():
        fraction = Fraction(size).limit_denominator(1000)
        scale = lcm(scale, fraction.denominator)
        if abs(size - fraction) > TIE or scale * work > 5e7:
            return None
    smaller_side = round(scale * min(sums[sums > 0].sum(), -sums[sums < 0].sum()))
    return _both_tails(tuple(np.rint(sizes * scale).astype(int).tolist()), tuple(counts.tolist()), smaller_side)


@lru_cache(maxsize=2**14)
def _both_tails(steps: tuple[int, ...], counts: tuple[int, ...], smaller_side: int) -> float:
    chances = np.zeros(smaller_side + 1)
    chances[0] = 1
    for step in np.repeat(steps, counts):
        chances[step:] = chances[step:] + chances[:-step]
        chances /= 2
    return float(2 * chances.sum())


def holm(p_values: Sequence[float]) -> list[tuple[float, float]]:
    """For each p-value, its adjusted value and the level at which Holm's procedure held it.

    Once one test fails the procedure stops, so the rest share that test's level.
    """
    results = [(1.0, ALPHA)] * len(p_values)
    adjusted, level = 0.0, ALPHA
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        left = len(p_values) - rank
        if adjusted <= ALPHA:
            level = ALPHA / left
        adjusted = min(1.0, max(adjusted, p_values[index] * left))
        results[index] = (adjusted, level)
    return results
