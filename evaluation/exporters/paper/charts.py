"""The two charts, as SVG whose text stays text."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evaluation.exporters.paper.tables import cell_intervals
from evaluation.summary.schema import Cell, Summary

COLOURS = ("#2a6fd6", "#d9620f", "#0c9172", "#b44c9c", "#997500", "#6a55cf", "#14879f", "#6b6f76")
SHAPES = "os^D*P2"
"""Colours and shapes are in the report's order, so that a harness looks the same in both."""
MEASURES = {"cost_usd": "Dollars", "tokens": "Tokens", "seconds": "Seconds"}
LONGEST_LABEL = 44
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gta-harness",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e2e3e5",
}


def score_chart(summary: Summary) -> bytes:
    models = summary.models
    rows = sorted(summary.cells, key=lambda cell: models.index(cell.model))
    with _drawing(summary, height=1.3 + 0.28 * len(rows), legend=False) as (axes, out):
        for place, cell in enumerate(rows):
            if cell.shown_score is not None:
                axes.plot([100 * end for end in cell.ci or ()], [place] * len(cell.ci or ()), **_whisker(summary, cell))
                axes.plot(100 * cell.shown_score, place, **_point(summary, cell.harness))
            else:
                axes.text(1, place, "no score", va="center", color="grey")
        names = [_label(cell.harness) + f" on {_label(cell.model)}" * (len(models) > 1) for cell in rows]
        axes.set_yticks(range(len(rows)), names)
        axes.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xlabel=f"Score, with {cell_intervals(summary)}")
        axes.grid(axis="x")
    return out.getvalue()


def cost_chart(summary: Summary) -> bytes:
    """Score against the measure of spend that the most cells have. A tie goes to the earlier of `MEASURES`."""
    scored, models = [cell for cell in summary.cells if cell.shown_score is not None], summary.models
    known = {name: [cell for cell in scored if getattr(cell.spend, name) is not None] for name in MEASURES}
    known = {name: cells for name, cells in known.items() if any(getattr(cell.spend, name) for cell in cells)}
    measure = max(known, key=lambda name: len(known[name]), default="tokens")
    points = [(getattr(cell.spend, measure), 100 * (cell.score or 0), cell) for cell in known.get(measure, ())]
    notes = ["Dashed: the Pareto frontier, where nothing else scores as much for less."]
    if len(models) > 1:
        notes += [f"{number}: {_label(model)}" for number, model in enumerate(models, 1)]
    with _drawing(summary, height=4.2, legend=True) as (axes, out):
        frontier = sorted((x, y) for x, y, cell in points if measure in cell.frontier)
        axes.plot([x for x, _ in frontier], [y for _, y in frontier], "--", color="grey", linewidth=0.9)
        for x, y, cell in points:
            axes.plot([x] * len(cell.ci or ()), [100 * end for end in cell.ci or ()], **_whisker(summary, cell))
            axes.plot(x, y, **_point(summary, cell.harness))
            if len(models) > 1:
                axes.annotate(str(models.index(cell.model) + 1), (x, y), (6, -8), textcoords="offset points")
        _spend_axis(axes, [x for x, _, _ in points])
        axes.set(ylim=(0, 100), ylabel=f"Score, with {cell_intervals(summary)}")
        axes.set_xlabel(f"{MEASURES[measure]} for a trial" if points else "No spending was recorded")
        axes.annotate(
            "\n".join(notes), (0, 0), (0, -38), xycoords="axes fraction", textcoords="offset points", va="top"
        )
        axes.grid(axis="y")
    return out.getvalue()


def _spend_axis(axes: Axes, values: Sequence[float]) -> None:
    if values and 0 < 30 * min(values) < max(values):
        axes.set_xscale("log")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
    else:
        axes.set_xlim(0, 1.12 * max(values, default=1))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 1000 else f"{value:g}")


@contextmanager
def _drawing(summary: Summary, height: float, legend: bool) -> Iterator[tuple[Axes, BytesIO]]:
    """Yields axes to draw on, and a buffer that holds the SVG once the block ends."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # Whatever shows the SVG finds the font.
        axes, out = Figure(figsize=(5.5, height)).add_subplot(), BytesIO()
        yield axes, out
        if legend:
            harnesses = _harnesses(summary)
            marks = [Line2D([], [], **_point(summary, harness)) for harness in harnesses]
            axes.legend(marks, list(map(_label, harnesses)), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        assert isinstance(axes.figure, Figure)
        axes.figure.savefig(out, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})


def _point(summary: Summary, harness: str) -> dict[str, Any]:
    number = _harnesses(summary).index(harness)
    colour, shape = COLOURS[number % len(COLOURS)], SHAPES[number % len(SHAPES)]
    return {"color": colour, "marker": shape, "linestyle": "none", "clip_on": False, "zorder": 3}


def _whisker(summary: Summary, cell: Cell) -> dict[str, Any]:
    return {"color": _point(summary, cell.harness)["color"], "alpha": 0.45, "linewidth": 2}


def _harnesses(summary: Summary) -> list[str]:
    return list(dict.fromkeys(cell.harness for cell in summary.cells))


def _label(text: str) -> str:
    """The text wrapped, with ? for each control character, which XML cannot hold."""
    plain = "".join(sign if sign.isprintable() else "?" for sign in text)
    return "\n".join(plain[start : start + LONGEST_LABEL] for start in range(0, len(plain), LONGEST_LABEL))
