"""What one cell scores: an interval for its mean, and its chance of success over repeats."""

from math import comb

import numpy as np
from scipy.special import betaincinv

from evaluation.statistics import ALPHA, Interval
from evaluation.statistics.clusters import Clusters


def mean_interval(scores: Clusters, alpha: float = ALPHA) -> Interval:
    """The Clopper-Pearson interval, extended to scores between 0 and 1 and to clusters.

    Each end is a quantile of the Bayesian bootstrap of the clusters with one more cluster at that end of the scale
    (Gaffke's bound), taken from the beta distribution that has the same mean and variance.
    """
    return _end(scores, unseen=0, quantile=alpha / 2), _end(scores, unseen=1, quantile=1 - alpha / 2)


def _end(scores: Clusters, unseen: float, quantile: float) -> float:
    sums = np.append(scores.sums, unseen * scores.typical_size)
    sizes = np.append(scores.sizes, scores.typical_size)
    mean = sums.sum() / sizes.sum()
    variance = ((sums - mean * sizes) ** 2).sum() / sizes.sum() ** 2 * len(sums) / (len(sums) + 1)
    if variance < 1e-18:
        return float(unseen)
    weight = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * weight, (1 - mean) * weight, quantile))


def pass_at_k(solved: int, repeats: int, k: int) -> float:
    """The chance that at least one of k attempts at a task solves it, estimated without bias."""
    return 1 - comb(repeats - solved, k) / comb(repeats, k)


def pass_all_k(solved: int, repeats: int, k: int) -> float:
    """The chance that all k attempts at a task solve it (pass^k), estimated without bias."""
    return comb(solved, k) / comb(repeats, k)
