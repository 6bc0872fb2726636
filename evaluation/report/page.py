"""Puts the data, the scripts and the styles into one page. The page draws itself from the data."""

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Mapping
from pathlib import Path
from string import Template

from pydantic_core import to_json

from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialRecord
from evaluation.report.commands import cell_command
from evaluation.report.markup import drawn, saves
from evaluation.summary.blocks import Block
from evaluation.summary.sections import Section, full
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.scores import task_scores

ASSETS = Path(__file__).with_name("assets")
LIBRARIES = ("vendor/d3.min.js", "vendor/plot.umd.min.js")
SCRIPTS = (
    *("base", "address", "results", "charts", "figures", "matrix"),
    *("loading", "files", "partings", "steps", "trial", "viewer", "main"),
)
"""Joined in this order into one module, because a page opened from a file cannot import."""
PROMPT_START = 240


def render_page(
    name: str, run: Findings, manifest: Manifest, beside: Mapping[str, object], answers: Mapping[str, object]
) -> str:
    return _page(_as_json(page_data(name, run, manifest, beside, full(run))), answers, SCRIPTS, "'none'")


def live_page(data: bytes) -> str:
    """The page that asks its server for news. It has no expected answers, which a harness could fetch."""
    return _page(data.decode().replace("<", "\\u003c"), {}, (*SCRIPTS, "live"), "'self'")


def data_in(page: bytes) -> bytes:
    return page.partition(b'<script id="data" type="application/json">')[2].partition(b"<")[0]


def page_data(
    name: str,
    run: Findings,
    manifest: Manifest,
    beside: Mapping[str, object],
    sections: Iterable[tuple[Section, list[Block]]],
) -> dict[str, object]:
    """`beside` is what was read from the rest of the run folder."""
    manifest = manifest.without_passwords()  # A run that an earlier version made may hold them.
    return {
        "name": name,
        "baseline": run.summary.baseline,
        "sections": [
            {"id": each.id, "name": each.name, "title": each.title, "nodes": list(drawn(blocks, each.title))}
            for each, blocks in sections
        ],
        "run": manifest.model_dump(exclude={"tasks", "conditions"}) | dict(manifest.conditions),
        **beside,
        **_index(run, manifest),
    }


def _page(data: str, answers: Mapping[str, object], scripts: Iterable[str], connect: str) -> str:
    libraries = ";\n".join(map(_asset, LIBRARIES))
    script = "\n".join(_asset(f"{name}.js") for name in scripts)
    return Template(_asset("page.html")).substitute(
        hashes=f"{_hash(libraries)} {_hash(script)}",
        style=_asset("style.css") + _asset("viewer.css"),
        connect=connect,
        data=data,
        answers=_as_json(answers),
        licences=_asset("vendor/LICENSES.txt"),
        libraries=libraries,
        script=script,
    )


def _as_json(data: object) -> str:
    # With no "<" in it, nothing that an agent wrote can end the element that holds it.
    return to_json(data, inf_nan_mode="null").decode().replace("<", "\\u003c")


def _index(run: Findings, manifest: Manifest) -> dict[str, object]:
    """Just what the matrix of tasks needs, as rows; the rest of a trial is in its trace."""
    summary, trials = run.summary, run.trials
    cells = {(cell.harness, cell.model): number for number, cell in enumerate(summary.cells)}
    samples = {(trial.harness, trial.model): trial for trial in trials}
    tasks = {trial.task: trial for trial in trials}
    numbers = {task: n for n, task in enumerate(task for task in manifest.tasks | tasks if task in tasks)}
    prompts = {task: entry.prompt[:PROMPT_START] for task, entry in manifest.tasks.items()}
    shown: dict[tuple[str, str, str, int], list[tuple[str, int, str]]] = {}
    for count in summary.patterns:
        for task, repeat, step, outcome in count.sightings:
            shown.setdefault((task, count.harness, count.model, repeat), []).append((count.name, step, outcome))

    def row(trial: TrialRecord) -> tuple[object, ...]:
        cell = cells[trial.harness, trial.model]
        return numbers[trial.task], cell, trial.repeat, trial.score, trial.solved, shown.get(trial.key, ())

    return {
        "cells": [{"harness": harness, "model": model} for harness, model in cells],
        "shortModels": list(map(run.short, run.models)),
        "patterns": {count.name: count.did for count in summary.patterns},
        "taskScores": saves(task_scores(run, list(numbers))) if numbers else {},
        "tasks": [(task, prompts.get(task, ""), tasks[task].scenario, tasks[task].kind) for task in numbers],
        "trials": list(map(row, trials)),
        "commands": [cell_command(manifest, samples[cell]) if cell in samples else None for cell in cells],
    }


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
