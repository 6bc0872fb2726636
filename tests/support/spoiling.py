"""Simulated runs of two harnesses, and every known way to spoil a trial of one."""

import numpy as np

from evaluation.records.conditions import Analysis
from evaluation.records.server_signs import CALLS_IN_TEXT, PROMPT_CUT
from evaluation.records.trial import Conduct
from evaluation.summary.build import summarize
from tests.support.made_up_runs import manifest_of, trial

UNSCORED = {"score": None, "solved": None, "grade": None, "status": "infra_error"}
LOST = {"score": 0.0, "solved": False, "grade": None}
WAYS = {
    "outage": UNSCORED | {"error": "m failed 8 times: 503"},
    "judge": UNSCORED | {"error": "The judge failed: 503", "agent_status": "completed"},
    "check": UNSCORED
    | {"error": "Checkpoint c is unscored. Its check raised KeyError: 0", "agent_status": "completed"},
    "missing": None,
    "cut prompt": LOST | {"conduct": Conduct(server_signs=(PROMPT_CUT,)), "model_calls": 2},
    "calls in text": LOST | {"conduct": Conduct(server_signs=(CALLS_IN_TEXT,), parsed_calls=0)},
    "import": LOST | {"status": "harness_error", "error": "ModuleNotFoundError: No module named 'x'"},
}


def spoil(trials, way, chosen):
    """`chosen` says of each trial whether it is spoiled."""
    change = WAYS[way]
    return [
        each.model_copy(update=change) if hit else each
        for each, hit in zip(trials, chosen, strict=True)
        if change or not hit
    ]


def simulated(random, tasks, repeats=1, **chances):
    """Each harness solves a task by its own chance, whatever the others did, so pairing takes out no noise."""
    return [
        trial(task, harness, float(random.random() < chance), repeat=repeat)
        for harness, chance in chances.items()
        for task, repeat in np.ndindex(tasks, repeats)
    ]


def summary_after(whole, trials, **analysis):
    return summarize(trials, manifest_of(whole, analysis=Analysis(**analysis)))


def verdicts_kept(runs):
    """Of the runs with a 10-point lead on 500 tasks: how many had a verdict, and how many keep it when 1% is lost."""
    had = kept = 0
    for seed in range(runs):
        random = np.random.default_rng(seed)
        whole = simulated(random, 500, a=0.55, b=0.45)
        if summarize(whole).comparisons[0].winner == "a":
            had += 1
            kept += summarize(spoil(whole, "outage", random.random(len(whole)) < 0.01)).comparisons[0].winner == "a"
    return had, kept
