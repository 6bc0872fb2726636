"""Draws results in the terminal, so that they fit whatever their labels hold."""

import re
from collections.abc import Iterable

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from evaluation.summary.blocks import Block, Card, Sentence, Table
from evaluation.summary.columns import Column, columns_of, side_by_side
from evaluation.summary.schema import Summary
from evaluation.summary.sections import brief
from mcp_tools.core.terminal import print_unpadded

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
PARAGRAPHS = {"title": "bold", "lead": "dim", "good": "bold green", "warning": "bold red", "bad": "bold red"}
"""The styles of the tones that begin a paragraph."""
NARROWEST = 7
"""Words fold to this width before the columns go on in a second table."""


def print_summary(summary: Summary, console: Console) -> None:
    print_blocks(brief(summary), console)


def print_blocks(blocks: Iterable[Block], console: Console) -> None:
    for block in blocks:
        match block:
            case Sentence(text, tone):
                if tone in PARAGRAPHS:
                    console.print()
                say(console, text, indent=2 * (tone == "plain"), style=PARAGRAPHS.get(tone, "dim" * (tone != "plain")))
            case Card(text, below, winner):
                if text:
                    say(console, text, indent=4, first=2, style="green" if winner else "")
                for each in below:
                    sign, style = ("! ", "yellow") if each.tone == "warning" else ("", "")
                    say(console, sign + each.text, indent=6, first=4, style=style)
            case Table():
                columns = list(columns_of(block, "CI"))
                widths = [2 + (_width(each) if each.has_figures else NARROWEST) for each in columns]
                for number, group in enumerate(side_by_side(widths, console.width + 2)):
                    console.line(number > 0)
                    _print_columns([columns[each] for each in group], block.main, console)


def say(console: Console, words: str, indent: int = 0, first: int = 0, style: str = "") -> None:
    """Wraps for a terminal. In a pipe a sentence stays on one line, where grep can find it."""
    text = _text(words, console)
    lines = text.wrap(console, max(20, console.width - indent)) if console.is_terminal else [text]
    for number, line in enumerate(lines):
        console.print(Text(" " * (indent if number else first) + line.plain.rstrip(), style=style), soft_wrap=True)


def _print_columns(columns: list[Column], main: str, console: Console) -> None:
    """Words fold, and a label between its options if it can, so that no figure is ever cut short."""
    room = console.width - sum(_width(each) + 2 for each in columns[1:] if each.has_figures)
    table = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for each in columns:
        table.add_column(
            _text(str(each.heading), console),
            justify="right" if each.has_figures else "left",
            style="bold" if each.heading.text == main else "",
            overflow="fold",
            no_wrap=each.has_figures,
        )
    for first, *rest in zip(*(each.cells for each in columns), strict=True):
        label = first.text if cell_len(first.text) <= room else first.text.replace(",", ", ")
        table.add_row(*(_text(str(each), console) for each in (label, *rest)))
    print_unpadded(console, table)


def _width(column: Column) -> int:
    return max(cell_len(str(each)) for each in (column.heading, *column.cells))


def _text(words: str, console: Console) -> Text:
    """A label is the user's: it is not markup, and may hold what this terminal cannot show."""
    return Text(CONTROL_CHARACTERS.sub(" ", words).encode(console.encoding, "replace").decode(console.encoding))
