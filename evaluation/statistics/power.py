"""How many tasks a verdict takes. Light to import, because a dry run uses it."""

from collections.abc import Sequence
from math import ceil, log2, sqrt
from statistics import NormalDist, fmean

from evaluation.statistics import ALPHA

POWER = 0.8


def fewest_clusters(alpha: float) -> int:
    """Winning on every one of n clusters has p = 2 / 2**n, and no outcome has less."""
    return ceil(log2(2 / alpha))


def too_few_clusters(clusters: int, comparisons: int) -> str | None:
    """A warning when no outcome could give a verdict. `comparisons` is the number made on each model."""
    if comparisons < 1 or clusters >= (needed := fewest_clusters(ALPHA / comparisons)):
        return None
    among = f" among {comparisons} comparisons" if comparisons > 1 else ""
    return f"Too few tasks for any verdict{among}: it takes at least {needed} that are independent, not {clusters}."


def clusters_needed(sums: Sequence[float], alpha: float) -> int | None:
    """How many clusters like these would show their mean difference four times in five. None when it is zero.

    For right-or-wrong scores this is Connor's sample size for McNemar's test.
    """
    mean, square = fmean(sums), fmean(value**2 for value in sums)
    if abs(mean) < 1e-9:
        return None
    quantile = NormalDist().inv_cdf
    spread = quantile(1 - alpha / 2) * sqrt(square) + quantile(POWER) * sqrt(max(0, square - mean**2))
    return max(ceil((spread / mean) ** 2), fewest_clusters(alpha), len(sums) + 1)


def smallest_difference(sums: Sequence[float], tasks: int, clusters: int, alpha: float) -> float:
    """The mean difference that so many clusters show four times in five, if they differ as these of `tasks` tasks do.

    One more cluster is taken to differ by a whole task, since a few ties do not promise that all will tie.
    """
    square = (sum(value**2 for value in sums) + 1) / (len(sums) + 1)
    quantile = NormalDist().inv_cdf
    found = (quantile(1 - alpha / 2) + quantile(POWER)) * sqrt(square / clusters) * len(sums) / tasks
    return min(1.0, found)
