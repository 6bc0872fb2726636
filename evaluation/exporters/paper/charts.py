"""Draws a chart as SVG whose text stays text."""

import textwrap
import warnings
from collections.abc import Sequence
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evaluation.summary.blocks import Chart

COLOURS = ("#2a6fd6", "#d9620f", "#0c9172", "#b44c9c", "#997500", "#6a55cf", "#14879f", "#6b6f76")
SHAPES = "os^D*P2"
"""Colours and shapes are in the report's order, so that a harness looks the same in both."""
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


def as_svg(chart: Chart, harnesses: Sequence[str]) -> bytes:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # Whatever shows the SVG finds the font.
        figure, out = Figure(figsize=(5.5, 1.3 + 0.28 * len(chart.points) if chart.sideways else 4.2)), BytesIO()
        axes = figure.add_subplot(xlabel=chart.x.label, ylabel=chart.y.label, xscale="log" if chart.x.log else "linear")
        _draw_points(axes, chart, harnesses)
        axes.set(xlim=chart.x.domain, ylim=chart.y.domain)
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.0f}" if value >= 1000 else f"{value:g}")
        if chart.y.ticks:
            axes.set_yticks([place for place, _ in chart.y.ticks], [_wrapped(name) for _, name in chart.y.ticks])
        axes.grid(axis="x" if chart.sideways else "y")
        caption = _wrapped(chart.caption, 2 * LONGEST_LABEL)
        axes.annotate(caption, (0, 0), (0, -38), xycoords="axes fraction", textcoords="offset points", va="top")
        figure.savefig(out, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return out.getvalue()


def _draw_points(axes: Axes, chart: Chart, harnesses: Sequence[str]) -> None:
    ringed = [each for each in chart.points if each.style == "ringed"]
    ring: dict[str, Any] = {"color": "grey", "linewidth": 0.9, "markersize": 13, "fillstyle": "none", "clip_on": False}
    axes.plot([each.x for each in ringed], [each.y for each in ringed], "--o", **ring)
    marks = {}
    for each in chart.points:
        number = harnesses.index(each.harness) if each.harness else -1
        colour, shape = COLOURS[number % len(COLOURS)], SHAPES[number % len(SHAPES)]
        if each.ci:
            ends = (each.ci, [each.y] * 2) if chart.sideways else ([each.x] * 2, each.ci)
            axes.plot(*ends, color=colour, alpha=0.45, linewidth=2)
        if each.style != "unmarked":
            (marks[number],) = axes.plot(each.x, each.y, shape, color=colour, clip_on=False, zorder=3)
        place = (chart.x.domain[1] if chart.sideways else each.x), each.y
        axes.annotate(each.label, place, (9, -3 if chart.sideways else -10), textcoords="offset points")
    if marks and not chart.sideways:
        names = [_wrapped(harnesses[number]) for number in sorted(marks)]
        axes.legend([marks[n] for n in sorted(marks)], names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _wrapped(text: str, width: int = LONGEST_LABEL) -> str:
    """With ? for each control character, which XML cannot hold."""
    return textwrap.fill("".join(sign if sign.isprintable() else "?" for sign in text), width)
