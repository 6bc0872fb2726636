import pytest

from evaluation.records.conditions import Budget
from evaluation.records.manifest import HarnessEntry
from evaluation.summary.build import summarize
from tests.support.made_up_runs import cell, manifest_of, trial


def ended(harness, *groups):
    """Each group is a number of trials, their score and their cause."""
    endings = [(score, cause) for count, score, cause in groups for _ in range(count)]
    return [trial(task, harness, score, cause=cause, model_calls=1) for task, (score, cause) in enumerate(endings)]


def compared(trials, **harnesses):
    (comparison,) = summarize(trials, manifest_of(trials, harnesses)).comparisons
    return comparison


def said(comparison):
    return list(comparison.facts)


def test_a_lead_is_split_by_how_the_losers_trials_ended():
    react = ended("react", (31, 0, "overflow"), (2, 0, "budget_time"), (7, 0, "answered"), (60, 1, "answered"))
    found = compared(react + ended("graph", (100, 1, "answered")))
    assert [(part.cause, part.diff) for part in found.lead_parts] == [
        ("overflow", 0.31),
        ("answered", 0.07),
        ("budget_time", 0.02),
    ]
    assert (found.winner, found.caveats) == ("graph", ())


@pytest.mark.parametrize(("cut", "caveats"), [(3, 1), (2, 0)])
def test_a_third_of_a_lead_from_cut_replies_is_a_caveat(cut, caveats):
    behind = ended("b", (cut, 0, "reply_cut"), (9 - cut, 0, "answered"), (91, 1, "answered"))
    assert len(compared(ended("a", (100, 1, "answered")) + behind).caveats) == caveats


def test_tasks_that_both_fail_are_no_part_of_a_lead():
    ahead = ended("a", (5, 0, "refused"), (5, 1, "answered"))
    found = compared(ahead + ended("b", (5, 0, "budget_tokens"), (5, 0, "answered")))
    assert {part.cause: part.diff for part in found.lead_parts} == {"answered": 0.5, "budget_tokens": 0}
    assert said(found) == []


def test_repeats_share_their_tasks_part():
    trials = [*ended("a", (2, 1, "answered")), *ended("b", (2, 0, "overflow"))]
    found = compared([*trials, trial(0, "b", 1, repeat=1, cause="answered", model_calls=1)])
    assert sum(part.diff for part in found.lead_parts) == found.diff == 0.75


@pytest.mark.parametrize("cause", ["never_started", None])
def test_a_harness_that_crashes_before_its_first_call_loses_and_its_error_is_given(cause):
    broken = cell("mine", [0] * 8, status="harness_error", cause=cause, error="KeyError: 'plan'")
    found = compared(ended("react", (8, 1, "answered")) + broken)
    (text,) = found.facts
    assert found.winner == "react"
    assert text.endswith("model in 8 trials. Its error, as in trials/0/mine/m/0: KeyError: 'plan'.")
    assert text in summarize(broken, manifest_of(broken)).notes


@pytest.mark.parametrize(("uses_model", "facts"), [(True, 1), (False, 0)])
def test_an_answer_without_a_model_call_is_reported_unless_the_harness_uses_no_model(uses_model, facts):
    trials = ended("a", (4, 1, "answered")) + cell("b", [0] * 4, cause="answered")
    assert len(compared(trials, b=HarnessEntry(name="b", budget=Budget(), uses_model=uses_model)).facts) == facts


def test_a_run_without_causes_falls_back_on_the_status():
    found = compared(cell("a", [1] * 4) + cell("b", [0] * 4, status="budget", model_calls=50))
    assert [(part.cause, part.diff) for part in found.lead_parts] == [("budget", 1)]


def test_a_lead_that_rests_on_crashes_says_so():
    found = compared(ended("a", (9, 1, "answered")) + ended("b", (3, 0, "crashed"), (6, 0, "answered")))
    assert said(found) == ["Of the lead of 100 points, 33 come from trials in which b crashed (3 of 9 trials)."]


def test_trials_from_a_log_show_how_they_ended():
    (found,) = summarize([trial(0, "a", 0, cause="overflow"), trial(1, "a", 0, cause="answered", answer="")]).cells
    assert found.failures == {"context overflow": 1, "wrong answer": 1}
