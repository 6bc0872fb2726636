"""Solver and Plot, which run a model's Python in the sandbox."""

import textwrap
from importlib.metadata import version
from typing import Annotated

from mcp_tools.core.arguments import unfenced
from mcp_tools.core.errors import ToolError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.tool import Context, MadeFile, Output, tool
from mcp_tools.media.fonts import bundled_font, font_file, missing_characters
from mcp_tools.sandbox.runner import run_job, sandbox_name


def _solver_backend(settings: ToolSettings) -> str:
    return f"Python with SymPy {version('sympy')}, {sandbox_name(settings)}"


def _plot_backend(settings: ToolSettings) -> str:
    return f"Matplotlib {version('matplotlib')}, {sandbox_name(settings)}"


@tool("Solver", backend=_solver_backend, work="sandboxed")
def solver(context: Context, command: Annotated[str, "Python code that defines solution()"]) -> str:
    """Run Python and give what solution() returns. Has SymPy, NumPy and the workspace's files, and no network."""
    confined = context.settings.sandbox != "none"
    reply = run_job("solver", context.workspace.root, confined=confined, source=_source(command))
    if text := reply.content.decode(errors="replace") or reply.printed.strip():
        return text
    if "def solution" in command:
        return "None"
    raise ToolError("The program gave no result. Define solution() and return the answer from it.")


@tool("Plot", backend=_plot_backend, work="sandboxed")
def plot(context: Context, command: Annotated[str, "Python code that defines solution()"], output: Output) -> MadeFile:
    """Run Python whose solution() returns a Matplotlib figure, and save it. Gives the image's path."""
    path = output.path(".png", ".jpg", ".jpeg", ".svg", ".pdf")
    source = _source(command)
    reply = run_job(
        "plot",
        context.workspace.root,
        confined=context.settings.sandbox != "none",
        source=source,
        file_format=path.suffix[1:].lower(),
        fallback_font=str(font_file(source)) if missing_characters(source, bundled_font()) else "",
    )
    path.write_bytes(reply.content)
    boxes = "missing from font" in reply.printed or "does not have a glyph" in reply.printed
    return MadeFile(path, "Some characters are not in the font, and show as boxes." if boxes else "")


def _source(command: str) -> str:
    """Bare or fenced. A fence inside a string of the program is its own text."""
    source = textwrap.dedent(command)
    head = source.partition("```")[0]
    fenced = not head.count('"""') % 2 and not head.count("'''") % 2
    return textwrap.dedent(unfenced(source)) if fenced else source
