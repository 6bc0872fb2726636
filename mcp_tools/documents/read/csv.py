"""Delimited text, given back with commas. Values stay as they were typed: 1.234 and 01/02 are never guessed at."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mcp_tools.core.errors import ToolError

_SEPARATORS = "\t;,|"
"""In the order that settles a tie: commas inside values are common, and tabs are not."""
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\r?\n')


class CsvDialect(NamedTuple):
    encoding: str
    separator: str


def read(path: Path, encoding: str) -> Iterator[str]:
    return lines(rows(path, dialect_of(path, encoding)))


def dialect_of(path: Path, encoding: str) -> CsvDialect:
    with path.open(encoding=encoding, errors="replace") as file:
        return CsvDialect(encoding, separator_of(file.read(1 << 16)))


def separator_of(sample: str) -> str:
    """The separator that gives the most rows one width, which a title above the header does not upset."""
    if hint := _EXCEL_HINT.match(sample):
        return hint[1]

    def agreement(separator: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in islice(csv.reader(StringIO(sample), delimiter=separator), 100))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","


def rows(path: Path, dialect: CsvDialect) -> Iterator[list[str]]:
    with path.open(encoding=dialect.encoding, errors="replace") as file:
        if not _EXCEL_HINT.match(file.readline(16)):
            file.seek(0)
        reader = csv.reader(file, delimiter=dialect.separator, skipinitialspace=True)
        try:
            yield from reader
        except csv.Error as error:
            raise ToolError(f"{path.name} is not CSV at line {reader.line_num}: {error}. Read it as text.") from error


def lines(rows: Iterable[list[str]]) -> Iterator[str]:
    """CSV without the empty rows at either end, and with one blank line for any run of them between."""
    writer = csv.writer(_Echo(), lineterminator="\n")
    started = gap = False
    for row in rows:
        if any(row):
            yield "\n" * gap + writer.writerow(row)
            started, gap = True, False
        else:
            gap = started


class _Echo:
    """A file that makes `writerow` return its line."""

    def write(self, line: str) -> str:
        return line
