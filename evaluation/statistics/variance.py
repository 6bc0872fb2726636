"""Splits the variance of a score among harness, model, their interaction, task and the rest."""

from collections.abc import Sequence
from math import sqrt

import numpy as np
from scipy.special import ndtr, stdtrit

from evaluation.statistics import ALPHA, SEED, Interval
from evaluation.statistics.clusters import Floats, cluster_numbers

SOURCES = ("harness", "model", "interaction", "task", "residual")
RESAMPLES = 1000
BATCH = 100
FEWEST_CLUSTERS = 6
"""With fewer, resampling says next to nothing, and every interval is the whole range."""


def variance_shares(scores: Floats, clusters: Sequence[str]) -> dict[str, tuple[float, Interval]] | None:
    """Each source's share, with its interval, of `scores[task, harness, model]`. None if there is no variance."""
    totals = _ClusterTotals(scores, clusters)
    count = len(totals.sizes)
    if count < 2:
        return None
    shares = totals.shares(np.ones((1, count)))[0]
    if np.isnan(shares).any():
        return None
    lows, highs = _intervals(totals) if count >= FEWEST_CLUSTERS else (np.zeros(5), np.ones(5))
    return {
        source: (float(share), (float(min(low, share)), float(max(high, share))))
        for source, share, low, high in zip(SOURCES, shares, lows, highs, strict=True)
    }


def _intervals(totals: "_ClusterTotals") -> Floats:
    """Hesterberg's expanded percentile interval: plain percentiles are too narrow in small samples."""
    count = len(totals.sizes)
    random = np.random.default_rng(SEED)
    offsets = count * np.arange(BATCH)[:, None]
    resampled = []
    for _ in range(RESAMPLES // BATCH):
        drawn = random.integers(count, size=(BATCH, count)) + offsets
        weights = np.bincount(drawn.ravel(), minlength=BATCH * count).reshape(BATCH, count)
        resampled.append(totals.shares(weights.astype(float)))
    tail = ndtr(sqrt(count / (count - 1)) * stdtrit(count - 1, ALPHA / 2))
    return np.asarray(np.nanquantile(np.concatenate(resampled), [tail, 1 - tail], axis=0))


class _ClusterTotals:
    """All that the shares need of each cluster, so that a resample is only a vector of weights."""

    def __init__(self, scores: Floats, clusters: Sequence[str]) -> None:
        index = cluster_numbers(clusters)

        def by_cluster(values: Floats) -> Floats:
            sums = np.zeros((index.max() + 1, values[0].size))
            np.add.at(sums, index, values.reshape(len(values), -1))
            return sums

        level = scores.mean(axis=(1, 2), keepdims=True)
        harness = scores.mean(axis=2, keepdims=True) - level
        model = scores.mean(axis=1, keepdims=True) - level
        self.cells = scores[0].size
        self.sizes = np.bincount(index).astype(float)
        self.effects = [by_cluster(part) for part in (harness, model, scores - level - harness - model, level)]
        self.level_squares = by_cluster(level**2)[:, 0]
        self.within_squares = by_cluster(((scores - level) ** 2).mean(axis=(1, 2)))[:, 0]

    def shares(self, weights: Floats) -> Floats:
        """A row of shares for each row of weights; NaN where there is no variance to split."""
        tasks = weights @ self.sizes
        with np.errstate(divide="ignore", invalid="ignore"):
            harness, model, interaction, squared_mean = (self._mean_square(sums, weights) for sums in self.effects)
            within = weights @ self.within_squares / tasks - harness - model - interaction
            residual = within * self.cells / (self.cells - 1)
            task = weights @ self.level_squares / tasks - squared_mean - residual / self.cells
            parts = np.stack([harness, model, interaction, task, residual], axis=1)
            parts = np.where(parts > 1e-12, parts, 0)
            return np.asarray(parts / parts.sum(axis=1, keepdims=True))

    def _mean_square(self, sums: Floats, weights: Floats) -> Floats:
        # Only products of different clusters are used: a cluster times itself would count its noise as an effect.
        products = ((weights @ sums) ** 2).mean(axis=1) - weights**2 @ (sums**2).mean(axis=1)
        return np.asarray(products / ((weights @ self.sizes) ** 2 - weights**2 @ self.sizes**2))
