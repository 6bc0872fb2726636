"""How much of a score is the harness, and how much the model."""

from collections.abc import Iterator

from evaluation.summary.blocks import Axis, Block, Chart, Quantity, Row, Sentence, Table
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.plotting import SCORE_AXIS, line_each, point
from evaluation.summary.units import SHARE
from evaluation.words import counted


def variance(run: Findings) -> Iterator[Block]:
    summary, shares = run.summary, _shares(run)
    if summary.spread and (basis := summary.variance_basis):
        yield Sentence(
            f"The harness accounts for {SHARE(shares['harness'].value)} of the variance in scores, and the model for "
            f"{SHARE(shares['model'].value)}. Both are of the ones tested, not of harnesses and models at large.",
            "lead",
        )
        yield Sentence(summary.spread.text)
        caption = (
            f"Over {len(basis.harnesses)} harnesses, {len(basis.models)} models and the {counted(basis.tasks, 'task')} "
            "that all scored, with 95% intervals. The residual is how harnesses and models suit particular tasks, "
            "and chance."
        )
        rows = [(source.capitalize(), share) for source, share in shares.items()]
        yield line_each("Where the variance comes from", caption, Axis("Share of variance (%)", (0, 100)), rows)
    if len(run.models) > 1:
        yield _score_by_model(run)
    yield from (Sentence(change.text, "note") for change in summary.order_changes)


def variance_table(run: Findings) -> Iterator[Table]:
    if shares := _shares(run):
        caption = "Shares of the variance in scores, for the harnesses and models that were tested."
        rows: list[Row] = [{"Source": source, "Share": share} for source, share in shares.items()]
        yield Table("Variance", rows, "Share", caption, file="variance")


def brief_variance(run: Findings) -> Iterator[Block]:
    if run.summary.spread:
        yield Sentence(run.summary.spread.text, "title")
        yield from (table.only({"Source": "variance from", "Share": "share"}) for table in variance_table(run))


def order_changes(run: Findings) -> Iterator[Block]:
    for change in run.summary.order_changes:
        yield Sentence(change.text, "title" if change.confirmed else "lead")


def _shares(run: Findings) -> dict[str, Quantity]:
    return {source: Quantity(each.share, SHARE, each.ci) for source, each in (run.summary.variance or {}).items()}


def _score_by_model(run: Findings) -> Chart:
    harnesses, models = run.harnesses, run.models
    step, points = min(0.07, 0.5 / len(harnesses)), []
    for cell in run.scored:
        aside = step * (harnesses.index(cell.harness) - (len(harnesses) - 1) / 2)
        points.append(point(models.index(cell.model) + aside, run.score(cell, cell), cell.harness + run.on(cell.model)))
    x = Axis("", (-0.5, len(models) - 0.5), ticks=list(enumerate(map(run.short, models))))
    caption = f"Scores with {run.intervals}. Lines cross where the order of harnesses changes with the model."
    return Chart("Score by model", caption, x, SCORE_AXIS, points, "linear")
