"""Scores against what they cost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaluation.summary.blocks import Axis, Block, Chart, Choice, Names, Point, Quantity, Row, Sentence, Table
from evaluation.summary.costs import dearer_first
from evaluation.summary.schema import Cell, Comparison, CostVerdict
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.plotting import SCORE_AXIS, point, spend_axis
from evaluation.summary.sections.scores import OTHER_COSTS
from evaluation.summary.units import DOLLARS, SECONDS, SHARE, TIMES, TOKENS

MEASURES = {"tokens": ("Tokens", TOKENS), "cost_usd": ("Dollars", DOLLARS), "seconds": ("Seconds", SECONDS)}


def spend(run: Findings) -> Iterator[Block]:
    cells = run.summary.cells
    if not (measures := [name for name in MEASURES if any(getattr(cell.spend, name) for cell in run.scored)]):
        return
    keys = {"the agents": "total_cost_usd", **OTHER_COSTS}
    totals = {name: sum(getattr(cell, key) or 0 for cell in cells) for name, key in keys.items()}
    said = ", ".join(f"{name} cost {DOLLARS(total)}" for name, total in totals.items() if total)
    if said and all(cell.total_cost_usd is not None for cell in cells):
        yield Sentence(f"In all, {said}.", "lead")
    yield Choice("Measure", [(MEASURES[name][0], [frontier(run, name)]) for name in measures])
    curves = [cell for cell in run.scored if cell.solved_within and cell.solved_within[-1][0]]
    if by_model := run.by_model(curves):
        yield Choice("Model", [(run.short(model), [_budget(run, own)]) for model, own in by_model.items()])
    if rows := [_cost_row(run, each, each.cost) for each in run.summary.comparisons if each.cost and not each.withheld]:
        caption = "What one spent over what the other spent on the same tasks: in dollars or, with no price, in tokens."
        yield Table("Cost verdicts", rows, "Ratio", caption)


def frontier(run: Findings, measure: str) -> Chart:
    (name, unit), several, points = MEASURES[measure], len(run.models) > 1, []
    for cell in run.scored:
        if (spent := getattr(cell.spend, measure)) is not None:
            plain = point(spent, run.score(cell, cell), cell.harness + run.on(cell.model), f"{name}: {unit(spent)}")
            number = str(run.models.index(cell.model) + 1) * several
            points.append(replace(plain, label=number, style="ringed" if measure in cell.frontier else "filled"))
    models = ", ".join(f"{number} is {run.short(model)}" for number, model in enumerate(run.models, 1))
    caption = (
        f"Scores with {run.intervals}. Ringed points are the Pareto frontier: nothing else scores as much for less."
        f"{f' Models: {models}.' * several}"
    )
    x = spend_axis(f"{name} for a trial" if points else "No spending was recorded", [each.x for each in points])
    return Chart("Score against cost", caption, x, SCORE_AXIS, sorted(points, key=lambda each: each.x))


def _budget(run: Findings, cells: Sequence[Cell]) -> Chart:
    x, points = spend_axis("Tokens for a trial", [spent for cell in cells for spent, _ in cell.solved_within]), []
    for cell in cells:
        costliest, most = cell.solved_within[-1]
        for spent, share in ((x.domain[0], 0), *cell.solved_within, (x.domain[1], most)):
            tip = f"{cell.harness}\n{SHARE(share)} solved within {TOKENS(spent)} tokens"
            step = Point(spent, 100 * share, cell.harness, tip=tip)
            points.append(step if spent == costliest else replace(step, style="unmarked"))
    caption = (
        f"The share of tasks solved within a number of tokens on {run.short(cells[0].model)}; the mark is the "
        "costliest trial. A harness that only spends more is no higher at the same tokens."
    )
    return Chart("Score against budget", caption, x, Axis("Tasks solved (%)", (0, 100)), points, "step-after")


def _cost_row(run: Findings, comparison: Comparison, cost: CostVerdict) -> Row:
    a, b, ratio, ci = dearer_first(comparison.a, comparison.b, cost.ratio, cost.ci)
    return {
        **run.group(comparison.model),
        "Harnesses": Names(a, "over", b),
        "Ratio": Quantity(ratio, TIMES, ci, cost.ci_level),
        "Verdict": cost.text,
    }
