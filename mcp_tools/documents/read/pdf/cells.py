"""What tables with rules and without share."""

import re
from collections.abc import Iterable

from mcp_tools.documents.read.pdf.geometry import PageText

Line = dict[int, list[PageText]]
"""One line of text across a table, by column."""


def is_number(cell: list[PageText]) -> bool:
    """An amount, a date or the like, with any sign or short unit."""
    return bool(re.fullmatch(r"\W{0,3}\d[\W\d]*[^\W\d]{0,3}\W?", " ".join(text.text for text in cell)))


def joined(row: list[Line], columns: Iterable[int]) -> list[str]:
    """The cells of a row that takes several lines."""
    return [" ".join(text.text for line in row for text in line.get(column, ())) for column in columns]
