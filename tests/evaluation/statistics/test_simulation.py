"""Error rates over many experiments with a known truth. tests/benchmarks/statistics_table.py runs more of them."""

import pytest

from tests.support.simulation import pair_experiments, variance_experiments

pytestmark = [pytest.mark.parametrize("kind", ["binary", "continuous"]), pytest.mark.parametrize("tasks", [30, 130])]


def test_equal_harnesses_are_seldom_called_different(kind, tasks):
    assert pair_experiments(kind, tasks, (0.55, 0.55), 1000)["different"] <= 0.06


def test_intervals_cover_the_truth_and_a_real_difference_is_found(kind, tasks):
    found = pair_experiments(kind, tasks, (0.55, 0.4), 500)
    assert found["covered"] >= 0.93
    assert found["mean covered"] >= 0.93
    assert found["different"] >= (0.8 if tasks == 130 else 0.15)


def test_copies_of_a_task_do_not_count_as_more_tasks(kind, tasks):
    found = pair_experiments(kind, tasks, (0.5, 0.5), 100, cluster_sizes=(1, 2, 10, 3, 4))
    assert found["different"] <= 0.1
    assert found["mean covered"] >= 0.9


def test_planted_variance_shares_are_recovered(kind, tasks):
    found = variance_experiments(kind, tasks, 60)
    assert abs(found["bias"]).max() <= 0.025
    assert found["error"].mean() <= 0.05
    assert found["covered"].mean() >= 0.9
