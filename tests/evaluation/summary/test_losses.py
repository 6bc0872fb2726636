import pytest

from evaluation.records.conditions import Analysis
from evaluation.summary.build import samples_by_cell
from evaluation.summary.losses import rank_patterns
from tests.support.made_up_runs import cell, manifest_of, trial


def ranked(trials, against=None, **showing):
    """`showing` gives, for each pattern, the places of the trials that show it."""
    shown = {each.key: {name: 1 for name in showing if n in showing[name]} for n, each in enumerate(trials)}
    counts = rank_patterns(samples_by_cell(trials, manifest_of(trials), Analysis()), shown, against)
    return {count.name: count for count in counts if count.harness == trials[0].harness}


def test_a_habit_that_is_as_common_on_wins_ranks_below_a_rarer_pattern():
    trials = [*cell("a", [0, 0, 0, 0, 1, 1, 0, 0]), *cell("b", [1, 1, 1, 1, 1, 0, 0, 0])]
    found = ranked(trials, repeated_call=range(8), no_tool=[0, 6], tool_error=[0, 1, 2, 3, 4])
    assert list(found) == ["tool_error", "no_tool", "repeated_call"]
    assert [(c.trials, c.lost, c.won, c.points, c.excess) for c in found.values()] == [
        (5, 4, 1, 50, 25),
        (2, 1, 0, 12.5, 12.5),
        (8, 4, 2, 50, 0),
    ]
    assert found["no_tool"].tasks == ("0", "6")


def test_a_pattern_that_is_barely_more_common_on_losses_does_not_stand_out():
    trials = [*cell("a", [0] * 20 + [1] * 5), *cell("b", [1] * 25)]
    found = ranked(trials, stopped_early=range(24), no_tool=[0])
    assert [(name, count.stands_out) for name, count in found.items()] == [("no_tool", True), ("stopped_early", False)]


def test_a_tasks_points_go_to_the_repeats_that_fell_short():
    trials = [trial(0, name, score, repeat=n) for name in "ab" for n, score in enumerate([name == "b", 1])]
    found = ranked(trials, no_tool=[0], tool_error=[1])
    assert (found["no_tool"].points, found["tool_error"].points) == (50, 0)


def test_the_rival_is_the_best_other_one_or_the_one_named_or_full_marks():
    trials = [*cell("a", [0, 0.5]), *cell("b", [1, 0]), *cell("c", [1, 1])]
    for among, against, rival, points in [
        (trials, None, "c", 75),
        (trials, "b", "b", 50),
        (trials[:2], None, None, 75),
    ]:
        found = ranked(among, against, no_tool=[0, 1])["no_tool"]
        assert (found.against, found.points) == (rival, pytest.approx(points))


def test_with_no_win_of_its_own_the_rivals_wins_show_what_is_harmless():
    found = ranked([*cell("a", [0, 0]), *cell("b", [1, 1])], stopped_early=range(4), no_tool=[0])
    assert {name: count.excess for name, count in found.items()} == {"no_tool": 50, "stopped_early": 0}


def test_unscored_trials_and_tasks_that_the_rival_lacks_are_not_lost():
    (found,) = ranked([*cell("a", [0, None, 0]), *cell("b", [1, 1, None])], no_tool=range(3)).values()
    assert (found.trials, found.lost, found.points) == (2, 1, 100)
