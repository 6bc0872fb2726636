"""Printing to a terminal."""

from typing import Any

from rich.console import Console, RenderableType
from rich.text import Text


def plain_console(**options: Any) -> Console:
    """Rich would otherwise read `[red]` as markup and `:x:` as an emoji, and colour numbers."""
    return Console(markup=False, highlight=False, emoji=False, **options)


def print_unpadded(console: Console, content: RenderableType) -> None:
    """Rich fills each line of a table with spaces, which then wrap in a narrower window and clutter a log."""
    for segments in console.render_lines(content, pad=False):
        line = Text.assemble(*((each.text, each.style or "") for each in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)
