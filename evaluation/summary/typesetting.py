"""A table as CSV and as Markdown, in both of which a user's label stays text."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from io import StringIO
from typing import NamedTuple

from evaluation.summary.blocks import Entry, Quantity, Table
from evaluation.summary.columns import columns_of, entries_of, words_of

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


class Piece(NamedTuple):
    """A part of a file. Its rows go by their numbers in the table, so that the report can leave some out."""

    before: str
    rows: Mapping[int, str] = {}
    after: str = ""


def joined(pieces: Iterable[Piece]) -> str:
    return "".join(f"{before}{''.join(rows.values())}{after}" for before, rows, after in pieces)


def as_csv(table: Table) -> list[Piece]:
    """Every figure is one plain number, not rounded. Its unit is in the heading, and its interval in more columns."""
    columns = [column for heading, entries in entries_of(table).items() for column in _plain(heading, entries)]
    head, *rows = map(_csv_line, zip(*columns, strict=True))
    # Without the byte order mark, Excel misreads every sign that is not ASCII.
    return [Piece(f"\ufeff{head}", dict(enumerate(rows)))]


def _plain(heading: str, entries: Sequence[Entry]) -> Iterator[list[object]]:
    figures = [each if isinstance(each, Quantity) else Quantity(None) for each in entries]
    if not any(isinstance(each, Quantity) for each in entries):
        yield [as_text(text) for text in (heading, *map(words_of, entries))]
        return
    unit = next((each.unit for each in figures if each.value is not None), figures[0].unit)
    named = f" ({unit.name})" if unit.name and unit.name != heading.lower() else ""
    columns: dict[str, tuple[float, list[float | None]]] = {
        named: (unit.scale, [each.value for each in figures]),
        f" low{named}": (unit.scale, [each.ci[0] if each.ci else None for each in figures]),
        f" high{named}": (unit.scale, [each.ci[1] if each.ci else None for each in figures]),
        " level (%)": (100, [each.level if each.ci else None for each in figures]),
        " out of": (1, [each.out_of for each in figures]),
        " tasks": (1, [each.tasks for each in figures]),
    }
    for more, (scale, values) in columns.items():
        if more == named or any(value is not None for value in values):
            numbers = ("" if each is None else f"{Decimal(f'{scale * each:z.10g}'):f}" for each in values)
            yield [as_text(heading + more), *numbers]


def _csv_line(fields: Iterable[object]) -> str:
    csv.writer(line := StringIO()).writerow(fields)
    return line.getvalue()


def as_text(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def as_markdown(table: Table) -> list[Piece]:
    columns = list(columns_of(table))
    texts = [[markdown(text) for text in (str(each.heading), *each.texts())] for each in columns]
    rule = ["---:" if each.has_figures else "---" for each in columns]
    rule_line, head, *rows = (f"| {' | '.join(row)} |\n" for row in (rule, *zip(*texts, strict=True)))
    return [Piece(f"{markdown(f'{table.title}. {table.caption}')}\n\n{head}{rule_line}", dict(enumerate(rows)))]


def markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
