"""Puts the data, the scripts and the styles into one page. The page draws itself from the data."""

import hashlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

from pydantic_core import to_json

from evaluation.records.manifest import Manifest
from evaluation.records.requests import INCIDENTAL
from evaluation.records.trial import TrialRecord
from evaluation.report.commands import cell_command
from evaluation.summary.causes import ENDINGS, failure
from evaluation.summary.glossary import METRICS
from evaluation.summary.schema import Summary
from evaluation.summary.typesetting import LATEX

ASSETS = Path(__file__).with_name("assets")
LIBRARIES = ("vendor/d3.min.js", "vendor/plot.umd.min.js")
SCRIPTS = (
    *("base", "address", "tables", "figures"),
    *("verdicts", "evidence", "scores", "charts", "rounds", "audit", "matrix"),
    *("loading", "files", "align", "steps", "trial", "viewer", "main"),
)
"""Joined in this order into one module, because a page opened from a file cannot import."""
PROMPT_START = 240


def render_page(
    name: str,
    summary: Summary,
    manifest: Manifest,
    trials: Sequence[TrialRecord],
    beside: Mapping[str, object],
    answers: Mapping[str, object],
) -> str:
    """`beside` is what was read from the rest of the run folder."""
    data = {
        "name": name,
        "summary": summary,
        "run": manifest.model_dump(exclude={"tasks"}),
        "glossary": METRICS,
        "endings": ENDINGS,
        "latex": LATEX,
        "incidental": INCIDENTAL.pattern,
        **beside,
        **_index(summary, manifest, trials),
    }
    libraries = ";\n".join(map(_asset, LIBRARIES))
    script = "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
    return Template(_asset("page.html")).substitute(
        hashes=f"{_hash(libraries)} {_hash(script)}",
        style=_asset("style.css") + _asset("viewer.css"),
        data=_as_json(data),
        answers=_as_json(answers),
        licences=_asset("vendor/LICENSES.txt"),
        libraries=libraries,
        script=script,
    )


def _as_json(data: object) -> str:
    # With no "<" in it, nothing that an agent wrote can end the element that holds it.
    return to_json(data, inf_nan_mode="null").decode().replace("<", "\\u003c")


def _index(summary: Summary, manifest: Manifest, trials: Sequence[TrialRecord]) -> dict[str, object]:
    """Just what the matrix of tasks needs, as rows; the rest of a trial is in its trace."""
    cells = {(cell.harness, cell.model): number for number, cell in enumerate(summary.cells)}
    samples = {(trial.harness, trial.model): trial for trial in trials}
    tasks = {trial.task: trial for trial in trials}
    numbers = {task: n for n, task in enumerate(task for task in manifest.tasks | tasks if task in tasks)}
    prompts = {task: entry.prompt[:PROMPT_START] for task, entry in manifest.tasks.items()}

    def row(trial: TrialRecord) -> tuple[object, ...]:
        gain = trial.rounds[-1].score - trial.rounds[0].score if len(trial.rounds) > 1 else None
        cell = cells[trial.harness, trial.model]
        return numbers[trial.task], cell, trial.repeat, trial.score, trial.solved, failure(trial), gain

    return {
        "tasks": [(task, prompts.get(task, ""), tasks[task].scenario, tasks[task].kind) for task in numbers],
        "trials": list(map(row, trials)),
        "commands": [cell_command(manifest, samples[cell]) if cell in samples else None for cell in cells],
    }


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
