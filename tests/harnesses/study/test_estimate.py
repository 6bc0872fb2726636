import numpy as np
import pytest

from evaluation.messages import Usage
from evaluation.records.conditions import Budget
from evaluation.records.manifest import HarnessEntry
from evaluation.records.trial import TrialKey
from evaluation.statistics import ALPHA
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.paired import PairedTest
from evaluation.statistics.power import smallest_difference
from harnesses.gateway.settings import ModelSettings
from harnesses.study.estimate import estimate
from tasks.spec import Spec
from tests.support.made_up_runs import cell, manifest_of

PRICED = "openai/x,base_url=http://127.0.0.1:1/v1,as=m,input_price=1,output_price=10"
LIMITED = f"{PRICED},context_window=10000,max_tokens=1000"


def said(model=LIMITED, done=(), concurrency=4, b=None, **budget):
    """Of a run of two harnesses on 100 tasks."""
    entries = {label: HarnessEntry(name=label, budget=Budget(**budget)) for label in "ab"}
    entries["b"] = entries["b"].model_copy(update=b or {})
    manifest = manifest_of(cell("a", [0] * 100), entries)
    keys = {TrialKey(task, label, "m", 0) for task in manifest.tasks for label in "ab"} - {each.key for each in done}
    return " ".join(estimate(manifest, [ModelSettings.parse(Spec.parse(model))], keys, done, concurrency))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"max_model_calls": 5}, "The 200 trials to run can cost at most $20.00. "),
        ({"max_model_calls": 5, "b": {"uses_model": False}}, "at most $10.00. "),
        ({"max_cost": 0.05}, "at most $10.00, and the call that takes each trial past its limit ($14.00 with those)."),
        ({"max_total_tokens": 2000}, "at most $4.00, and the call"),
        ({"model": PRICED, "max_cost": 0.05}, "at most $10.00, and the call that takes each trial past its limit. "),
        ({"model": PRICED}, "not known: nothing limits a request to m"),
        ({"model": "openai/x,base_url=http://127.0.0.1:1/v1,as=m"}, "not known: m has no price"),
        ({"b": {"controlled": False}}, "not known: b pays for its own model"),
        ({"model": "anthropic/claude-sonnet-4-5,as=m", "max_cost": 0.5}, "at most $100.00, and the call"),
        ({"model": "local/x/y,as=m"}, "at most $0.00. "),
    ],
)
def test_the_most_that_a_run_can_cost(settings, words):
    assert words in said(**settings)


def test_the_likely_cost_and_time_come_from_the_trials_so_far():
    spend = {"model_calls": 1, "seconds": 20}
    a, b = cell("a", [1] * 10, cost_usd=0.01, **spend), cell("b", [1] * 8 + [0] * 2, cost_usd=0.03, **spend)
    assert "Going by the 20 trials so far, the rest will cost about $3.60 and take about 15 min." in said(done=a + b)
    assert "that 100 tasks can detect, four times in five, is about 15 points" in said(done=a + b)
    assert "cost about $1.90 and take about 16 min, if b spends as the others do" in said(done=a)
    assert "take about 60 min" in said("local/x/y,as=m", done=a + b)
    assert "first run a few tasks" in said()
    replayed = [each.model_copy(update={"replayed_usage": Usage(calls=1, cost_usd=each.cost_usd)}) for each in a + b]
    assert said(done=replayed) == said(done=a + b)
    talking = [each.model_copy(update={"user_usage": Usage(calls=1, cost_usd=0.02)}) for each in a + b]
    assert "the rest will cost about $7.20" in said(done=talking)


def test_the_smallest_difference_is_found_about_four_times_in_five():
    size = smallest_difference([1] * 40 + [0] * 160, tasks=200, clusters=300, alpha=ALPHA)
    draws = np.random.default_rng(0).choice([1, -1, 0], (400, 300), p=[0.1 + size / 2, 0.1 - size / 2, 0.8])
    assert 0.72 < np.mean([PairedTest(Clusters.of(each)).p <= ALPHA for each in draws]) < 0.88
