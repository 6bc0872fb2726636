import numpy as np
import pytest

from evaluation.records.conditions import Analysis
from evaluation.summary.build import summarize
from tests.support.made_up_runs import cell, manifest_of, trial
from tests.support.simulated_faults import called_different


def summary_of(scores, **analysis):
    trials = [each for label, own in scores.items() for each in cell(label, own, faults=2 * label.endswith("+faults"))]
    return summarize(trials, manifest_of(trials), Analysis(**analysis))


STURDY = {"a": [1] * 20, "a+faults": [1] * 18 + [0] * 2, "b": [1] * 20, "b+faults": [1] * 6 + [0] * 14}


def test_each_harness_has_its_loss_and_the_faulted_arms_are_compared_with_each_other():
    summary = summary_of(STURDY)
    a, b = summary.robustness
    assert (a.harness, a.clean, a.faulted, a.faults) == ("a", 1, 0.9, 2)
    assert (a.loss, b.loss) == pytest.approx((0.1, 0.7))
    assert a.ci[0] <= 0 < b.ci[0] < b.loss < b.ci[1]
    assert [(c.a, c.b, c.winner) for c in summary.comparisons] == [
        ("a", "b", None),
        ("a+faults", "b+faults", "a+faults"),
    ]
    [loss] = summary.loss_comparisons
    assert loss.verdict.startswith("a loses 60 points less than b (")
    assert summary.exit_status == 0


def test_doing_nothing_is_not_robust():
    summary = summary_of({**STURDY, "a": [0] * 20, "a+faults": [0] * 20})
    [loss] = summary.loss_comparisons
    assert (loss.winner, loss.withheld, loss.tasks) == (None, None, 0)
    assert "solved no task in common" in loss.verdict


def test_a_harness_that_solves_less_is_not_called_more_robust_for_having_less_to_lose():
    weak = {"a": [1] * 10 + [0] * 50, "a+faults": [1, 0] * 5 + [0] * 50, "b": [1] * 60, "b+faults": [1, 0] * 30}
    [loss] = summary_of(weak).loss_comparisons
    assert (loss.tasks, loss.diff, loss.winner) == (10, 0, None)


def test_only_the_repeats_that_both_solved_count():
    scores = {"a": (1, 1), "a+faults": (1, 0), "b": (1, 0), "b+faults": (0, 0)}
    trials = [trial(0, label, score, repeat=n) for label, own in scores.items() for n, score in enumerate(own)]
    assert summarize(trials, manifest_of(trials)).loss_comparisons[0].diff == 1


@pytest.mark.parametrize("side", ["a", "a+faults"])
def test_trials_without_a_score_withhold_the_verdict_on_the_loss_and_hide_the_figure(side):
    summary = summary_of({**STURDY, side: [None] * 6 + STURDY[side][6:]})
    [loss] = summary.loss_comparisons
    assert (loss.winner, summary.robustness[0].loss, summary.exit_status) == (None, None, 1)
    assert "no valid score" in loss.withheld


def test_the_interval_of_a_loss_covers_any_score_of_the_few_trials_that_have_none():
    whole = summary_of({"a": [1] * 40, "a+faults": [1] * 34}).robustness[0]
    assert whole.loss == 0
    assert whole.ci[1] > 6 / 40


def test_the_gate_also_guards_the_faulted_arms():
    gate = summary_of(STURDY, baseline="a", fail_if_worse=5).gate
    assert (gate.result, gate.worse) == ("failed", ("b+faults",))
    assert "against a+faults" in gate.text
    assert summary_of(STURDY, baseline="b", fail_if_worse=5).gate.result == "passed"


def test_faults_do_not_count_as_a_difference_between_harnesses():
    trials = [each for model in "mn" for label, own in STURDY.items() for each in cell(label, own, model=model)]
    trials = [each for each in trials if each.task != "0"] + [trial(0, h, m == "m", m) for h in STURDY for m in "mn"]
    summary = summarize(trials, manifest_of(trials))
    assert (summary.variance_basis.harnesses, summary.spread.harness.value) == (("a", "b"), 0)
    assert not any("gaps" in note for note in summary.notes)


def test_two_equal_harnesses_are_called_different_at_most_one_time_in_twenty():
    assert called_different(100, np.random.default_rng(0)) <= 0.05
    assert called_different(10, np.random.default_rng(0), recovery=(0.9, 0.1), tasks=150) == 1
