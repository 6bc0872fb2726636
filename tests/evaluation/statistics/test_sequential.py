import numpy as np
import pytest
from scipy.special import ndtri

from evaluation.statistics import ALPHA
from evaluation.statistics.boundaries import nominal_levels, repeated_p
from evaluation.statistics.sequential import Design, shuffled
from tests.benchmarks.stop_early import real_pairs
from tests.support.stopping import any_false_verdict, last_looks, resampled, share_used


def bounds(shares, alpha=ALPHA):
    return -ndtri(np.array(nominal_levels(shares, alpha)) / 2)


def test_the_bounds_are_crossed_by_chance_as_often_as_the_error_spent_allows():
    shares = np.array([0.15, 0.2, 0.5, 0.9, 1])
    walks = np.cumsum(np.random.default_rng(0).normal(0, np.diff(shares, prepend=0) ** 0.5, (400_000, 5)), axis=1)
    crossed = np.maximum.accumulate(np.abs(walks) / shares**0.5 > bounds(tuple(shares)), axis=1)
    assert crossed.mean(axis=0) == pytest.approx(ALPHA * shares**2, abs=0.001)


@pytest.mark.parametrize("rate", [0.0004, 0.007, 0.05, 0.3])
def test_a_repeated_p_value_is_the_rate_whose_bound_it_meets(rate):
    shares = (0.25, 0.5, 0.75, 1)
    assert repeated_p(nominal_levels(shares, rate)[2], shares, 2, ALPHA) == pytest.approx(rate, rel=0.02)


def test_looks_too_early_for_any_verdict_are_not_taken():
    assert Design.of(500, 1).sizes == tuple(range(50, 501, 50))
    assert Design.of(20, 1).sizes == (8, 10, 12, 14, 16, 18, 20)
    assert (Design.of(6, 1).sizes, Design.of(6, 1).level(0, ALPHA)) == ((6,), ALPHA)


def test_the_order_depends_on_the_seed_and_not_on_the_file():
    names = list(map(str, range(30)))
    assert shuffled(names, 0) == shuffled(names[::-1], 0) != shuffled(names, 1)


@pytest.mark.parametrize(
    ("b", "margin", "outcome", "used"),
    [(0, None, "winner", 0.1), (1, None, "futile", 0.5), (1, 0.05, "equal", 0.4), (1, 0.012, "equal", 1)],
)
def test_the_three_ways_to_stop(b, margin, outcome, used):
    (look,) = last_looks([1] * 400, [b] * 400, margin=margin)
    assert (look.outcome, share_used(look)) == (outcome, used)


def test_a_winner_passes_its_share_of_the_error_rate_on():
    close, *clear = last_looks([1] * 100, [1] * 100, [0] * 100)
    assert sorted(look.alpha for look in clear) == [ALPHA / 3, ALPHA / 2]
    assert close.alpha == ALPHA


def test_equal_harnesses_are_seldom_called_different():
    assert any_false_verdict(3, 100, np.random.default_rng(0), 150) <= ALPHA


def test_real_pairs_get_their_verdicts_on_fewer_tasks(gta_data):
    random = np.random.default_rng(0)
    found = [resampled(a, b, random, 5, with_intervals=2) for a, b in real_pairs(gta_data / "harness-results")]
    mean = {name: np.mean([pair[name] for pair in found]) for name in found[0]}
    assert mean["false"] <= 0.06
    assert mean["found"] >= mean["found in full"] - 0.05
    assert mean["used"] <= 0.65
    assert mean["covered"] >= 0.95
