from random import Random
from statistics import fmean

import pytest

from evaluation.statistics.decisive_step import Answer, Search, Tally
from tests.support.slips import simulated, slip_at


def test_a_planted_slip_is_found_for_a_third_of_the_calls_of_ten_rollouts_from_every_step():
    random = Random(0)
    runs = [(step, *simulated(slip_at(step), random)) for step in range(1, 13) for _ in range(20)]
    assert fmean(answer.step == step for step, answer, _ in runs) >= 0.9
    assert fmean(calls for *_, calls in runs) <= 780 / 3


def test_a_step_is_seldom_named_where_the_chance_was_low_from_the_start():
    random = Random(0)
    assert fmean(simulated([0.05] * 12, random)[0].step is not None for _ in range(100)) <= 0.1


def test_a_chance_that_sinks_evenly_is_told_from_a_fall():
    random = Random(0)
    shapes = [simulated([0.8 * (1 - done / 12) for done in range(12)], random)[0].shape for _ in range(60)]
    assert shapes.count("gradual") > 2 * shapes.count("step")


@pytest.mark.parametrize("settings", [{}, {"rollouts": 4}, {"repeatable": True}], ids=str)
@pytest.mark.parametrize("calls", [1, 2, 3, 7, 50])
def test_a_certain_fall_is_found_in_trials_of_any_length(calls, settings):
    for step in range(calls + 1):
        answer, _ = simulated(slip_at(step, calls, before=1, after=0), Random(0), **settings)
        assert answer == (Answer("step", step) if step else Answer("low"))


def test_no_step_is_named_before_both_of_its_sides_have_been_tried():
    assert Search(2).answer({2: Tally(0, 20)}).step is None
    assert Search(3).answer({2: Tally(20, 20)}).step is None


def test_the_limits_on_rollouts_hold():
    search, tallies = Search(12, rollouts=3), {}
    while steps := search.next(tallies):
        for step in steps:
            ran = tallies.get(step, Tally()).rollouts + 1
            tallies[step] = Tally(ran // 2, ran)
    assert max(tally.rollouts for tally in tallies.values()) == 3
    assert sum(tally.rollouts for tally in tallies.values()) == search.most


def test_a_trial_without_calls_needs_no_rollout():
    assert Search(0).next({}) == []
    assert Search(0).answer({}) == Answer("unclear")
