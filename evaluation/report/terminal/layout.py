"""Tables and sentences that fit the terminal, whatever their labels hold."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evaluation.summary.schema import Cell, Part, Progress

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

Row = TypeVar("Row", Cell, Progress, Part)


def plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))


def labelled_table(
    cells: Sequence[Row], columns: Mapping[str, Callable[[Row], str]], bold: str, console: Console
) -> Table:
    rows = [[show(cell) for show in columns.values()] for cell in cells]
    figures = sum(max(map(len, column)) + 2 for column in zip(columns, *rows, strict=True))
    room = max(7, console.width - figures)
    table = plain_table()
    # A long label folds, between its options if it can, so that no figure is ever cut short.
    table.add_column("part" if isinstance(cells[0], Part) else "harness", overflow="fold", max_width=room)
    for name in columns:
        table.add_column(name, justify="right", overflow="fold", style="bold" if name == bold else "")
    for cell, row in zip(cells, rows, strict=True):
        label = cell.name if isinstance(cell, Part) else cell.harness
        table.add_row(_text(label if len(label) <= room else label.replace(",", ", "), console), *row)
    return table


def say(console: Console, words: str, indent: int = 0, first: int = 0, style: str = "") -> None:
    """Wraps for a terminal. In a pipe a sentence stays on one line, where grep can find it."""
    text = _text(words, console)
    lines = text.wrap(console, max(20, console.width - indent)) if console.is_terminal else [text]
    for number, line in enumerate(lines):
        console.print(Text(" " * (indent if number else first) + line.plain.rstrip(), style=style), soft_wrap=True)


def _text(words: str, console: Console) -> Text:
    """A label is the user's: it is not markup, and may hold what this terminal cannot show."""
    return Text(CONTROL_CHARACTERS.sub(" ", words).encode(console.encoding, "replace").decode(console.encoding))
