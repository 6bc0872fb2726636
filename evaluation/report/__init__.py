"""What a person reads: the table in the terminal, and `report.html`."""

from pathlib import Path

from evaluation.records.folder import read_manifest, read_trials, write_atomically
from evaluation.records.manifest import Analysis
from evaluation.report.page import render_page
from evaluation.report.traces import pack_traces
from evaluation.summary.build import summarize
from evaluation.summary.schema import Summary
from mcp_tools.core.text import to_utf8

SUMMARY = "summary.json"
REPORT = "report.html"


def write_report(folder: Path, analysis: Analysis | None = None) -> Summary:
    """Writes the summary and the report in a run folder. `analysis` overrides the run's own choices."""
    manifest, trials = read_manifest(folder), read_trials(folder)
    summary = summarize(trials, manifest, analysis)
    write_atomically(folder / SUMMARY, summary.model_dump_json(indent=2).encode() + b"\n")
    page = render_page(folder.resolve().name, summary, manifest, trials, pack_traces(folder, manifest, trials))
    write_atomically(folder / REPORT, to_utf8(page))
    return summary
