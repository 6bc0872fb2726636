"""Wherever SciPy or statsmodels has the same test, the results are the same."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from evaluation.statistics.clusters import Clusters
from evaluation.statistics.means import mean_interval
from evaluation.statistics.paired import PairedTest, holm
from evaluation.statistics.variance import split_variance


def scipy_p(differences, resamples=np.inf):
    return stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=resamples, rng=1
    ).pvalue


@pytest.mark.parametrize(("right", "tasks"), [(0, 8), (8, 8), (3, 8), (0, 1), (1, 1), (17, 30), (1, 130)])
def test_the_interval_of_right_or_wrong_scores_is_clopper_pearson(right, tasks):
    scores = Clusters.of([1] * right + [0] * (tasks - right))
    assert mean_interval(scores) == pytest.approx(tuple(stats.binomtest(right, tasks).proportion_ci()))


@pytest.mark.parametrize(("wins", "losses", "ties"), [(6, 0, 2), (9, 2, 19), (40, 23, 67), (5, 5, 1), (310, 400, 900)])
def test_the_p_value_of_right_or_wrong_scores_is_mcnemars(wins, losses, ties):
    test = PairedTest(Clusters.of([1] * wins + [-1] * losses + [0] * ties))
    assert test.p == pytest.approx(mcnemar([[ties, wins], [losses, 0]], exact=True).pvalue)


@pytest.mark.parametrize("seed", range(4))
def test_small_samples_and_thirds_have_the_exact_p_value(seed):
    random = np.random.default_rng(seed)
    for differences in (random.normal(0.1, 0.2, 11), random.integers(-2, 4, 12) / 3):
        assert PairedTest(Clusters.of(differences)).p == pytest.approx(scipy_p(differences))


def test_ties_do_not_make_the_p_value_approximate():
    differences = np.random.default_rng(0).normal(0.1, 0.2, 10)
    assert PairedTest(Clusters.of([0] * 50 + [*differences])).p == pytest.approx(scipy_p(differences))


def test_clusters_are_swapped_whole():
    differences = np.random.default_rng(0).normal(0.1, 0.2, (9, 4))
    test = PairedTest(Clusters.of(differences.ravel(), list("".join(name * 4 for name in "abcdefghi"))))
    assert test.p == pytest.approx(scipy_p(differences.sum(axis=1)))


def test_large_samples_agree_with_a_sampled_test_and_the_t_interval():
    differences = np.random.default_rng(3).normal(0.02, 0.2, 130)
    test = PairedTest(Clusters.of(differences))
    assert test.p == pytest.approx(scipy_p(differences, 19_999), abs=0.015)
    assert test.interval() == pytest.approx(tuple(stats.ttest_1samp(differences, 0).confidence_interval()), abs=0.002)


def test_the_interval_ends_where_the_test_begins_to_reject():
    differences = np.array([0.41, -0.38, 0.35, 0.44, -0.29, 0.33, 0.47, -0.31, 0.39, 0.27, -0.42, 0.36])
    low, high = PairedTest(Clusters.of(differences)).interval()
    for end, outwards in ((low, -1e-6), (high, 1e-6)):
        assert scipy_p(differences - (end + outwards)) <= 0.05 < scipy_p(differences - (end - outwards))


def test_holm():
    for p_values in np.random.default_rng(0).beta(0.3, 3, (2, 12)).round(2):
        assert [adjusted for adjusted, _ in holm(p_values)] == pytest.approx(multipletests(p_values, method="holm")[1])


def test_variance_shares_are_those_of_a_repeated_measures_anova():
    random = np.random.default_rng(0)
    tasks, harnesses, models = shape = 20, 3, 2
    scores = (
        random.normal(0, 1, (harnesses, models)) + random.normal(0, 1, (tasks, 1, 1)) + random.normal(0, 0.5, shape)
    )
    frame = pd.DataFrame([(*at, scores[at]) for at in np.ndindex(shape)], columns=["task", "harness", "model", "score"])
    f = AnovaRM(frame, "score", "task", ["harness", "model"]).fit().anova_table["F Value"]
    means = scores.mean(axis=0)
    harness, model = means.mean(axis=1).var(), means.mean(axis=0).var()
    # An effect less its error term is the effect times 1 - 1/F.
    expected = np.array([harness, model, means.var() - harness - model]) * (1 - 1 / f.to_numpy())
    shares = split_variance(scores, list(map(str, range(tasks)))).shares
    found = np.array([shares[source][0] for source in ("harness", "model", "interaction")])
    assert found / found.sum() == pytest.approx(expected / expected.sum())
