import random

import pytest

from evaluation.records.conditions import Analysis, Budget
from evaluation.records.manifest import HarnessEntry
from evaluation.records.trial import Conduct
from evaluation.summary.build import summarize
from evaluation.summary.causes import failure
from evaluation.summary.wording import points
from tasks.errors import InputError
from tests.support.made_up_runs import cell, manifest_of, random_trials, trial


def summary_of(trials, **manifest):
    return summarize(trials, manifest_of(trials, **manifest))


def test_repeats_are_averaged_within_a_task_and_add_no_tasks():
    (found,) = summary_of([trial("x", "a", 1, repeat=n) for n in range(9)] + [trial("y", "a", 0)]).cells
    (once,) = summary_of(cell("a", [1, 0])).cells
    assert (found.score, found.tasks, found.ci, found.missing) == (0.5, 2, once.ci, 8)


def test_repeats_do_not_buy_a_verdict():
    trials = [each for n in range(20) for each in cell("a", [1] * 5, repeat=n) + cell("b", [0] * 5, repeat=n)]
    (comparison,) = summary_of(trials).comparisons
    assert comparison.winner is None
    assert "Too few tasks for any verdict" in comparison.verdict


def test_a_verdict_names_the_winner_the_lead_and_the_price():
    trials = cell("react", [0] * 12 + [1] * 18, input_tokens=100) + cell("langgraph", [1] * 30, input_tokens=210)
    (found,) = summary_of(trials).comparisons
    assert (found.a, found.diff, found.wins, found.ties, found.losses) == ("react", -0.4, 0, 18, 12)
    interval = f"{points(-found.ci[1])} to {points(-found.ci[0])}"
    assert found.verdict == f"langgraph beats react by 40 points (95% interval {interval}) at 2.1 times the tokens."
    assert found.caveats == ()


def test_a_lead_that_holms_correction_undoes_has_an_interval_that_reaches_zero():
    trials = cell("a", [1] * 6 + [0] * 24) + cell("b", [0] * 30) + cell("c", [1] * 3 + [0] * 27)
    found = summary_of(trials).comparisons[0]
    assert (found.p, found.p_adjusted, found.winner) == (2 / 64, 6 / 64, None)
    assert found.ci[0] <= 0 < found.ci_unadjusted[0]
    assert found.verdict.startswith("No verdict: a leads b by 20 points")
    assert found.tasks_needed > 30


def test_a_baseline_makes_a_smaller_family():
    trials = cell("a", [1] * 7) + cell("b", [0] * 7) + cell("c", [1] * 7)
    found = summary_of(trials, analysis=Analysis(baseline="b")).comparisons
    assert [(each.a, each.b, each.p_adjusted) for each in found] == [("a", "b", 4 / 128), ("c", "b", 4 / 128)]
    with pytest.raises(InputError, match="baseline d is not the label of a harness"):
        summary_of(trials, analysis=Analysis(baseline="d"))


@pytest.mark.parametrize(
    ("value", "text"), [(0.18, "18"), (0.004, "0.4"), (-0.00003, "-0.003"), (0, "0"), (0.125, "13")]
)
def test_only_zero_is_printed_as_zero(value, text):
    assert points(value) == text


def test_a_comparison_is_over_the_tasks_that_both_scored():
    summary = summary_of(cell("a", [1, 1, 0, 0]) + cell("b", [1, 0, None, None]) + cell("c", [None] * 4))
    paired, empty, _ = summary.comparisons
    assert (paired.tasks, paired.diff, paired.p_adjusted) == (2, 0.5, 1)
    assert (empty.diff, empty.ci, empty.p) == (None, None, None)
    assert [(each.score, each.unscored) for each in summary.cells] == [(0.5, 0), (0.5, 2), (None, 4)]


def test_likeness_stays_out_of_scores_unless_asked_for():
    trials = [trial("x", "a", 1), trial("y", "a", 0.2, kind="similarity")]
    summary = summary_of(trials)
    assert (summary.cells[0].score, summary.similarity_tasks, summary.cells[0].metric_tasks["AnsAcc+I"]) == (1, 1, 2)
    assert summary_of(trials, analysis=Analysis(count_similarity=True)).cells[0].score == 0.6


def test_what_was_not_measured_is_missing_and_not_zero():
    unmetered = [trial(0, "a", 1, input_tokens=5, cost_usd=0.1), trial(1, "a", 1, unmetered_calls=1)]
    imported = {"b": HarnessEntry(name="b", controlled=False)}
    a, b = summary_of(unmetered + cell("b", [1, 0]), harnesses=imported).cells
    assert (a.spend.tokens, a.spend.cost_usd, a.total_cost_usd, a.solved_within) == (None, None, None, ())
    assert {value for _, value in b.spend} == {None}
    assert b.frontier == ()


def test_the_order_of_trials_changes_nothing():
    trials = random_trials(20, ["a", "b"], ["m", "n"], repeats=2)
    manifest = manifest_of(trials)
    assert summarize(random.Random(0).sample(trials, len(trials)), manifest) == summarize(trials, manifest)


def test_pass_rates_the_frontier_and_the_budget_curve():
    def twice(harness, first, second, spent):
        return cell(harness, first, input_tokens=spent) + cell(harness, second, input_tokens=3 * spent, repeat=1)

    trials = (
        twice("cheap", [1, 1], [1, 0], 10) + twice("wasteful", [1, 1], [1, 0], 99) + twice("best", [1, 1], [1, 1], 200)
    )
    cheap, wasteful, best = summary_of(trials).cells
    assert dict(cheap.passes[-1]).items() >= {"k": 2, "tasks": 2, "pass_at_k": 1, "pass_all_k": 0.5}.items()
    assert ["tokens" in each.frontier for each in (cheap, wasteful, best)] == [True, False, True]
    assert cheap.solved_within == ((10, 0.5), (30, 0.75))


def test_a_reversal_between_models_is_flagged_and_is_interaction():
    trials = [
        each
        for harness, model, score in ("am1", "bm0", "an0", "bn1")
        for each in cell(harness, [int(score)] * 8, model=model)
    ]
    summary = summary_of(trials)
    (change,) = summary.order_changes
    assert (change.a_leads_on, change.b_leads_on, change.confirmed) == (("m",), ("n",), True)
    assert summary.variance["interaction"].share == 1


def test_variance_is_split_over_the_complete_part_of_a_grid():
    complete = random_trials(20, ["a", "b"], ["m", "n"])
    summary = summary_of(complete + cell("hosted", [1] * 20, model="unknown") + cell("c", [1] * 20))
    assert summary.variance == summary_of(complete).variance
    assert any("a and b on m and n" in note for note in summary.notes)
    assert sum(each.share for each in summary.variance.values()) == pytest.approx(1)
    assert summary_of(random_trials(20, ["a", "b"], ["m"])).variance is None


def against_plain(fields, entry):
    harnesses = {"odd": HarnessEntry(**{"name": "odd", "budget": Budget()} | entry)}
    summary = summary_of(cell("plain", [0] * 8) + cell("odd", [1] * 8, **fields), harnesses=harnesses)
    assert (summary.comparisons[0].winner, summary.exit_status) == ("odd", 0)
    return summary.comparisons[0]


@pytest.mark.parametrize(
    ("stated", "fields", "entry"),
    [
        ("max-model-calls is 50 for plain and 5 for odd", {}, {"budget": Budget(max_model_calls=5)}),
        ("odd ran elsewhere", {}, {"controlled": False}),
        ("odd has access to the rubric", {}, {"sees_rubric": True}),
        ("odd had its work reviewed", {"conduct": Conduct(reviews=1)}, {"sees_rubric": True}),
        ("8 of 16 trials replayed", {"replayed_calls": 1}, {}),
    ],
)
def test_the_verdict_states_what_the_user_asked_for(stated, fields, entry):
    found = against_plain(fields, entry)
    assert stated in found.verdict
    assert found.caveats == found.facts == ()


@pytest.mark.parametrize(
    ("conduct", "entry"), [({}, {"own_tools": True}), ({"own_tool_calls": 1}, {}), ({"own_tools_offered": ["sh"]}, {})]
)
def test_a_harnesss_own_tools_are_a_caveat(conduct, entry):
    (caveat,) = against_plain({"conduct": Conduct(**conduct)}, entry).caveats
    assert (caveat.check, caveat.text[:4]) == ("own tools", "odd ")


@pytest.mark.parametrize(
    ("conduct", "facts"),
    [
        ({"images_sent": 1}, ("odd sent images straight to the model in 8 trials.",)),
        ({"dropped": ["top_k"]}, ("top_k had to be left out of odd's model requests.",)),
        ({"dropped": ["the caller's max_tokens", "Claude Code's billing line"]}, ()),
    ],
)
def test_another_use_of_the_model_is_a_plain_fact(conduct, facts):
    found = against_plain({"conduct": Conduct(**conduct), "answer": "1 2 3 word " * 50}, {})
    assert (found.facts, found.caveats) == (facts, ())


@pytest.mark.parametrize(
    ("cause", "score", "fields"),
    [
        (None, 1, {"conduct": Conduct(tool_errors=1)}),
        ("unscored", None, {}),
        ("harness error", 0, {"status": "harness_error"}),
        ("budget reached", 0, {"status": "budget", "answer": ""}),
        ("context overflow", 0, {"status": "harness_error", "cause": "overflow"}),
        ("forced to answer", 0, {"cause": "forced_answer"}),
        ("no deliverable", 0, {"answer": " "}),
        ("no deliverable", 0.1, {"kind": "checkpoints"}),
        ("repeated calls", 0, {"conduct": Conduct(repeated_calls=2)}),
        ("invalid arguments", 0, {"conduct": Conduct(invalid_calls=1, tool_errors=1)}),
        ("tool errors", 0, {"conduct": Conduct(tool_errors=1)}),
        ("wrong answer", 0, {}),
    ],
)
def test_why_a_trial_failed(cause, score, fields):
    assert failure(trial("x", "a", score, **fields)) == cause
