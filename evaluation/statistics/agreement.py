"""How far two raters agree on pass or fail beyond chance: Cohen's kappa, with an interval that allows for clusters."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from evaluation.statistics import ALPHA, SEED, Interval
from evaluation.statistics.clusters import Floats, cluster_numbers

_DRAWS = 10_000
# A table is four counts: both fail, only the second passes, only the first passes, both pass.
_AGREEING = np.array([1.0, 0, 0, 1])


def kappa(first: Sequence[bool], second: Sequence[bool], clusters: Sequence[str]) -> tuple[float, Interval] | None:
    """None when both raters always say the same one thing, since chance alone then explains their agreement.

    Each end of the interval is the outer of two. The jackknife over clusters allows for items that go together, but
    has no width when the raters never differ. The bound for independent items has width then.
    """
    numbers = cluster_numbers(clusters)
    tables = np.zeros((len(set(clusters)), 4))
    np.add.at(tables, (numbers, 2 * np.array(first, dtype=int) + np.array(second, dtype=int)), 1)
    if np.isnan(value := float(_kappas(tables.sum(axis=0)))):
        return None
    margin = _jackknife_margin(tables)
    low = min(value - margin, _bound(tables.sum(axis=0), 1 - _AGREEING, ALPHA / 2))
    high = max(value + margin, _bound(tables.sum(axis=0), _AGREEING, 1 - ALPHA / 2))
    return value, (max(low, -1.0), min(high, 1.0))


def _kappas(tables: Floats) -> Floats:
    neither, second, first, both = np.moveaxis(tables, -1, 0)
    by_chance = (neither + second) * (second + both) + (neither + first) * (first + both)
    with np.errstate(invalid="ignore"):
        return np.asarray(2 * (neither * both - first * second) / by_chance)


def _jackknife_margin(tables: Floats) -> float:
    without_each = _kappas(tables.sum(axis=0) - tables)
    if np.isnan(without_each).any():
        return np.inf  # One cluster holds all that there is to know.
    freedom = len(tables) - 1
    return float(stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(freedom * without_each.var()))


def _bound(table: Floats, unseen: Floats, quantile: float) -> float:
    """A quantile of the Bayesian bootstrap with one more item, shared by the `unseen` cells, as in Clopper-Pearson."""
    draws = np.random.default_rng(SEED).gamma(table + unseen / 2, size=(_DRAWS, 4))
    return float(np.nanquantile(_kappas(draws), quantile))
