import random

import pytest

from evaluation.records.conditions import Analysis
from evaluation.summary.build import summarize
from harnesses.runner.stop_rule import StopRule, why_not_extend
from tests.support.made_up_runs import manifest_of, trial

STOP = Analysis(stop_early=True)


def world(tasks=100, repeats=1, models=("m",), **chances):
    """What every trial would score, if it ran."""
    luck = random.Random(1)
    trials = [
        trial(task, harness, float(luck.random() < chance), model, repeat, input_tokens=100)
        for repeat in range(repeats)
        for task in range(tasks)
        for model in models
        for harness, chance in chances.items()
    ]
    return {each.key: each for each in trials}, manifest_of(trials, analysis=STOP)


def run(truth, manifest, at_once=1, earlier=(), killed_after=None, outages=(), asked=None):
    """A scheduler whose trials end in a random order."""
    records, running, luck = {each.key: each for each in earlier}, [], random.Random(at_once)
    rule = StopRule(manifest, earlier)

    def end_one():
        key = running.pop(luck.randrange(len(running)))
        records[key] = trial(key.task, key.harness, None, key.model, key.repeat) if key in outages else truth[key]
        rule.add(records[key])

    for key in rule.order(key for key in asked or truth if key not in records or records[key].score is None):
        while len(running) >= at_once or rule.decide(key) == "wait":
            end_one()
            if len(records) == killed_after:
                return list(records.values())
        if rule.decide(key) == "run":
            running.append(key)
    while running:
        end_one()
    return list(records.values())


def test_a_clear_loser_ends_on_under_half_and_nothing_runs_past_the_stop():
    truth, manifest = world(a=0.9, b=0.2)
    summary = summarize(records := run(truth, manifest, at_once=64), manifest)
    (found,) = summary.comparisons
    assert (found.winner, summary.exit_status) == ("a", 0)
    assert 2 * found.tasks == len(records) < len(truth) / 2
    assert (summary.savings.spared, summary.savings.tokens) == (200 - len(records), 100 * (200 - len(records)))
    assert summarize(list(truth.values()), manifest).comparisons == summary.comparisons


@pytest.mark.parametrize("size", [{}, {"repeats": 2, "tasks": 40, "models": ("m", "n")}])
def test_the_outcome_is_the_same_at_any_concurrency_after_a_kill_and_after_outages(size):
    truth, manifest = world(a=0.8, b=0.6, c=0.1, **size)
    alone = run(truth, manifest)
    expected = summarize(alone, manifest)
    assert summarize(run(truth, manifest, at_once=64), manifest) == expected
    killed = run(truth, manifest, at_once=7, killed_after=len(alone) // 2)
    assert summarize(killed, manifest).exit_status == 1
    assert summarize(run(truth, manifest, 3, earlier=killed), manifest) == expected
    spoiled = run(truth, manifest, at_once=5, outages={each.key for each in alone[3:40:9]})
    assert summarize(spoiled, manifest).exit_status == 1
    mended = summarize(run(truth, manifest, 5, earlier=spoiled), manifest)
    assert (mended.comparisons, mended.exit_status) == (expected.comparisons, 0)


def test_an_arm_stops_when_all_its_comparisons_have():
    truth, manifest = world(tasks=200, a=0.8, b=0.65, c=0)
    a, b, c = summarize(run(truth, manifest, at_once=16), manifest).cells
    assert c.trials < a.trials == b.trials
    assert (c.missing, c.spared) == (0, 200 - c.trials)


def test_outages_on_the_tasks_that_one_side_loses_win_it_no_stop():
    truth, manifest = world(a=0.5, b=0.5)
    lost = {key for key, each in truth.items() if key.harness == "a" and not each.score}
    (found,) = summarize(run(truth, manifest, at_once=8, outages=lost), manifest).comparisons
    assert len(found.stop.looks) > 5
    assert all(look.p > look.level for look in found.stop.looks[:-1])
    assert (found.winner, found.stop.outcome) == (None, "undecided")


def test_one_outage_does_not_forfeit_the_saving():
    truth, manifest = world(a=1, b=0)
    records = run(truth, manifest, outages={run(truth, manifest)[0].key})
    assert summarize(records, manifest).comparisons[0].winner == "a"
    assert len(records) < len(truth) / 2


def test_a_harness_in_no_comparison_or_awaiting_one_that_is_not_run_has_all_its_trials():
    truth, manifest = world(a=1)
    assert len(run(truth, manifest, at_once=4)) == 100
    truth, manifest = world(a=1, b=0)
    asked = [key for key in truth if key.harness == "a"]
    assert len(run(truth, manifest, 4, earlier=[truth["0", "b", "m", 0]], asked=asked)) == 101


def test_a_harness_added_later_gives_the_outcome_of_a_run_that_had_it_from_the_start():
    truth, manifest = world(a=0.9, b=0.1, c=0.7)
    two = {key: each for key, each in truth.items() if key.harness != "c"}
    before = manifest_of(list(two.values()), analysis=STOP)
    earlier = run(two, before)
    assert why_not_extend(before, manifest, earlier) is None
    extended, whole = (summarize(run(truth, manifest, 4, earlier=each), manifest) for each in (earlier, ()))
    assert extended.comparisons == whole.comparisons


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"analysis": Analysis()}, "leave out --stop-early"),
        ({"analysis": Analysis(stop_early=True, seed=1)}, "--seed from 0"),
        ({"repeats": 2}, "--repeats from 1"),
        ({"tasks": world(tasks=120, a=1)[1].tasks}, "its tasks"),
    ],
)
def test_a_second_chance_of_a_verdict_is_refused_once_a_look_was_taken(change, words):
    truth, manifest = world(a=0.5, b=0.5)
    records, after = run(truth, manifest), manifest.model_copy(update=change)
    assert words in why_not_extend(manifest, after, records)
    assert why_not_extend(manifest, after, records[:5]) is None
    assert why_not_extend(manifest, manifest, records) is None
