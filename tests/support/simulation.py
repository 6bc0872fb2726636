"""Experiments whose truth is known, to see how often the statistics get it right."""

import numpy as np
from scipy.special import ndtr, ndtri

from evaluation.statistics import ALPHA
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.means import mean_interval
from evaluation.statistics.paired import PairedTest
from evaluation.statistics.variance import SOURCES, split_variance

TASK_SD, NOISE_SD = 0.8, 0.6
"""Of a latent ability whose variance is 1, so that the mean score is a normal probability."""


def scores(random, kind, means, difficulty):
    """Scores with exactly these expected values, one for each difficulty and mean."""
    means = np.asarray(means)
    luck = random.normal(0, NOISE_SD, difficulty.shape + means.shape)
    latent = difficulty.reshape(-1, *[1] * means.ndim) + luck
    return (latent + ndtri(means) > 0) * 1.0 if kind == "binary" else ndtr(latent + ndtri(means) * np.sqrt(2))


def pair_experiments(kind, tasks, means, experiments, cluster_sizes=(1,)):
    """How often two harnesses are called different, and the intervals of the difference and the first mean cover.

    The tasks of a cluster are copies of one another, which is the worst case.
    """
    random = np.random.default_rng([tasks, experiments])
    index = np.repeat(np.arange(tasks), np.resize(cluster_sizes, tasks))[:tasks]
    names = list(map(str, index))
    outcomes = []
    for _ in range(experiments):
        a, b = scores(random, kind, means, random.normal(0, TASK_SD, tasks))[index].T
        test = PairedTest(Clusters.of(a - b, names))
        low, high = test.interval()
        mean_low, mean_high = mean_interval(Clusters.of(a, names))
        outcomes.append((test.p <= ALPHA, low <= means[0] - means[1] <= high, mean_low <= means[0] <= mean_high))
    return dict(zip(("different", "covered", "mean covered"), np.mean(outcomes, axis=0), strict=True))


GRID = np.array([[0.15, 0.35, 0.4], [0.3, 0.7, 0.55], [0.7, 0.6, 0.9]])
"""The mean score of three harnesses on three models."""


def true_shares(kind):
    """By the definitions, from the planted means and from two independent attempts at very many tasks."""
    random = np.random.default_rng(1)
    difficulty = random.normal(0, TASK_SD, 100_000)
    first, second = (scores(random, kind, GRID, difficulty) for _ in range(2))
    harness, model = GRID.mean(axis=1).var(), GRID.mean(axis=0).var()
    task = np.cov(first.mean(axis=(1, 2)), second.mean(axis=(1, 2)))[0, 1]
    parts = [harness, model, GRID.var() - harness - model, task, first.var() - GRID.var() - task]
    return np.array(parts) / first.var()


def variance_experiments(kind, tasks, experiments):
    """For each source: its true share, and the bias, mean absolute error and coverage of the estimates."""
    random = np.random.default_rng([tasks, experiments])
    truth, names = true_shares(kind), list(map(str, range(tasks)))
    found = [
        split_variance(scores(random, kind, GRID, random.normal(0, TASK_SD, tasks)), names).shares
        for _ in range(experiments)
    ]
    shares, lows, highs = np.array([[(each[s][0], *each[s][1]) for s in SOURCES] for each in found]).transpose(2, 0, 1)
    return {
        "truth": truth,
        "bias": shares.mean(axis=0) - truth,
        "error": np.abs(shares - truth).mean(axis=0),
        "covered": ((lows <= truth) & (truth <= highs)).mean(axis=0),
    }
