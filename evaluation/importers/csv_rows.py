"""The rows of a CSV file, as spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice
from pathlib import Path

from tasks.data_files import MAX_BYTES, read_text
from tasks.errors import InputError

TITLE_ROWS = 30

Row = dict[str, str]


def read_rows(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> Iterator[tuple[int, Row]]:
    """Each row's number, and its cells in the named columns that the file has."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook: save the sheet as CSV.")
    text = read_text(path)
    csv.field_size_limit(MAX_BYTES)
    delimiter, number, header = _header(path, text, required)
    columns = {name: header.index(name) for name in (*required, *optional) if name in header}
    if twice := [name for name in columns if header.count(name) > 1]:
        raise InputError(f"{path}, row {number}: two columns are named {twice[0]}. Rename one.")
    width = max(index for index, name in enumerate(header, 1) if name)
    try:
        for cells in islice(_reader(text, delimiter), number, None):
            number += 1
            row = {name: clean(cells[index]) if index < len(cells) else "" for name, index in columns.items()}
            if any(map(clean, cells[width:])):
                raise InputError(f"{path}, row {number}: more cells than columns. Quote any that holds {delimiter!r}.")
            is_header = all(row[name].lower() == name for name in required)
            if any(map(clean, cells)) and not is_header:
                yield number, row
    except csv.Error:
        raise InputError(f"{path}, row {number + 1}: a quotation mark is never closed. Close or double it.") from None


def _reader(text: str, delimiter: str) -> Iterator[list[str]]:
    # Python's reader takes an open quotation mark to run to the end of the file; this row shows whether one did.
    end = "\uffff"
    for cells in csv.reader(StringIO(f"{text}\n{end}"), delimiter=delimiter, skipinitialspace=delimiter != "\t"):
        if cells == [end]:
            return
        if cells and cells[-1].endswith(end):
            raise csv.Error
        yield cells


def _header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, row number and names of the row that has the most of the required names."""
    candidates = [(",", 1, [""])]
    for delimiter in ",;\t|":
        with suppress(csv.Error):
            for number, cells in enumerate(islice(_reader(text, delimiter), TITLE_ROWS), 1):
                candidates.append((delimiter, number, [re.sub("[ -]", "_", clean(cell).lower()) for cell in cells]))
    best = max(candidates, key=lambda candidate: len(set(required) & set(candidate[2])))
    if missing := [name for name in required if name not in best[2]]:
        raise InputError(f"{path} has no column named {missing[0]}: its header needs {', '.join(required)}.")
    return best


def clean(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
    # The apostrophe with which an export keeps a spreadsheet from taking text for a formula.
    return text[1:] if re.match(r"'[=+@-]", text) else text
