import pytest

from evaluation.records.grade import Grade
from evaluation.records.manifest import Budget, HarnessEntry
from evaluation.records.reveal import revealed
from evaluation.records.trial import Conduct
from evaluation.summary.build import summarize
from tests.support.made_up_runs import cell, in_rounds, manifest_of, trial


def ended(harness, *groups):
    """Each group is a number of trials, their score and their cause."""
    endings = [(score, cause) for count, score, cause in groups for _ in range(count)]
    return [trial(task, harness, score, cause=cause, model_calls=1) for task, (score, cause) in enumerate(endings)]


def compared(trials, **harnesses):
    (comparison,) = summarize(trials, manifest_of(trials, harnesses)).comparisons
    return comparison


def said(comparison):
    return [caveat.text for caveat in comparison.caveats]


def test_a_lead_is_split_by_how_the_losers_trials_ended():
    react = ended("react", (31, 0, "overflow"), (2, 0, "budget_time"), (7, 0, "answered"), (60, 1, "answered"))
    found = compared(react + ended("graph", (100, 1, "answered")))
    assert [(part.cause, part.diff) for part in found.lead_parts] == [
        ("overflow", 0.31),
        ("answered", 0.07),
        ("budget_time", 0.02),
    ]
    assert said(found) == [
        "Of the lead of 40 points, 31 come from trials in which react overflowed its context (31 of 100 trials)."
    ]


@pytest.mark.parametrize(("cut", "caveats"), [(3, 1), (2, 0)])
def test_a_third_of_a_lead_is_a_caveat(cut, caveats):
    behind = ended("b", (cut, 0, "reply_cut"), (9 - cut, 0, "answered"), (91, 1, "answered"))
    assert len(compared(ended("a", (100, 1, "answered")) + behind).caveats) == caveats


def test_tasks_that_both_fail_are_no_part_of_a_lead_but_a_common_ending_is_reported_on_either_side():
    ahead = ended("a", (5, 0, "refused"), (5, 1, "answered"))
    found = compared(ahead + ended("b", (5, 0, "budget_tokens"), (5, 0, "answered")))
    assert {part.cause: part.diff for part in found.lead_parts} == {"answered": 0.5, "budget_tokens": 0}
    assert said(found) == [
        "a was refused or filtered by the provider in 5 of 10 trials.",
        "b ran out of tokens in 5 of 10 trials.",
    ]


def test_repeats_share_their_tasks_part():
    trials = [*ended("a", (2, 1, "answered")), *ended("b", (2, 0, "overflow"))]
    found = compared([*trials, trial(0, "b", 1, repeat=1, cause="answered", model_calls=1)])
    assert sum(part.diff for part in found.lead_parts) == found.diff == 0.75


@pytest.mark.parametrize("cause", ["never_started", None])
@pytest.mark.parametrize(("name", "remedy"), [("command", "allow=PATH"), ("mine.py:run", "Install what it imports")])
def test_a_harness_that_never_reached_the_model_gets_its_error_and_a_remedy(cause, name, remedy):
    broken = cell("mine", [0] * 8, status="harness_error", cause=cause, error="ModuleNotFoundError: No module named x")
    entry = HarnessEntry(name=name, budget=Budget())
    (text,) = said(compared(ended("react", (8, 1, "answered")) + broken, mine=entry))
    assert text.startswith(
        "mine never reached the model in 8 trials. Its error: ModuleNotFoundError: No module named x"
    )
    assert remedy in text
    assert text in summarize(broken, manifest_of(broken, {"mine": entry})).notes


@pytest.mark.parametrize(("uses_model", "caveats"), [(True, 1), (False, 0)])
def test_an_answer_without_a_model_call_is_a_caveat_unless_the_harness_uses_no_model(uses_model, caveats):
    trials = ended("a", (4, 1, "answered")) + cell("b", [0] * 4, cause="answered")
    assert len(compared(trials, b=HarnessEntry(name="b", budget=Budget(), uses_model=uses_model)).caveats) == caveats


def test_a_run_without_causes_falls_back_on_the_status():
    found = compared(cell("a", [1] * 4) + cell("b", [0] * 4, status="budget", model_calls=50))
    assert said(found) == ["The whole lead comes from trials in which b reached a budget (4 of 4 trials)."]


@pytest.mark.parametrize(("hidden_mark", "caveat"), [(0, True), (10, False)])
def test_feedback_that_gains_only_on_revealed_leaves_is_a_caveat(hidden_mark, caveat):
    def told(task):
        last = [10 if leaf in revealed(str(task), "0123", 0.5) else hidden_mark for leaf in "0123"]
        return in_rounds(task, "told", [0] * 4, last, conduct=Conduct(reviews=1), reveal=0.5)

    found = compared([*map(told, range(8)), *cell("plain", [0] * 8, kind="checkpoints")])
    assert ("revealed leaves" in [each.check for each in found.caveats]) == caveat


@pytest.mark.parametrize(("judged", "noted"), [(("lavish",), True), (("strict",), False), ((), False)])
def test_what_noop_earns_is_noted_only_when_the_judge_gave_it(judged, noted):
    grade = Grade(score=0.5, solved=False, leaves={"lavish": 10, "strict": 0}, judged=judged)
    trials = cell("noop", [0.5] * 3, kind="checkpoints", grade=grade)
    assert any("the judge gave it 10.0" in note for note in summarize(trials, manifest_of(trials)).notes) == noted


@pytest.mark.parametrize(("spread", "noted"), [(4, True), (0.5, False)])
def test_a_judge_that_disagrees_with_itself_is_noted(spread, noted):
    grade = Grade(score=0.5, solved=False, leaves={"c": 5}, spread=spread)
    trials = cell("a", [0.5] * 3, kind="checkpoints", grade=grade)
    assert any("apart on average" in note for note in summarize(trials, manifest_of(trials)).notes) == noted
