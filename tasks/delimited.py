"""The cells of CSV and TSV text, as spreadsheets save it."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice
from typing import NamedTuple

from tasks.text_files import MAX_BYTES

TITLE_ROWS = 30
"""How far down a header is looked for."""
BAD_QUOTES = "a quotation mark is never closed, or text follows the closing one. Double any that is part of the text."


class Header(NamedTuple):
    number: int
    names: list[str]
    delimiter: str


def records(text: str, delimiter: str, *, quoted: bool = True) -> Iterator[list[str]]:
    """Raises csv.Error for the fault that `BAD_QUOTES` describes."""
    csv.field_size_limit(MAX_BYTES)
    return csv.reader(
        StringIO(text),
        delimiter=delimiter,
        skipinitialspace=delimiter != "\t",
        strict=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
    )


def find_header(text: str, fit: Callable[[Sequence[str]], int]) -> Header:
    """The row, and the delimiter, that give the names that fit best. A title may stand above it."""
    candidates = []
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            for number, names in enumerate(islice(records(text, delimiter), TITLE_ROWS), 1):
                candidates.append(Header(number, names, delimiter))
    return max(
        candidates, key=lambda row: (fit(row.names), len(row.names) > 1, -row.number), default=Header(1, [], ",")
    )
