import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from evaluation.statistics.agreement import kappa


def raters(rng, clusters, size):
    """The second copies the first in three clusters of five and guesses in the rest, so kappa is 0.6."""
    first, guess = rng.random((2, clusters, size)) < 0.4
    second = np.where(rng.random((clusters, 1)) < 0.6, first, guess)
    return first.ravel(), second.ravel(), [str(name) for name in np.repeat(range(clusters), size)]


def test_devais_judge_and_its_authors(gta_data):
    table = pd.read_csv(gta_data / "harness-results/devai_judge_vs_human.csv")
    value, (low, high) = kappa(table.judge == 1, table.human == 1, list(table.task))
    independent = cohens_kappa(pd.crosstab(table.judge, table.human))
    assert value == pytest.approx(0.778, abs=5e-4)
    assert 0.70 < low < independent.kappa_low < independent.kappa_upp < high < 0.85


def test_independent_items_give_what_statsmodels_gives():
    first, second, names = raters(np.random.default_rng(1), 2000, 1)
    value, interval = kappa(first, second, names)
    theirs = cohens_kappa(pd.crosstab(first, second))
    assert value == pytest.approx(theirs.kappa)
    assert interval == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=0.003)


def test_the_interval_covers_where_errors_come_in_clusters():
    rng = np.random.default_rng(2)
    samples = [raters(rng, 20, 30) for _ in range(150)]
    ours = [kappa(*sample)[1] for sample in samples]
    naive = [cohens_kappa(np.bincount(2 * first + second).reshape(2, 2)) for first, second, _ in samples]
    assert np.mean([low <= 0.6 <= high for low, high in ours]) >= 0.92
    assert np.mean([each.kappa_low <= 0.6 <= each.kappa_upp for each in naive]) < 0.7


def test_little_evidence_gives_a_wide_interval_or_no_kappa():
    ratings = [True, False] * 4
    value, (low, high) = kappa(ratings, ratings, list("aabbccdd"))
    assert (value, high) == (1, 1)
    assert low < 0.4
    assert kappa(ratings, ratings, ["a"] * 8) == (1, (-1, 1))
    assert kappa([True] * 8, ratings, list("aabbccdd"))[0] == 0
    assert kappa([True] * 8, [True] * 8, list("aabbccdd")) is None
