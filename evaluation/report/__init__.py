"""What a person reads: the table in the terminal, and `report.html`."""

from pathlib import Path

from evaluation.manifest import Analysis
from evaluation.summary.shape import Summary


def write_report(folder: Path, analysis: Analysis | None = None) -> Summary:
    """Writes `summary.json` and `report.html` in a run folder. `analysis` overrides the run's own choices."""
    from evaluation.report.files import write_atomically
    from evaluation.run_folder import read_manifest, read_trials
    from evaluation.summary.build import summarize

    manifest, trials = read_manifest(folder), read_trials(folder)
    summary = summarize(trials, manifest, analysis)
    write_atomically(folder / "summary.json", summary.model_dump_json(indent=2) + "\n")
    return summary
