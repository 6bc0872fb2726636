"""Printing to a terminal."""

from rich.console import Console, RenderableType
from rich.text import Text


def print_unpadded(console: Console, content: RenderableType) -> None:
    """Rich fills each line of a table with spaces, which then wrap in a narrower window and clutter a log."""
    for segments in console.render_lines(content, pad=False):
        line = Text.assemble(*((each.text, each.style or "") for each in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)
