"""The rows of a CSV file, as spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from tasks.data_files import read_text
from tasks.delimited import BAD_QUOTES, find_header, records
from tasks.errors import InputError

Row = dict[str, str]


def read_rows(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[tuple[int, Row]]:
    """Each row's number, and its cells in the named columns that the file has."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook: save the sheet as CSV.")
    text = read_text(path)
    number, cells, delimiter = find_header(text, lambda cells: len(set(required) & set(_names(cells))))
    header = _names(cells)
    if missing := [name for name in required if name not in header]:
        raise InputError(f"{path} has no column named {missing[0]}: its header needs {', '.join(required)}.")
    columns = {name: header.index(name) for name in (*required, *optional) if name in header}
    if twice := [name for name in columns if header.count(name) > 1]:
        raise InputError(f"{path}, row {number}: two columns are named {twice[0]}. Rename one.")
    width = max(index for index, name in enumerate(header, 1) if name)
    try:
        for cells in islice(records(text, delimiter), number, None):
            number += 1
            row = {name: clean(cells[index]) if index < len(cells) else "" for name, index in columns.items()}
            if any(map(clean, cells[width:])):
                raise InputError(f"{path}, row {number}: more cells than columns. Quote any that holds {delimiter!r}.")
            is_header = all(row[name].lower() == name for name in required)
            if any(map(clean, cells)) and not is_header:
                yield number, row
    except csv.Error:
        raise InputError(f"{path}, row {number + 1}: {BAD_QUOTES}") from None


def _names(cells: Sequence[str]) -> list[str]:
    return [re.sub("[ -]", "_", clean(cell).lower()) for cell in cells]


def clean(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
    # The apostrophe with which an export keeps a spreadsheet from taking text for a formula.
    return text[1:] if re.match(r"'[=+@-]", text) else text
