"""Puts the data, the scripts and the styles into one page. The page draws itself from the data."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from string import Template

from pydantic_core import to_json

from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialRecord
from evaluation.report.traces import Traces
from evaluation.summary.causes import failure
from evaluation.summary.schema import Summary

ASSETS = Path(__file__).with_name("assets")
LIBRARIES = ("vendor/d3.min.js", "vendor/plot.umd.min.js")
SCRIPTS = ("base", "verdicts", "scores", "charts", "rounds", "matrix", "trial", "viewer", "main")
"""Joined in this order into one module, because a page opened from a file cannot import."""
PROMPT_START = 240


def render_page(name: str, summary: Summary, manifest: Manifest, trials: Sequence[TrialRecord], traces: Traces) -> str:
    data = {
        "name": name,
        "summary": summary,
        "run": manifest.model_dump(exclude={"tasks"}),
        "traces": traces,
        **_index(summary, manifest, trials),
    }
    libraries = ";\n".join(map(_asset, LIBRARIES))
    script = "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
    return Template(_asset("page.html")).substitute(
        hashes=f"{_hash(libraries)} {_hash(script)}",
        style=_asset("style.css"),
        # With no "<" in it, nothing that an agent wrote can end the element that holds the data.
        data=to_json(data, inf_nan_mode="null").decode().replace("<", "\\u003c"),
        licences=_asset("vendor/LICENSES.txt"),
        libraries=libraries,
        script=script,
    )


def _index(summary: Summary, manifest: Manifest, trials: Sequence[TrialRecord]) -> dict[str, object]:
    """Just what the matrix of tasks needs, as rows; the rest of a trial is in its trace."""
    cells = {(cell.harness, cell.model): number for number, cell in enumerate(summary.cells)}
    tasks = {trial.task: trial for trial in trials}
    numbers = {task: n for n, task in enumerate(task for task in manifest.tasks | tasks if task in tasks)}
    prompts = {task: entry.prompt[:PROMPT_START] for task, entry in manifest.tasks.items()}
    return {
        "tasks": [(task, prompts.get(task, ""), tasks[task].scenario, tasks[task].kind) for task in numbers],
        "trials": [
            (numbers[each.task], cells[each.harness, each.model], each.repeat, each.score, each.solved, failure(each))
            for each in trials
        ],
    }


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
