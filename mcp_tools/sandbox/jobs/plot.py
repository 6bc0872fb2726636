"""Plot's job."""

import io

from matplotlib import font_manager, pyplot
from matplotlib.figure import Figure

from mcp_tools.core.errors import ToolError
from mcp_tools.sandbox.jobs.program import solve


def warm_up() -> None:
    figure = Figure()
    figure.subplots().plot([0, 1])
    figure.savefig(io.BytesIO(), format="png")


def run(source: str, file_format: str, fallback_font: str) -> bytes:
    if fallback_font:
        font_manager.fontManager.addfont(fallback_font)
        pyplot.rcParams["font.family"] = ["sans-serif", font_manager.get_font(fallback_font).family_name]
    figure = _figure(solve(source))
    file = io.BytesIO()
    figure.savefig(file, format=file_format, bbox_inches="tight")
    return file.getvalue()


def _figure(returned: object) -> Figure:
    """The figure that was returned, the one that holds the axes that were, or else the one being drawn."""
    for candidate in (returned, getattr(returned, "figure", None)):
        if isinstance(candidate, Figure) and candidate.get_children()[1:]:
            return candidate
    if pyplot.get_fignums() and pyplot.gcf().get_children()[1:]:
        return pyplot.gcf()
    raise ToolError("Nothing was drawn. Define solution() and return a Matplotlib figure from it.")
