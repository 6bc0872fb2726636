"""How strict each look at a growing sample must be, so that all of them together keep an error rate.

This is Lan and DeMets's error spending with Kim and DeMets's function: by the share t of the sample, alpha * t**2.
"""

from functools import lru_cache
from math import sqrt

import numpy as np
from scipy.special import ndtr

from evaluation.statistics.clusters import Floats

NODES = 96
_TABULATED = (1e-6, 1e-4, 1e-3, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 0.99)


def spent(alpha: float, share: float) -> float:
    return alpha * share**2


@lru_cache(maxsize=1024)
def nominal_levels(shares: tuple[float, ...], alpha: float) -> tuple[float, ...]:
    """The two-sided p-value that gives a verdict at each look. `shares` are of the whole sample, and rise to 1.

    The density of the running sum, over the paths that have crossed no bound, is carried from look to look by
    numerical integration (Armitage, McPherson and Rowe).
    """
    from scipy.optimize import brentq

    def excess(bound: float, sums: Floats, chances: Floats, step: float, allowed: float) -> float:
        return float(2 * chances @ ndtr((sums - bound) / step) - allowed)

    nodes, weights = _quadrature()
    sums, chances, before = np.zeros(1), np.ones(1), 0.0
    levels = []
    for share in shares:
        step = sqrt(share - before)
        bound = brentq(excess, 0, 10, (sums, chances, step, spent(alpha, share) - spent(alpha, before)))
        levels.append(float(2 * ndtr(-bound / sqrt(share))))
        density = np.exp(-0.5 * ((bound * nodes[:, None] - sums) / step) ** 2) @ chances / (step * sqrt(2 * np.pi))
        sums, chances, before = bound * nodes, density * weights * bound, share
    return (alpha,) if len(shares) == 1 else tuple(levels)


def repeated_p(p: float, shares: tuple[float, ...], look: int, alpha: float) -> float:
    """The least error rate at which `p` would give a verdict at this look (Jennison and Turnbull).

    It is interpolated, and exact at `alpha`, so that it never contradicts the verdict at that rate.
    """
    rates = sorted({alpha, *_TABULATED})
    levels = [nominal_levels(shares, rate)[look] for rate in rates]
    if p <= levels[0] or len(shares) == 1:
        return p * (rates[0] / levels[0])
    found = float(np.exp(np.interp(np.log(p), np.log(levels), np.log(rates), right=0)))
    return min(found, alpha) if p <= levels[rates.index(alpha)] else found


@lru_cache
def _quadrature() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(NODES)
