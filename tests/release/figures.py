"""The figures of a run, by name, and those that the first release gave for the same run in `figures/`."""

import json
from pathlib import Path

import pytest

OF_TRIAL = ("status", "score", "solved", "model_calls", "tool_calls", "input_tokens", "output_tokens", "cost_usd")
OF_CELL = ("tasks", "trials", "unscored", "score", "ci", "metrics")
OF_COMPARISON = ("tasks", "diff", "ci", "p", "wins", "losses", "winner")


def name_of(trial):
    return f"{trial['harness']} on {trial['task']}, repeat {trial['repeat']}"


def of_trials(folder):
    lines = map(json.loads, (folder / "trials.jsonl").read_text(encoding="utf-8").splitlines())
    return {
        name_of(trial): {key: trial[key] for key in OF_TRIAL} | {"rounds": [each["score"] for each in trial["rounds"]]}
        for trial in lines
    }


def of_summary(summary):
    figures = {}
    for cell in summary["cells"]:
        figures[f"{cell['harness']} on {cell['model']}"] = {key: cell[key] for key in OF_CELL}
    for pair in summary["comparisons"]:
        figures[f"{pair['a']} less {pair['b']} on {pair['model']}"] = {key: pair[key] for key in OF_COMPARISON}
    for arm in summary["rounds"]:
        figures[f"rounds of {arm['harness']} on {arm['model']}"] = {"scores": [each["score"] for each in arm["rounds"]]}
    return figures


def of_report(folder):
    return of_summary(json.loads((folder / "summary.json").read_text(encoding="utf-8")))


def released(name):
    return json.loads((Path(__file__).with_name("figures") / f"{name}.json").read_text(encoding="utf-8"))


def assert_same(found, expected):
    """A later release may add a metric, but not a row."""
    assert found.keys() == expected.keys()
    flat, wanted = dict(_flattened(found)), dict(_flattened(expected))
    assert {path: flat.get(path, "absent") for path in wanted} == pytest.approx(wanted, abs=1e-6)


def _flattened(value, path=""):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(inner, f"{path}/{key}")
    else:
        yield path, value
