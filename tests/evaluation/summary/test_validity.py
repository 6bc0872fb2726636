import numpy as np
import pytest
from scipy.stats import binom

from evaluation.records.grade import Grade
from evaluation.records.manifest import HarnessEntry
from evaluation.summary.build import summarize
from tests.support.made_up_runs import cell, manifest_of, trial
from tests.support.spoiling import WAYS, simulated, spoil, summary_after, verdicts_kept


def spoiled_b(way, count, tasks=20, others=(), **analysis):
    """a and b solve everything, but the first trials of b are spoiled."""
    whole = [*cell("a", [1] * tasks), *cell("b", [1] * tasks), *others]
    chosen = [each.harness == "b" and int(each.task) < count for each in whole]
    return summary_after(whole, spoil(whole, way, chosen), **analysis)


@pytest.mark.parametrize("way", WAYS)
def test_spoiled_trials_give_no_false_winner_more_often_than_chance(way):
    """The harnesses are equal, and the fault strikes where it misleads most: at what one solved or the other failed."""
    runs, false = 60, 0
    for seed in range(runs):
        random = np.random.default_rng([seed, list(WAYS).index(way)])
        chance, names = random.uniform(0.3, 0.7), "abc"[: 2 + seed % 2]
        whole = simulated(random, 40, repeats=1 + (seed % 5 == 0), **dict.fromkeys(names, chance))
        targets = [{("b", 1)}, {("a", 0)}, {("b", 1), ("a", 0)}, {("b", 0), ("b", 1)}][random.integers(4)]
        share = random.choice([0.1, 0.4, 0.8, 1])
        chosen = [(each.harness, each.score) in targets and random.random() < share for each in whole]
        summary = summary_after(whole, spoil(whole, way, chosen), stop_early=seed % 3 == 0)
        winners = {(each.a, each.b): each.winner for each in summary.comparisons if each.winner}
        false += bool(winners)
        if seed % 3:
            assert winners.items() <= {(c.a, c.b): c.winner for c in summary_after(whole, whole).comparisons}.items()
    assert false <= binom.ppf(0.95, runs, 0.05)


def test_a_lead_of_ten_points_on_500_tasks_outlives_the_loss_of_one_trial_in_100():
    had, kept = verdicts_kept(100)
    assert had > 75
    assert kept >= 0.85 * had


@pytest.mark.parametrize(
    ("way", "way_out"),
    [
        ("outage", "503. Once that is mended, repeat `compare`"),
        ("check", "Have the check return False"),
        ("missing", "with the same --out to finish them"),
        ("cut prompt", "OLLAMA_CONTEXT_LENGTH"),
        ("calls in text", "--tool-call-parser"),
        ("import", "No module named 'x'. Install"),
    ],
)
@pytest.mark.parametrize("stop_early", [False, True])
def test_a_withheld_verdict_gives_the_reason_and_the_way_out(way, way_out, stop_early):
    summary = spoiled_b(way, 12, stop_early=stop_early)
    (found,) = summary.comparisons
    assert (found.winner, found.caveats, summary.exit_status) == (None, (), 1)
    assert found.verdict == f"Verdict withheld on a and b: {found.withheld}"
    assert found.withheld.startswith("12 of b's 20 trials have no valid score")
    assert way_out in found.withheld


@pytest.mark.parametrize("way", WAYS)
def test_a_winner_that_survives_the_worst_case_stands(way):
    whole = cell("a", [1] * 30) + cell("b", [0] * 30)
    (found,) = summary_after(whole, spoil(whole, way, [each.task == "0" for each in whole])).comparisons
    assert (found.winner, found.withheld, found.caveats) == ("a", None, ())


def test_a_difference_that_could_be_chance_is_not_withheld():
    assert spoiled_b("outage", 1).comparisons[0].withheld is None
    summary = summarize(cell("a", [1, 1, 0]) + cell("b", [0, 1, 0]))
    assert (summary.withholds, summary.exit_status) == (False, 0)


@pytest.mark.parametrize(("lost", "equal"), [(1, True), (20, False)])
def test_equality_must_survive_the_worst_case_too(lost, equal):
    (found,) = spoiled_b("outage", lost, tasks=300, margin=5).comparisons
    assert (found.equal, bool(found.withheld)) == (equal, not equal)


def test_rows_that_a_table_lacks_are_missing_trials():
    summary = summarize(cell("patchy", [1] * 8) + cell("steady", [0] * 8 + [1] * 12))
    assert (summary.comparisons[0].winner, summary.exit_status) == (None, 1)
    assert "leave those tasks out for both" in summary.comparisons[0].withheld


def test_a_run_that_was_stopped_by_hand_has_no_winner():
    whole = cell("a", [1] * 100) + cell("b", [0] * 100)
    assert summary_after(whole, [each for each in whole if int(each.task) < 10]).withholds


def test_results_from_elsewhere_need_not_cover_the_suite():
    whole = cell("a", [1] * 100) + cell("b", [0] * 100)
    manifest = manifest_of(whole, {name: HarnessEntry(name=name, controlled=False) for name in "ab"})
    assert summarize([each for each in whole if int(each.task) < 10], manifest).comparisons[0].winner == "a"


def test_ranks_parts_and_the_gate_obey_a_withheld_verdict():
    ranked = spoiled_b("import", 12, others=cell("c", [0] * 20) + cell("d", [0.5] * 20))
    assert {each.harness: each.rank_group for each in ranked.cells} == {"a": 1, "d": 2, "c": 3, "b": None}
    (part,) = spoiled_b("import", 12, ablations={"a": {"plan": "b"}}).ablations[0].parts
    assert part.finding == "withheld"
    assert "No module named" in part.text
    assert spoiled_b("import", 12, baseline="a", fail_if_worse=3).gate.result == "undecided"


def test_a_spoiled_cell_decides_neither_the_order_on_a_model_nor_the_split_of_variance():
    other = cell("a", [0] * 20, model="n") + cell("b", [1] * 20, model="n")
    whole = cell("a", [1] * 20) + cell("b", [1] * 20)
    summary = summary_after(whole + other, spoil(whole, "import", [each.harness == "b" for each in whole]) + other)
    assert (summary.order_changes, summary.spread) == ((), None)


@pytest.mark.parametrize(
    ("tool_calls", "newer", "winner"),
    [(1, "reader_revision", None), (0, "reader_revision", "new"), (0, "scorer_revision", None)],
)
def test_a_lead_over_trials_that_had_older_readers_or_an_older_scorer_is_withheld(tool_calls, newer, winner):
    trials = cell("old", [0] * 8, tool_calls=tool_calls) + cell("new", [1] * 8, **{newer: 2})
    (found,) = summary_after(trials, trials).comparisons
    assert found.winner == winner
    assert winner or "document readers" in found.withheld


@pytest.mark.parametrize(("committed", "winner", "facts"), [(0, None, 0), (4, "wordy", 1), (15, "wordy", 0)])
def test_a_lead_that_comes_only_from_listing_candidates_is_withheld(committed, winner, facts):
    grades = [Grade(score=1, solved=True, strict=task < committed) for task in range(20)]
    trials = [trial(task, "wordy", 1, grade=grade) for task, grade in enumerate(grades)] + cell("terse", [0] * 20)
    (found,) = summary_after(trials, trials).comparisons
    assert (found.winner, len(found.facts)) == (winner, facts)
    assert winner or "--answer-rule strict" in found.withheld
