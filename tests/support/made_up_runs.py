"""Made-up trial records and run folders, for tests and benchmarks of what reads them."""

import json

import numpy as np

from evaluation.records.conditions import Budget, ModelEntry
from evaluation.records.grade import Grade
from evaluation.records.manifest import HarnessEntry, Manifest, TaskEntry
from evaluation.records.trial import Round, TrialRecord


def trial(task, harness, score, model="m", repeat=0, **fields):
    solved = None if score is None or fields.get("kind") == "similarity" else bool(score > 0.7)
    defaults = {
        "cluster": str(task),
        "status": "infra_error" if score is None else "completed",
        "solved": solved,
        "grade": None if score is None else Grade(score=score, solved=solved),
        "answer": "42",
        "dir": f"trials/{task}/{harness}/{model}/{repeat}",
    }
    return TrialRecord(task=str(task), harness=harness, model=model, repeat=repeat, score=score, **defaults | fields)


def cell(harness, scores, **fields):
    return [trial(task, harness, score, **fields) for task, score in enumerate(scores)]


def in_rounds(task, harness, *rounds, **fields):
    """Each round is the scores of the leaves "0", "1" and so on, and takes 100 tokens."""
    made = [
        Round(
            score=(score := sum(leaves) / len(leaves) / 10),
            solved=score > 0.7,
            leaves={str(leaf): mark for leaf, mark in enumerate(leaves)},
            model_calls=number,
            tokens=100 * number,
            cost_usd=None,
            seconds=number,
        )
        for number, leaves in enumerate(rounds, 1)
    ]
    last = made[-1]
    grade = Grade(score=last.score, solved=last.solved, leaves=last.leaves)
    defaults = {"kind": "checkpoints", "rounds": made, "grade": grade, "input_tokens": last.tokens}
    return trial(task, harness, last.score, **defaults | fields)


def manifest_of(trials, harnesses=None, **fields):
    entries = {each.harness: HarnessEntry(name=each.harness, budget=Budget()) for each in trials}
    tasks = {
        each.task: TaskEntry(
            hash="0", prompt=f"Do task {each.task}.", kind=each.kind, cluster=each.cluster, scenario=each.scenario
        )
        for each in trials
    }
    defaults = {
        "created": "2026-01-01T00:00:00+00:00",
        "repeats": 1 + max((each.repeat for each in trials), default=0),
        "tasks": tasks,
        "harnesses": entries | (harnesses or {}),
        "models": {each.model: ModelEntry(name=each.model) for each in trials},
    }
    return Manifest(**defaults | fields)


def write_run(folder, trials, manifest=None):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.json").write_text((manifest or manifest_of(trials)).model_dump_json())
    (folder / "trials.jsonl").write_text("".join(each.model_dump_json() + "\n" for each in trials))
    return folder


def read_summary(folder):
    return json.loads((folder / "summary.json").read_text())


def random_trials(tasks, harnesses, models, repeats=1):
    """Later harnesses and models do better and spend more."""
    random = np.random.default_rng(0)
    ease = random.normal(0, 1.3, tasks)
    trials = []
    for task, h, m, repeat in np.ndindex(tasks, len(harnesses), len(models), repeats):
        solved = random.random() < 1 / (1 + np.exp(1 - ease[task] - 0.6 * h - 0.7 * m))
        calls = int(random.integers(2, 5 + 3 * h))
        spent = int(calls * random.lognormal(7, 0.4))
        trials.append(
            trial(
                task,
                harnesses[h],
                float(solved),
                models[m],
                repeat,
                scenario=("Data Analysis", "Creative Design", "Retrieval & QA")[task % 3],
                model_calls=calls,
                tool_calls=calls - 1,
                input_tokens=spent,
                output_tokens=spent // 10,
                cost_usd=spent * 1e-6 * (1 + 4 * m),
                seconds=calls * (1.5 + m),
            )
        )
    return trials
