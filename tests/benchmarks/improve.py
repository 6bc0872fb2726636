"""Prints the figures in docs/improve.md:  python -m tests.benchmarks.improve [SEEDS] [SEEDS_THROUGH_THE_RUNNER]

The comparison needs `pip install gepa`. Outcomes are drawn, so none of this is a figure of any model.
"""

import random
import re
import sys
import tempfile
from importlib.metadata import version
from itertools import cycle
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

from harnesses import api
from harnesses.improve.seal import split_tasks
from tests.support.model_server import ModelServer
from tests.support.searches import CANDIDATES, TASKS, Lottery, searched

GEPA_CALLS = 6000


def gepa_course(seed, validation, minibatch):
    """For each candidate that it kept: the calls spent until it had its score, and whether the planted one then led.

    It has the same tasks outside the seal. Its proposer offers the same 20 texts, over and over.
    """
    import gepa

    lottery, offers, splits = Lottery(seed, 0.2), cycle(CANDIDATES), split_tasks(TASKS, seed)
    unsealed = [*splits.validation, *splits.train]

    def evaluate(batch, candidate, capture_traces=False):
        scores = [lottery.trial(candidate["text"]) for _ in batch]
        return gepa.EvaluationBatch(outputs=scores, scores=scores, trajectories=scores if capture_traces else None)

    result = gepa.optimize(
        seed_candidate={"text": "original"},
        trainset=unsealed[validation:],
        valset=unsealed[:validation],
        adapter=SimpleNamespace(
            evaluate=evaluate,
            make_reflective_dataset=lambda *_: {"text": [{}]},
            propose_new_texts=lambda *_: {"text": next(offers)},
        ),
        reflection_minibatch_size=minibatch,
        max_metric_calls=GEPA_CALLS,
        logger=SimpleNamespace(log=lambda _: None),
        seed=seed,
    )
    scores = result.val_aggregate_scores
    leaders = (result.candidates[scores.index(max(scores[: n + 1]))]["text"] for n in range(len(scores)))
    spent = (calls + validation for calls in result.discovery_eval_counts)
    return [(calls, text == lottery.planted) for calls, text in zip(spent, leaders, strict=True)]


def gepa_needs(seeds, share, validation, minibatch):
    """The least budget at which its best candidate is the planted one in this share of the seeds."""
    courses = [gepa_course(seed, validation, minibatch) for seed in range(seeds)]

    def found(budget):
        return fmean([leads for calls, leads in course if calls <= budget][-1] for course in courses)

    budgets = range(validation, GEPA_CALLS, 25)
    needed = next((budget for budget in budgets if found(budget) >= share), None)
    return f"{needed:,} calls" if needed else f"over {GEPA_CALLS:,} calls (at best {max(map(found, budgets)):.0%})"


def through_the_runner(seed, gain):
    planted = random.Random(seed).choice(CANDIDATES)

    def agent(seen):
        text, number = re.search(r"text \d+|$", seen.text)[0], int(re.search(r"Double (\d+)", seen.text)[1])
        solves = random.Random(f"{seed} {text} {number}").random() < 0.4 + gain * (text == planted)
        return str(2 * number * solves)

    rows = [{"id": f"t{n}", "prompt": f"Double {n}", "tools": [], "answer": str(2 * n)} for n in range(1000, 1300)]
    replies = (f"```\n{text}\n```" for text in CANDIDATES)
    with ModelServer(agent) as model, ModelServer(*replies) as proposer, tempfile.TemporaryDirectory() as out:
        found = api.improve(tasks=rows, model=model.spec(), proposer=proposer.spec(), seed=seed, out=out, quiet=True)
        file = found.harness.partition("=")[2]
        is_planted = bool(file) and Path(file).read_text().strip() == planted
        calls = len(model.requests) - 300 * found.json["openings"]
        return f"planted text won: {is_planted}, improved: {found.improved}, {calls:,} calls before the test"


def main(seeds=500, whole=0):
    for seed in range(whole):
        for gain in (0, 0.2):
            print(f"Through the runner, seed {seed}, gain {gain}: {through_the_runner(seed, gain)}", flush=True)
    if not seeds:
        return
    idle, planted = ([searched(seed, gain) for seed in range(seeds)] for gain in (0, 0.2))
    own = [run.own_gain for run in idle if run.own_gain > 0]
    print(f"Nothing helps: claimed in {fmean(run.claimed for run in idle):.1%} of {seeds} searches")
    print(f"  the search's own score rose in {len(own) / seeds:.1%}, by {100 * fmean(own):.1f} points on average")
    share = fmean(run.found for run in planted)
    print(f"Planted gain: found in {share:.1%}, and confirmed in {fmean(r.found and r.claimed for r in planted):.1%}")
    print(f"  {fmean(run.calls for run in planted):,.0f} calls on average before the test", flush=True)
    for validation, minibatch in ((100, 3), (50, 3), (100, 10)):
        needs = gepa_needs(min(seeds, 100), share, validation, minibatch)
        print(f"gepa {version('gepa')}, {validation} validation tasks, minibatch {minibatch}: {needs}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
