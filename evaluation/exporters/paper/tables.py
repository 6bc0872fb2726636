"""The tables of results. One that a run cannot fill is left out."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from evaluation.exporters.paper.table import Table
from evaluation.statistics import Interval
from evaluation.summary.schema import Cell, Summary
from evaluation.summary.wording import percent

MISSING = "n/a"
Row = TypeVar("Row")
Columns = dict[str, Callable[[Row], str]]


def result_tables(summary: Summary) -> dict[str, Table]:
    makers = {
        "scores": _scores,
        "comparisons": _comparisons,
        "metrics": _metrics,
        "variance": _variance,
        "ablations": _ablations,
    }
    return {name: table for name, make in makers.items() if (table := make(summary)).rows}


def cell_intervals(summary: Summary) -> str:
    """After an early stop, a cell's interval is at the level of the look that stopped it."""
    return "intervals of at least 95%" if any(each.stop for each in summary.comparisons) else "95% intervals"


def _table(caption: str, summary: Summary, rows: Sequence[tuple[str, Row]], columns: Columns[Row]) -> Table:
    """Rows are paired with their model, which gets a column where there are several."""
    models = summary.models
    texts = [[show(row) for show in columns.values()] for _, row in rows]
    if len(models) == 1:
        return Table(f"{caption} The model is {models[0]}.", list(columns), texts)
    named = [[model, *text] for (model, _), text in zip(rows, texts, strict=True)]
    return Table(caption, ["Model", *columns], sorted(named, key=lambda row: models.index(row[0])), labels=2)


def _scores(summary: Summary) -> Table:
    columns: Columns[Cell] = {
        "Harness": lambda cell: cell.harness,
        "Score": lambda cell: _points(cell.shown_score),
        "Interval": lambda cell: MISSING if cell.mostly_unscored else _between(cell.ci),
        "Tasks": lambda cell: f"{cell.tasks:,}",
    }
    if any(cell.unscored for cell in summary.cells):
        columns["Unscored"] = lambda cell: f"{cell.unscored:,}"
    if any(cell.spend.tokens is not None for cell in summary.cells):
        columns["Tokens"] = lambda cell: _figure(cell.spend.tokens, ",.0f")
    if any(cell.spend.cost_usd for cell in summary.cells):
        columns["Cost (USD)"] = lambda cell: _figure(cell.spend.cost_usd, ",.4f")
    caption = f"Mean score over tasks, out of 100, with {cell_intervals(summary)}. Spending is the mean of a trial."
    return _table(caption, summary, [(cell.model, cell) for cell in summary.cells], columns)


def _comparisons(summary: Summary) -> Table:
    caption = (
        "Paired differences in points. p is corrected for the number of comparisons by Holm's method, and each "
        "interval is at the level that matches it. The harness cards give the caveats."
    )
    return _table(
        caption,
        summary,
        [(each.model, each) for each in summary.comparisons],
        {
            "Harnesses": lambda each: f"{each.a} minus {each.b}",
            "Difference": lambda each: _points(each.diff, "+"),
            "Interval": lambda each: _between(each.ci),
            "Level": lambda each: percent(each.ci_level) if each.ci else MISSING,
            "Tasks": lambda each: f"{each.tasks:,}",
            "p": lambda each: _p(each.p_adjusted),
        },
    )


def _metrics(summary: Summary) -> Table:
    """A row for each figure, since a run can have more metrics than a page has room for columns."""
    shown = (cell for cell in summary.cells if not cell.mostly_unscored)
    return _table(
        "GTA's metrics. They compare with published figures only when they are over the whole benchmark.",
        summary,
        [(cell.model, (cell, name)) for cell in shown for name in cell.metrics],
        {
            "Harness": lambda row: row[0].harness,
            "Metric": lambda row: row[1],
            "Value": lambda row: f"{row[0].metrics[row[1]]:.2f}",
            "Tasks": lambda row: _figure(row[0].metric_tasks.get(row[1]), ",.0f"),
        },
    )


def _variance(summary: Summary) -> Table:
    shares = (summary.variance or {}).items()
    rows = [[source.capitalize(), _points(each.share), _between(each.ci)] for source, each in shares]
    caption = "Shares of the variance in scores, in %, for the harnesses and models that were tested."
    return Table(caption, ["Source", "Share", "95% interval"], rows)


def _ablations(summary: Summary) -> Table:
    return _table(
        "What each part adds, in points: the whole harness less the same harness without that part.",
        summary,
        [(each.model, (each.harness, part)) for each in summary.ablations for part in each.parts],
        {
            "Part": lambda row: f"{row[1].name} of {row[0]}",
            "Adds": lambda row: _points(row[1].diff, "+"),
            "Interval": lambda row: _between(row[1].ci),
            "Level": lambda row: percent(row[1].ci_level) if row[1].ci else MISSING,
            "Finding": lambda row: row[1].finding,
        },
    )


def _figure(value: float | None, form: str) -> str:
    return MISSING if value is None else format(value * (1 + 1e-11), form)


def _points(value: float | None, sign: str = "") -> str:
    """A score out of 100. A half rounds up, and a small value never rounds to 0, which could contradict a verdict."""
    if value is None:
        return MISSING
    if abs(value) < 1e-9:
        return "0.0"
    form = ".1g" if abs(value) < 0.0005 else ".1f"
    return f"{value * (100 + 1e-9):{sign}{form}}".replace("-", "\N{MINUS SIGN}")


def _between(ci: Interval | None) -> str:
    return f"{_points(ci[0])} to {_points(ci[1])}" if ci else MISSING


def _p(value: float | None) -> str:
    if value is None:
        return MISSING
    return "<0.001" if value < 0.001 else f"{value:.{5 if abs(value - 0.05) < 0.001 else 3}f}"
