"""Splits the variance of a score among harness, model, their interaction, task and the rest."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from evaluation.statistics import ALPHA, SEED, Interval
from evaluation.statistics.clusters import Floats, cluster_numbers

SOURCES = ("harness", "model", "interaction", "task", "residual")
RESAMPLES = 1000
BATCH = 20
FEWEST_CLUSTERS = 6
"""With fewer, resampling says next to nothing, and every interval is the whole range."""


class VarianceSplit(NamedTuple):
    """Each figure has its interval."""

    shares: dict[str, tuple[float, Interval]]
    harness_gap: tuple[float, Interval]
    """The root mean square of the gaps between two harnesses' mean scores. With two harnesses, the gap."""
    model_gap: tuple[float, Interval]


def split_variance(scores: Floats, clusters: Sequence[str]) -> VarianceSplit | None:
    """Splits the variance of `scores[task, harness, model]`. None if there is none."""
    totals = _ClusterTotals(scores, clusters)
    count = len(totals.sizes)
    if count < 2:
        return None
    figures = totals.figures(np.ones((1, count)))[0]
    if np.isnan(figures).any():
        return None
    lows, highs = _intervals(totals) if count >= FEWEST_CLUSTERS else (np.zeros_like(figures), np.ones_like(figures))
    *shares, harness_gap, model_gap = (
        (float(figure), (float(min(low, figure)), float(max(high, figure))))
        for figure, low, high in zip(figures, lows, highs, strict=True)
    )
    return VarianceSplit(dict(zip(SOURCES, shares, strict=True)), harness_gap, model_gap)


def _intervals(totals: "_ClusterTotals") -> Floats:
    """Hesterberg's expanded percentile interval: plain percentiles are too narrow in small samples."""
    count = len(totals.sizes)
    random = np.random.default_rng(SEED)
    offsets = count * np.arange(BATCH)[:, None]
    resampled = []
    for _ in range(RESAMPLES // BATCH):
        drawn = random.integers(count, size=(BATCH, count)) + offsets
        weights = np.bincount(drawn.ravel(), minlength=BATCH * count).reshape(BATCH, count)
        resampled.append(totals.figures(weights.astype(float)))
    tail = ndtr(sqrt(count / (count - 1)) * stdtrit(count - 1, ALPHA / 2))
    return np.asarray(np.nanquantile(np.concatenate(resampled), [tail, 1 - tail], axis=0))


def _total(weights: Floats, values: Floats) -> Floats:
    """Not a matrix product, whose threads spend several times as long waiting for each other on a busy machine."""
    return np.asarray(np.einsum("rc,...c->r...", weights, values))


class _ClusterTotals:
    """All that the shares need of each cluster, so that a resample is only a vector of weights."""

    def __init__(self, scores: Floats, clusters: Sequence[str]) -> None:
        index = cluster_numbers(clusters)

        def by_cluster(values: Floats) -> Floats:
            return np.array([np.bincount(index, each) for each in values.reshape(len(values), -1).T])

        level = scores.mean(axis=(1, 2), keepdims=True)
        harness = scores.mean(axis=2, keepdims=True) - level
        model = scores.mean(axis=1, keepdims=True) - level
        self.cells, self.levels = scores[0].size, np.array(scores.shape[1:])
        self.sizes = np.bincount(index).astype(float)
        self.effects = [by_cluster(part) for part in (harness, model, scores - level - harness - model, level)]
        self.own_products = [(sums**2).mean(axis=0) for sums in self.effects]
        self.level_squares = by_cluster(level**2)[0]
        self.within_squares = by_cluster(((scores - level) ** 2).mean(axis=(1, 2)))[0]

    def figures(self, weights: Floats) -> Floats:
        """For each row of weights, the shares and then the two gaps; NaN where there is no variance to split."""
        tasks, squares = _total(weights, self.sizes), weights**2
        pairs = tasks**2 - _total(squares, self.sizes**2)
        with np.errstate(divide="ignore", invalid="ignore"):
            # Only products of different clusters are used: a cluster times itself would count its noise as an effect.
            harness, model, interaction, squared_mean = (
                ((_total(weights, sums) ** 2).mean(axis=1) - _total(squares, own)) / pairs
                for sums, own in zip(self.effects, self.own_products, strict=True)
            )
            within = _total(weights, self.within_squares) / tasks - harness - model - interaction
            residual = within * self.cells / (self.cells - 1)
            task = _total(weights, self.level_squares) / tasks - squared_mean - residual / self.cells
            parts = np.stack([harness, model, interaction, task, residual], axis=1)
            parts = np.where(parts > 1e-12, parts, 0)
            gaps = np.sqrt(2 * parts[:, :2] * self.levels / np.maximum(1, self.levels - 1))
            return np.hstack([parts / parts.sum(axis=1, keepdims=True), gaps])
