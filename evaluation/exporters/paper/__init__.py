"""A run's tables, charts and harness cards as files for a paper."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from evaluation.exporters.paper.cards import harness_cards
from evaluation.exporters.paper.charts import as_svg
from evaluation.records.folder import read_manifest, read_trials
from evaluation.summary.blocks import Block, Choice, Table
from evaluation.summary.build import summarize
from evaluation.summary.latex import as_latex
from evaluation.summary.sections import full
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.plotting import SCORE_AXIS, line_each
from evaluation.summary.sections.spend import frontier
from evaluation.summary.typesetting import as_markdown, joined
from mcp_tools.core.text import to_utf8


def write_paper(folder: Path, out: Path) -> None:
    manifest, trials = read_manifest(folder), read_trials(folder)
    run = Findings(summarize(trials, manifest))
    files = {"harness-cards": harness_cards(manifest, run.summary, trials)}
    for table in _tables(block for _, blocks in full(run) for block in blocks):
        model = f" The model is {run.models[0]}." * (len(run.models) == 1)
        files.setdefault(table.file, []).append(replace(table, caption=table.caption + model))
    out.mkdir(parents=True, exist_ok=True)
    for name, tables in files.items():
        for suffix, write in (("tex", as_latex), ("md", as_markdown)):
            (out / f"{name}.{suffix}").write_bytes(to_utf8("\n".join(joined(write(table)) for table in tables)))
    scores = [(cell.harness + run.on(cell.model), run.score(cell, cell)) for cell in run.summary.cells]
    charts = {
        "scores": line_each("Scores", f"Scores with {run.intervals}.", SCORE_AXIS, scores),
        "score-against-cost": frontier(run, _best_known_measure(run)),
    }
    for name, chart in charts.items():
        (out / f"{name}.svg").write_bytes(as_svg(chart, run.harnesses))


def _tables(blocks: Iterable[Block]) -> Iterator[Table]:
    for block in blocks:
        if isinstance(block, Choice):
            yield from _tables(each for _, option in block.options for each in option)
        elif isinstance(block, Table) and block.file:
            yield block


def _best_known_measure(run: Findings) -> str:
    """The measure of spend that the most cells have. A tie goes to dollars."""
    spent = {name: [getattr(c.spend, name) for c in run.scored] for name in ("cost_usd", "tokens", "seconds")}
    return min((name for name in spent if any(spent[name])), key=lambda name: spent[name].count(None), default="tokens")
