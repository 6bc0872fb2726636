"""A run as CSV, with a row for each trial. `analyze` reads it back."""

import csv
from pathlib import Path

from evaluation.records.folder import read_manifest, read_trials
from evaluation.summary.build import samples_by_cell
from evaluation.summary.cells import failure

IDENTITY = ("task", "harness", "model", "repeat", "cluster", "scenario", "kind", "status", "score", "solved")
SPEND = {
    "model_calls": "model_calls",
    "tool_calls": "tool_calls",
    "input_tokens": "tokens",
    "cached_tokens": "tokens",
    "output_tokens": "tokens",
    "cost_usd": "cost_usd",
    "seconds": "seconds",
}
"""Each column, and the measure without which it is left empty."""
DETAIL = ("answer", "error", "dir")


def write_csv(folder: Path, out: Path) -> None:
    manifest = read_manifest(folder)
    samples = samples_by_cell(read_trials(folder), manifest, manifest.analysis).values()
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*IDENTITY, "failure", *SPEND, *DETAIL])
        for sample in samples:
            for trial in sample.trials:
                known = {name for name, measure in sample.measures.items() if measure(trial) is not None}
                row = [
                    *(getattr(trial, column) for column in IDENTITY),
                    failure(trial),
                    *(getattr(trial, column) if measure in known else None for column, measure in SPEND.items()),
                    *(getattr(trial, column) for column in DETAIL),
                ]
                writer.writerow(map(_as_text, row))


def _as_text(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text
