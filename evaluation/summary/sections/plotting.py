"""The points and axes that charts share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from evaluation.summary.blocks import Axis, Chart, Point, Quantity

SCORE_AXIS = Axis("Score", (0, 100))


def in_words(quantity: Quantity) -> str:
    return quantity.unit(quantity.value) + (f" ({quantity.unit.between(quantity.ci)})" if quantity.ci else "")


def point(x: float, quantity: Quantity, *tip: str) -> Point:
    scale, ci = quantity.unit.scale, quantity.ci
    y, ends = scale * (quantity.value or 0), (scale * ci[0], scale * ci[1]) if ci else None
    said = "\n".join([*tip, in_words(quantity)])
    return Point(x, y, quantity.bar, ends, said, style="hollow" if quantity.hollow else "filled")


def spend_axis(label: str, values: Sequence[float]) -> Axis:
    least, most = min(values, default=0), max(values, default=0)
    if 0 < 30 * least < most:
        return Axis(label, (least / 1.3, most * 1.3), log=True)
    return Axis(label, (0, 1.12 * most or 1))


def around_zero(label: str, points: Iterable[Point], rules: Sequence[float] = ()) -> Axis:
    ends = [0, *rules, *(end for each in points for end in each.ci or ())]
    room = 0.05 * (max(ends) - min(ends)) or 1
    return Axis(label, (min(ends) - room, max(ends) + room))


def line_each(title: str, caption: str, x: Axis | str, rows: Sequence[tuple[str, Quantity]]) -> Chart:
    """Each quantity on a line of its own. With only a label for `x`, they are differences."""
    points = []
    for place, (name, quantity) in enumerate(rows):
        upright = point(place, quantity, name)
        style = "unmarked" if quantity.value is None else upright.style
        points.append(replace(upright, x=upright.y, y=place, label=in_words(quantity), style=style))
    names = Axis("", (len(rows) - 0.5, -0.5), ticks=[(place, name) for place, (name, _) in enumerate(rows)])
    if isinstance(x, str):
        return Chart(title, caption, around_zero(x, points), names, points, sideways=True, rules=[0])
    return Chart(title, caption, x, names, points, sideways=True)
