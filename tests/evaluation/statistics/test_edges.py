import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.statistics.clusters import Clusters
from evaluation.statistics.means import mean_interval, pass_all_k, pass_at_k
from evaluation.statistics.paired import PairedTest, _ends_by_bound, holm
from evaluation.statistics.power import clusters_needed, too_few_clusters
from evaluation.statistics.variance import split_variance

SCORES = st.sampled_from([0, 1, 0.5, 1 / 3, 0.1 + 0.2, 0.3]) | st.integers(0, 10**5).map(lambda n: n / 10**5)
CLUSTERS = st.integers(0, 60).map(str)


@given(
    st.lists(st.tuples(SCORES, SCORES, CLUSTERS), min_size=1, max_size=50),
    st.sampled_from([0.05, 0.0125, 0.001, 0.00001]),
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from([1, 5000]),
)
def test_an_interval_leaves_out_zero_just_when_the_test_rejects(rows, alpha, handicap, comparisons):
    differences = Clusters.of([a - handicap * b for a, b, _ in rows], [cluster for *_, cluster in rows])
    test = PairedTest(differences, comparisons)
    low, high = test.interval(alpha)
    assert (low > 0 or high < 0) == (test.p <= alpha)
    assert -1 - 1e-9 <= low <= differences.mean + 1e-9
    assert differences.mean - 1e-9 <= high <= 1 + 1e-9
    assert low < high


def test_a_p_value_finer_than_the_draws_is_never_below_the_exact_one_and_stays_near_it():
    for wins in range(125, 145):
        signs = np.repeat([1, -1], [wins, 200 - wins])
        exact = PairedTest(Clusters.of(signs)).p
        test = PairedTest(Clusters.of(signs / np.pi), comparisons=5000)
        if exact < 1e-5:
            assert exact < test.p < 6 * exact
        for each in test, PairedTest(Clusters.of(signs), comparisons=5000):
            assert (each.interval(1e-5)[0] > 0) == (each.p <= 1e-5)


def test_before_it_is_widened_an_interval_finer_than_the_draws_ends_where_the_test_begins_to_reject():
    random = np.random.default_rng(0)
    values, names = random.normal(0.1, 0.2, 900), list(map(str, random.integers(300, size=900)))
    for end in _ends_by_bound(Clusters.of(values, names), 1e-5):
        assert PairedTest(Clusters.of(values - end, names), comparisons=5000).p == pytest.approx(1e-5)


def test_an_exact_p_value_and_a_sampled_interval_agree_at_the_border():
    borderline = 0
    for wins in range(10, 70, 2):
        for losses in range(int(wins - 2.1 * (2 * wins) ** 0.5), int(wins - 1.3 * (2 * wins) ** 0.5), 2):
            test = PairedTest(Clusters.of([1] * wins + [-1] * losses + [0] * 9))
            borderline += abs(test.p - 0.05) < 0.002
            assert (test.interval()[0] > 0) == (test.p <= 0.05)
    assert borderline


@given(st.lists(st.floats(0, 0.1), min_size=1, max_size=8))
def test_holms_level_rejects_just_what_its_adjusted_p_value_does(p_values):
    for p, (adjusted, level) in zip(p_values, holm(p_values), strict=True):
        assert (p <= level) == (adjusted <= 0.05)


@given(st.lists(st.tuples(SCORES, CLUSTERS), min_size=1, max_size=30))
def test_the_interval_of_a_mean_holds_it_and_has_a_width(rows):
    scores = Clusters.of(*zip(*rows, strict=True))
    low, high = mean_interval(scores)
    assert 0 <= low <= scores.mean + 1e-9
    assert scores.mean - 1e-9 <= high <= 1
    assert high - low > 0.05


def test_all_ties_do_not_prove_equality():
    test = PairedTest(Clusters.of([0] * 30))
    assert test.p == 1
    assert test.interval() == pytest.approx((-0.1157, 0.1157), abs=1e-4)


def test_winning_every_task_does_not_prove_a_lead_of_100_points():
    assert PairedTest(Clusters.of([1] * 8)).interval() == pytest.approx((0.2612, 1), abs=1e-4)


def test_five_clusters_rule_nothing_out_however_many_tasks_they_hold():
    test = PairedTest(Clusters.of([1] * 100, list("abcde" * 20)))
    assert (test.p, test.interval()) == (2 / 32, (-1, 1))


def test_rounding_is_not_a_difference():
    assert PairedTest(Clusters.of([0.1 + 0.2 - 0.3] * 30)).p == 1


@pytest.mark.parametrize(("comparisons", "enough"), [(1, 6), (3, 7), (10, 9)])
def test_too_few_clusters_is_said_just_when_no_outcome_gives_a_verdict(comparisons, enough):
    assert f"at least {enough} " in too_few_clusters(enough - 1, comparisons)
    assert too_few_clusters(enough, comparisons) is None
    assert PairedTest(Clusters.of([1] * enough)).p * comparisons <= 0.05
    assert PairedTest(Clusters.of([1] * (enough - 1))).p * comparisons > 0.05
    assert too_few_clusters(1, 0) is None


def test_a_dry_run_need_not_import_numpy():
    code = "import sys, evaluation.statistics.power; assert 'numpy' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_tasks_said_to_be_needed_find_the_difference_about_four_times_in_five():
    seen = [1] * 8 + [-1] * 3 + [0] * 19
    needed, random = clusters_needed(seen, 0.05), np.random.default_rng(0)
    found = [PairedTest(Clusters.of(random.choice(seen, needed))).p <= 0.05 for _ in range(150)]
    assert 0.7 <= np.mean(found) <= 0.88
    assert clusters_needed([1, -1, 0], 0.05) is None


def test_pass_rates_are_those_of_every_choice_of_k_repeats():
    choices = list(combinations([True, True, True, False, False], 2))
    assert pass_at_k(3, 5, 2) == pytest.approx(np.mean([any(choice) for choice in choices]))
    assert pass_all_k(3, 5, 2) == pytest.approx(np.mean([all(choice) for choice in choices]))


def test_variance_needs_scores_that_vary_and_more_than_one_cluster():
    assert split_variance(np.full((8, 2, 2), 0.3), list("abcdefgh")) is None
    assert split_variance(np.random.default_rng(0).random((8, 2, 2)), ["a"] * 8) is None


def test_variance_shares_of_a_few_clusters_could_be_anything():
    shares = split_variance(np.random.default_rng(0).random((8, 2, 2)), list("aabbccdd")).shares
    assert {interval for _, interval in shares.values()} == {(0, 1)}


def test_one_success_among_zeros_has_finite_shares():
    scores = np.zeros((8, 2, 2))
    scores[0, 0, 0] = 1
    shares = split_variance(scores, list("abcdefgh")).shares
    assert shares["residual"][0] == 1
    assert np.isfinite([interval for _, interval in shares.values()]).all()


def test_a_larger_lead_on_every_task_never_has_a_lower_interval():
    spread = np.linspace(0, 0.3, 9)
    lows = [PairedTest(Clusters.of(spread + lead)).interval()[0] for lead in np.linspace(0.01, 0.7, 40)]
    assert lows == sorted(lows)
    assert lows[0] > 0
