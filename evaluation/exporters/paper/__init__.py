"""A run's tables, charts and harness cards as files for a paper."""

from pathlib import Path

from evaluation.exporters.paper.cards import harness_cards
from evaluation.exporters.paper.charts import cost_chart, score_chart
from evaluation.exporters.paper.tables import result_tables
from evaluation.records.folder import read_manifest, read_trials
from evaluation.summary.build import summarize
from mcp_tools.core.text import to_utf8


def write_paper(folder: Path, out: Path) -> None:
    manifest, trials = read_manifest(folder), read_trials(folder)
    summary = summarize(trials, manifest)
    files = {name: [table] for name, table in result_tables(summary).items()}
    files["harness-cards"] = harness_cards(manifest, summary, trials)
    out.mkdir(parents=True, exist_ok=True)
    for name, tables in files.items():
        (out / f"{name}.tex").write_bytes(to_utf8("\n".join(table.as_latex() for table in tables)))
        (out / f"{name}.md").write_bytes(to_utf8("\n".join(table.as_markdown() for table in tables)))
    (out / "scores.svg").write_bytes(score_chart(summary))
    (out / "score-against-cost.svg").write_bytes(cost_chart(summary))
