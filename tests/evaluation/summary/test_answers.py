"""The answers beside a winner: equality, cost, the gate, parts, ranks and spread, and all of them after a stop."""

import numpy as np
import pytest

from evaluation.records.conditions import Analysis
from evaluation.records.manifest import HarnessEntry
from evaluation.summary.build import summarize
from evaluation.summary.wording import percent
from tests.support.made_up_runs import cell, manifest_of, random_trials, trial


def summary_of(trials, harnesses=None, **analysis):
    return summarize(trials, manifest_of(trials, harnesses, analysis=Analysis(**analysis)))


def solves(harness, share, tasks=100, **fields):
    return cell(harness, [float(task < round(share * tasks)) for task in range(tasks)], **fields)


@pytest.mark.parametrize(("tasks", "equal"), [(200, True), (30, False)])
def test_ties_are_equality_only_when_they_are_enough(tasks, equal):
    (found,) = summary_of(solves("a", 0.5, tasks) + solves("b", 0.5, tasks), margin=2.5).comparisons
    assert found.equal == equal
    assert ("a and b are equal within 2.5 points" in found.verdict) == equal


@pytest.mark.parametrize(("level", "text"), [(0.95, "95%"), (0.975, "97.5%"), (1 - 0.05 / 190, "99.97%")])
def test_a_level_is_named_as_it_is(level, text):
    assert percent(level) == text


def test_an_interval_that_holm_widened_says_so():
    found = summary_of(solves("a", 1) + solves("b", 0) + solves("c", 0.9)).comparisons[0]
    assert "(98.3% interval" in found.verdict


@pytest.mark.parametrize(("price", "measure"), [(1e-6, "cost_usd"), (None, "tokens"), (0, "tokens")])
def test_cost_is_clear_where_the_score_is_not(price, measure):
    random = np.random.default_rng(0)
    spent = (random.lognormal(8, 1, (20, 1)) * random.lognormal(0, 0.2, (20, 2)) * [1, 2]).astype(int).tolist()
    trials = [
        trial(task, harness, 1, input_tokens=tokens, cost_usd=price and price * tokens)
        for task, pair in enumerate(spent)
        for harness, tokens in zip("ab", pair, strict=True)
    ]
    (found,) = summary_of(trials).comparisons
    assert (found.winner, found.cost.cheaper, found.cost.measure) == (None, "a", measure)
    assert found.cost.ratio == pytest.approx(found.spend_a.tokens / found.spend_b.tokens)
    assert 0.35 < found.cost.ci[0] < found.cost.ratio < found.cost.ci[1] < 0.7
    assert found.cost.text.startswith("b ")


def test_no_cost_verdict_rests_on_a_few_tasks_or_on_unknown_tokens():
    cheap, dear = solves("a", 1, 5, input_tokens=1), solves("b", 1, 5, input_tokens=9)
    assert summary_of(cheap + dear).comparisons[0].cost.cheaper is None
    assert summary_of([*cheap, *dear[1:], trial(0, "b", 1, unmetered_calls=1)]).comparisons[0].cost is None


@pytest.mark.parametrize(
    ("new", "result", "status"),
    [
        (solves("new", 0.6), "failed", 3),
        ([*solves("new", 0.6, 99), trial(99, "new", None)], "failed", 3),
        (solves("new", 0.72), "passed", 0),
        (solves("new", 1), "passed", 0),
        ([*solves("new", 1, 99), trial(99, "new", None)], "undecided", 1),
        (solves("new", 1, 99), "undecided", 1),
        (solves("new", 1, model="other"), "undecided", 1),
        ([], "undecided", 1),
    ],
)
def test_the_gate(new, result, status):
    summary = summary_of(solves("old", 0.8) + new, baseline="old", fail_if_worse=10)
    assert (summary.gate.result, summary.exit_status) == (result, status)


@pytest.mark.parametrize(
    ("old", "new", "tasks", "why"),
    [
        (1, 0.7, 10, "new is 30 points behind old, with no verdict"),
        (1, 0, 5, "new is 100 points behind old, with no verdict"),
        (1, 1, 5, "could not have failed"),
        (0.1, 0.1, 50, "could not have failed"),
        (0.04, 0.04, 500, "could not have failed"),
    ],
)
@pytest.mark.parametrize("stop_early", [False, True])
def test_a_gate_that_sees_a_large_loss_or_could_see_none_does_not_pass(old, new, tasks, why, stop_early):
    trials = solves("old", old, tasks) + solves("new", new, tasks)
    summary = summary_of(trials, baseline="old", fail_if_worse=9, stop_early=stop_early)
    assert (summary.gate.result, summary.exit_status) == ("undecided", 1)
    assert why in summary.gate.text


@pytest.mark.parametrize(("old", "new"), [(1, 1), (0, 1)])
def test_a_gate_passes_on_few_tasks_when_it_could_have_failed_or_the_change_wins(old, new):
    summary = summary_of(solves("old", old, 6) + solves("new", new, 6), baseline="old", fail_if_worse=5)
    assert (summary.gate.result, summary.gate.could_miss) == ("passed", max(0, -summary.comparisons[0].ci[0]))


def test_the_gate_does_not_pass_a_harness_that_never_ran():
    trials, idle = solves("old", 1) + solves("new", 1), {"idle": HarnessEntry(name="idle")}
    assert "idle could not be compared" in summary_of(trials, idle, baseline="old", fail_if_worse=5).gate.text


@pytest.mark.parametrize("stop_early", [False, True])
def test_an_ablation_says_which_part_is_useful(stop_early):
    trials = solves("whole", 0.8, input_tokens=900) + solves("no-plan", 0.3, input_tokens=600, replayed_calls=1)
    trials += solves("no-hat", 0.8, input_tokens=850)
    summary = summary_of(trials, ablations={"whole": {"plan": "no-plan", "hat": "no-hat"}}, stop_early=stop_early)
    plan, hat = summary.ablations[0].parts
    assert (plan.finding, plan.tokens.diff, plan.tokens.ci) == ("helps", 300, (300, 300))
    assert 0 < plan.ci[0] < 0.5 < plan.ci[1]
    assert (hat.finding, hat.diff, hat.tokens.diff) == ("changed no score", 0, 50)
    assert [each.caveats for each in summary.comparisons] == [(), ()]


def test_no_verdict_lies_within_a_rank_group():
    shares = {"a": 0.5, "b": 0.9, "c": 0.1, "d": 0.88, "e": 0.52, "f": 0.51}
    summary = summary_of([each for harness, share in shares.items() for each in solves(harness, share)])
    assert {each.harness: each.rank_group for each in summary.cells} == {"b": 1, "d": 1, "a": 2, "e": 2, "f": 2, "c": 3}


def test_the_spread_of_two_harnesses_is_the_gap_between_them():
    scores = {("a", "m"): 0.1, ("b", "m"): 0.2, ("a", "n"): 0.5, ("b", "n"): 0.6}
    trials = [trial(task, h, score + task / 100, m) for (h, m), score in scores.items() for task in range(30)]
    spread = summary_of(trials).spread
    assert (spread.harness.value, spread.model.value, spread.ratio) == pytest.approx((0.1, 0.4, 0.25))
    assert spread.text.endswith("here the model matters 4.0 times as much.")


def test_one_large_cluster_is_named_as_the_reason_for_wide_intervals():
    trials = [trial(task, "a", 0, cluster="big" if task < 40 else str(task)) for task in range(100)]
    assert any("one cluster, big, holds 40 of the 100 tasks" in note for note in summary_of(trials).notes)
    assert summary_of(solves("a", 0)).notes == ()


def test_after_a_stop_every_figure_is_of_the_tasks_used_and_allows_for_the_looks():
    trials = solves("a", 0.9, 200) + solves("b", 0.3, 200)
    summary = summary_of(trials, stop_early=True)
    (found,), a = summary.comparisons, summary.cells[0]
    assert found.tasks == found.stop.looks[-1].tasks == a.tasks == a.metric_tasks["AnsAcc+I"] < 100
    assert found.stop.looks[-1].p < found.p == found.p_adjusted <= 0.05
    assert found.verdict.endswith(f"Stopped after {found.tasks} of 200 tasks.")
    (unadjusted,) = summary_of(solves("a", a.score, a.tasks)).cells
    assert a.ci[0] < unadjusted.ci[0]
    assert summary.savings.text.startswith(f"Stopping early would have spared {400 - 2 * a.tasks} of 400 trials")
    assert any("GTA metrics are of a random part" in note for note in summary.notes)


@pytest.mark.parametrize("seed", range(3))
def test_after_a_stop_the_winner_the_interval_and_the_p_value_agree(seed):
    for found in summary_of(random_trials(60, list("abcd"), ["m"]), stop_early=True, seed=seed).comparisons:
        assert bool(found.winner) == (found.p_adjusted <= 0.05) == (found.ci[0] > 0 or found.ci[1] < 0)
        assert bool(found.winner) == (found.stop.outcome == "winner")


def test_tasks_scored_by_likeness_alone_leave_nothing_to_stop():
    summary = summary_of(solves("a", 1, 5, kind="similarity") + solves("b", 0, 5, kind="similarity"), stop_early=True)
    assert (summary.comparisons[0].tasks, summary.savings.spared, summary.exit_status) == (0, 0, 0)
