"""What stands behind the verdicts: paired differences, and an early stop's looks."""

from collections.abc import Iterator, Sequence

from evaluation.summary.blocks import Axis, Block, Chart, Choice, Names, Point, Quantity, Row, Sentence, Table
from evaluation.summary.schema import Comparison, Evidence, Stop
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.plotting import around_zero, point
from evaluation.summary.sections.verdicts import difference
from evaluation.summary.units import P_VALUE, POINTS
from evaluation.words import counted

MOST_ROWS = 12
"""With more comparisons, one model's are shown at a time."""
OUTCOMES = {
    "winner": "a winner",
    "equal": "equal within the margin",
    "futile": "little prospect of a verdict",
    "undecided": "no verdict at the last look",
    None: "awaits trials",
}


def differences(run: Findings) -> Iterator[Block]:
    every = list(map(Comparison.leader_first, run.summary.comparisons))
    by_model = run.by_model(every)
    if len(every) <= MOST_ROWS or len(by_model) < 2:
        yield from _differences(run, every, "comparisons")
        return
    options = [(run.short(model), list(_differences(run, rows))) for model, rows in by_model.items()]
    yield Choice("Model", [*options, ("All", list(_differences(run, every, "comparisons")))])


def _differences(run: Findings, comparisons: Sequence[Comparison], file: str = "") -> Iterator[Block]:
    margin = run.summary.margin

    def row(each: Comparison) -> Row:
        return {
            **run.group(each.model),
            "Harnesses": Names(each.a, "minus", each.b),
            "Difference": difference(each),
            "Tasks": Quantity(each.tasks),
            "p": Quantity(None if each.withheld else each.p, P_VALUE),
            "Holm p": Quantity(None if each.withheld else each.p_adjusted, P_VALUE),
            "Won": Quantity(each.wins),
            "Tied": Quantity(each.ties),
            "Lost": Quantity(each.losses),
            **({f"Equal within {100 * margin:g}": "yes" if each.equal else "not shown"} if margin else {}),
            "Verdict withheld": each.withheld,
        }

    caption = (
        "Points gained on the same tasks. Holm p allows for the number of comparisons"
        f"{' and the looks' * run.stops_early}, and each interval is at the level that matches it."
    )
    if comparisons:
        yield Table("Paired differences", list(map(row, comparisons)), "Difference", caption, file=file)
        yield Sentence("A filled dot is a verdict.", "footnote")


def savings(run: Findings) -> Iterator[Block]:
    if run.summary.savings:
        yield Sentence(run.summary.savings.text, "lead")


def stopping(run: Findings) -> Iterator[Block]:
    stopped = [(each, each.stop) for each in map(Comparison.leader_first, run.summary.comparisons) if each.stop]
    rows: list[Row] = [
        {
            **run.group(each.model),
            "Harnesses": Names(each.a, "minus", each.b),
            "Outcome": "verdict withheld" if each.withheld else OUTCOMES[stop.outcome],
            "Looks": Quantity(len(stop.looks)),
            "Tasks used": Quantity(each.tasks),
            "Tasks planned": Quantity(stop.planned_tasks),
        }
        for each, stop in stopped
    ]
    if rows:
        yield Table("Stopping early", rows, "Tasks used")
    looked = [(each, stop) for each, stop in stopped if stop.looks and not each.withheld]
    if named := [(f"{each.a} minus {each.b}{run.on(each.model)}", stop) for each, stop in looked]:
        yield Choice("Comparison", [(name, [_looks(name, stop, run.summary.margin)]) for name, stop in named])


def _looks(name: str, stop: Stop, margin: float | None) -> Chart:
    def at(look: Evidence) -> Point:
        found = Quantity(look.diff, POINTS, look.ci, hollow=look.ci[0] <= 0 <= look.ci[1])
        return point(look.tasks, found, counted(look.tasks, "task"))

    points = [at(look) for look in stop.looks if look.diff is not None]
    rules = [0, -100 * margin, 100 * margin] if margin else [0]
    caption = f"{name}, at each look. The intervals allow for the looks, and a filled dot's leaves out zero."
    x, y = Axis("Tasks", (0, 1.02 * stop.planned_tasks)), around_zero("Difference (points)", points, rules)
    return Chart("How the evidence grew", caption, x, y, points, "linear", rules=rules)
