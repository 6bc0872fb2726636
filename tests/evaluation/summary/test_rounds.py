import random

import pytest

from evaluation.messages import Usage
from evaluation.records.conditions import Analysis, Budget
from evaluation.records.manifest import BetweenRounds, HarnessEntry
from evaluation.records.reveal import revealed
from evaluation.records.trial import Conduct, Round
from evaluation.summary.build import summarize
from tests.support.feedback_run import feedback_run
from tests.support.made_up_runs import cell, in_rounds, manifest_of, trial
from tests.support.manual import blocks

REVIEWED = {"conduct": Conduct(reviews=1), "reveal": 0.5}


def feedback(mode, budget=None, **options):
    options = {"inner": {"name": "react"}, "mode": mode, "rounds": 3, "reveal": 1.0, "reasons": True} | options
    between = BetweenRounds(tells=mode != "retry", options=("mode", "reveal", "reasons"))
    return HarnessEntry(name="feedback", options=options, budget=budget or Budget(), between_rounds=between)


def summary_of(trials, baseline=None, **harnesses):
    return summarize(trials, manifest_of(trials, harnesses, analysis=Analysis(baseline=baseline)))


def arm(trials):
    (found,) = summary_of(trials).rounds
    return found


def study(tasks=12):
    """A second attempt fixes one leaf of four, and feedback two more."""
    retry = [in_rounds(n, "retry", [0, 0, 0, 0], [10, 0, 0, 0]) for n in range(tasks)]
    return retry + [in_rounds(n, "told", [0, 0, 0, 0], [10, 10, 10, 0]) for n in range(tasks)]


def test_a_run_without_rounds_has_none():
    assert summary_of(cell("a", [1, 0]) + cell("b", [1, 1])).rounds == ()


def test_a_trial_that_stopped_early_keeps_its_last_score_and_tokens():
    found = arm([in_rounds("x", "a", [10]), in_rounds("y", "a", [0], [4], [8])])
    assert [(each.score, each.tokens, each.trials, each.tasks) for each in found.rounds] == [
        (0.5, 100, 2, 2),
        (0.7, 150, 1, 2),
        (0.9, 200, 1, 2),
    ]
    assert found.gain.diff == 0.4


def test_a_trial_that_failed_in_its_first_round_counts_so_the_last_round_is_the_cells_score():
    failed = in_rounds("y", "a", [0, 0], rounds=(), status="harness_error")
    summary = summary_of([in_rounds("x", "a", [0, 0], [10, 10]), failed, trial("z", "a", None)])
    (found,), (whole,) = summary.rounds, summary.cells
    last = found.rounds[-1]
    assert (last.score, last.ci, last.tokens) == (0.5, whole.ci, whole.spend.tokens)
    assert (found.gain.diff, found.gain.tasks, found.cut_short, found.leaves.failing) == (0.5, 2, 1, 4)


def test_the_task_is_the_unit_and_a_cluster_is_one_piece_of_evidence():
    repeats = [in_rounds("x", "a", [0], [10], repeat=n) for n in range(9)]
    assert arm([*repeats, in_rounds("y", "a", [0], [0])]).gain.diff == 0.5
    apart = arm([in_rounds(n, "a", [0], [10]) for n in range(12)])
    together = arm([in_rounds(n, "a", [0], [10], cluster=str(n % 3)) for n in range(12)])
    assert together.gain.ci[0] < 0 < apart.gain.ci[0]
    assert together.rounds[1].ci[0] < apart.rounds[1].ci[0]


def test_leaves_are_fixed_and_broken_between_the_first_round_and_the_last_and_7_does_not_pass():
    found = arm([in_rounds("x", "a", [7, 0, 0, 8, 10], [0, 0, 10, 10, 0], [8, 7, 0, 7, 10])])
    assert dict(found.leaves) == {"failing": 3, "fixed": 1, "passing": 2, "broken": 1}


def test_a_plain_answer_is_one_leaf_and_is_never_hidden():
    spend = {"model_calls": 1, "tokens": 1, "cost_usd": None, "seconds": 1}
    rounds = [Round(score=score, solved=bool(score), **spend) for score in (0, 1)]
    found = arm([trial("x", "a", 1, rounds=rounds, **REVIEWED)])
    assert (found.leaves.fixed, found.leaves.failing, found.splits) == (1, 1, ())


@pytest.mark.parametrize("baseline", [None, "retry", "told"])
def test_the_gain_is_split_into_a_second_attempt_and_what_the_verdict_gives_to_feedback(baseline):
    summary = summary_of(study(), baseline, retry=feedback("retry"), told=feedback("checkpoint", reasons=False))
    (retry, told), (verdict,) = summary.rounds, summary.comparisons
    assert (retry.control, retry.added, told.control) == (None, None, "retry")
    assert (told.gain.diff, told.second_attempt.diff, told.added.diff) == (0.75, 0.25, 0.5)
    assert list(told.added.ci) == sorted(map(abs, verdict.ci))
    assert "A second attempt alone (retry) gains 25, and the feedback adds 50 points" in told.text
    assert "chance" not in told.text
    assert verdict.caveats == ()


def test_what_feedback_adds_is_not_claimed_without_a_verdict():
    harnesses = {"retry": feedback("retry"), "told": feedback("coarse")}
    assert summary_of(study(4), **harnesses).rounds[1].text.endswith("which could be chance.")
    told = summary_of(study() + cell("react", [0] * 12), "react", **harnesses).rounds[1]
    assert told.added is None
    assert "--baseline retry" in told.text


def test_what_feedback_adds_is_withheld_with_the_verdict():
    trials = [*study(), *(in_rounds(f"more {n}", "retry", [10], [10]) for n in range(12))]
    told = summary_of(trials, retry=feedback("retry"), told=feedback("coarse")).rounds[1]
    assert told.added is None
    assert told.text.endswith("(retry) is withheld.")


@pytest.mark.parametrize("other", [{"rounds": 2}, {"inner": {"name": "langgraph"}}, {"budget": Budget(timeout=9)}])
def test_a_retry_that_differs_in_more_than_feedback_is_no_control(other):
    assert summary_of(study(), retry=feedback("retry", **other), told=feedback("self")).rounds[1].control is None


def test_first_rounds_that_were_not_shared_are_reported():
    trials = [*study(3), in_rounds("x", "retry", [0], [0]), in_rounds("x", "told", [10])]
    (found,) = summary_of(trials, retry=feedback("retry"), told=feedback("coarse")).comparisons
    assert found.facts == ("The two started from different scores in 1 trial.",)


def test_revealed_and_hidden_leaves_are_the_same_for_the_control():
    def marks(task, shown, hidden):
        return [shown if leaf in revealed(str(task), "0123", 0.5) else hidden for leaf in "0123"]

    trials = [in_rounds(n, "retry", [0] * 4, marks(n, 1, 2)) for n in range(8)]
    trials += [in_rounds(n, "told", [0] * 4, marks(n, 10, 2), **REVIEWED) for n in range(8)]
    trials += [in_rounds("one leaf", "told", [0], [10], **REVIEWED)]
    harnesses = {"retry": feedback("retry"), "told": feedback("checkpoint", reveal=0.5)}
    summary = summary_of(trials, **harnesses)
    (control,), (split,) = (each.splits for each in summary.rounds)
    assert (control.revealed.diff, control.hidden.diff) == pytest.approx((0.1, 0.2))
    assert (split.revealed.diff, split.hidden.diff, split.revealed.tasks) == pytest.approx((1, 0.2, 8))
    assert (split.revealed_added.diff, split.hidden_added.diff) == pytest.approx((0.9, 0))
    assert "On the 8 tasks that both scored" in summary.rounds[1].text
    assert "on 50% of the leaves" in summary.comparisons[0].verdict
    shuffled = random.Random(0).sample(trials, len(trials))
    assert summarize(shuffled, manifest_of(trials, harnesses)) == summary


def test_reviews_are_counted_apart_and_what_was_not_measured_is_missing():
    usage = Usage(calls=2, input_tokens=900, output_tokens=100, cost_usd=0.5)
    found = arm([in_rounds("x", "a", [0], [10], review_usage=usage, **REVIEWED), in_rounds("y", "a", [0], [10])])
    assert dict(found.reviews) == {"count": 0.5, "reveal": 0.5, "tokens": 500, "cost_usd": 0.25}
    assert found.rounds[-1].tokens == 200

    usage = Usage(calls=1, cost_usd=None, unmetered_calls=1)
    found = arm([in_rounds("x", "a", [0], [10], review_usage=usage, unmetered_calls=1, **REVIEWED)])
    assert {found.reviews.tokens, found.reviews.cost_usd, found.rounds[0].tokens, found.rounds[0].cost_usd} == {None}


def test_one_round_has_no_gain_and_a_cell_of_mostly_outages_has_no_rounds():
    assert arm([in_rounds("x", "a", [10])]).gain is None
    assert summary_of([in_rounds("x", "a", [0], [10]), *cell("a", [None] * 2)]).rounds == ()


def test_the_loop_in_the_docs_shares_its_first_round_and_is_summarized(tmp_path):
    (tmp_path / "loop.py").write_text(blocks("docs/feedback.md", "python")[0])
    done = feedback_run(tmp_path, 1, ["feedback,mode=retry,as=retry", "loop.py:run,as=loop"])
    _, loop = done.json("summary.json")["rounds"]
    assert ([each["score"] for each in loop["rounds"]], loop["reviews"]["count"]) == ([0.25, 0.5, 0.5], 2)
    notes = [event.topic for name in ("retry", "loop") for event in done.events(harness=name) if event.type == "note"]
    assert notes == ["shared"]
