"""Tables with merged cells, or with tables in their cells, as plain rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from mcp_tools.documents.read.layout import table

_INNER_TABLE = re.compile(r"^\|.*\|\n\| --- .*\n(?:\|.*\|\n)*", re.MULTILINE)


class Merge(NamedTuple):
    """Cells merged into one. Rows and columns count from 0, and the last ones are included."""

    top: int
    left: int
    bottom: int
    right: int


def merged_table(rows: Iterable[list[str]], merges: Iterable[Merge]) -> str:
    """Markdown has no table within a table, so an inner one follows the outer."""
    cells = [[f"{cell}\n" for cell in row] for row in rows]
    inner = [f"\n{found}" for row in cells for cell in row for found in _INNER_TABLE.findall(cell)]
    outer = ([_INNER_TABLE.sub("[table below] ", cell).strip() for cell in row] for row in cells)
    return table(list(spread(outer, merges))) + "".join(inner)


def spread(rows: Iterable[list[str]], merges: Iterable[Merge]) -> Iterator[list[str]]:
    """Repeat a merged cell in each of its rows, and over the columns that it heads, so that a row stands alone."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.top].append(merge)
    reaching_down: list[tuple[Merge, str]] = []
    for number, (row, below) in enumerate(pairwise(chain(rows, [[]]))):
        is_title = sum(map(bool, row)) < 2
        reaching_down = [(merge, text) for merge, text in reaching_down if merge.bottom >= number]
        # A tall title has nothing beside it, and is given once.
        for merge, text in reaching_down if any(row) else ():
            _put(row, merge.left, text)
        for merge in starting[number]:
            if not (text := "".join(row[merge.left : merge.left + 1])):
                continue
            reaching_down.append((merge, text))
            headed = below[merge.left : merge.right + 1]
            if sum(map(bool, headed)) > 1 and not is_title:
                for column in range(merge.left, merge.left + len(headed)):
                    _put(row, column, text)
        yield row


def _put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = row[column] or text
