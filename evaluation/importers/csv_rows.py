"""The rows of a CSV file, as spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

from tasks.data_files import read_text
from tasks.delimited import BAD_QUOTES, find_header, records
from tasks.errors import InputError

Row = dict[str, str]


def read_rows(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    other_names: Mapping[str, str] = {},
    implied: Mapping[str, str] = {},
) -> Iterator[tuple[int, Row]]:
    """Each row's number, and its cells in the named columns that the file has.

    `other_names` has a second name for some columns. `implied` has the value of those that may be left out, by a file
    with no unknown column: that might be the same one under another name.
    """

    def names_in(cells: Sequence[str]) -> list[str]:
        names = [re.sub("[ -]", "_", clean(cell).lower()) for cell in cells]
        stands_for = {other: name for name, other in other_names.items() if name not in names}
        return [stands_for.get(name, name) for name in names]

    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook: save the sheet as CSV.")
    text = read_text(path)
    number, cells, delimiter = find_header(text, lambda cells: len(set(required) & set(names_in(cells))))
    header = names_in(cells)
    is_plain = set(header) <= {*required, *optional, ""}
    filled = {name: value for name, value in implied.items() if is_plain and name not in header}
    if missing := [name for name in required if name not in header and name not in filled]:
        raise InputError(f"{path} has no column named {missing[0]}: its header needs {', '.join(required)}.")
    columns = {name: header.index(name) for name in (*required, *optional) if name in header}
    if twice := [name for name in columns if header.count(name) > 1]:
        raise InputError(f"{path}, row {number}: two columns are named {twice[0]}. Rename one.")
    width = max(index for index, name in enumerate(header, 1) if name)
    headings = [(name, (name, other_names.get(name))) for name in required if name in columns]
    try:
        for cells in islice(records(text, delimiter), number, None):
            number += 1
            if len(cells) < width:
                cells += [""] * (width - len(cells))
            elif len(cells) > width and any(map(clean, cells[width:])):
                raise InputError(f"{path}, row {number}: more cells than columns. Quote any that holds {delimiter!r}.")
            row = {name: clean(cells[index]) for name, index in columns.items()}
            # A row is passed over if it is empty, or if it is the header again.
            for name, spellings in headings:
                if row[name].lower() not in spellings:
                    if row[name] or any(map(clean, cells)):
                        yield number, filled | row if filled else row
                    break
    except csv.Error:
        raise InputError(f"{path}, row {number + 1}: {BAD_QUOTES}") from None


@lru_cache(maxsize=2**16)
def clean(cell: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\ufeff", "").replace("\u200b", "").split())
    # The apostrophe with which an export keeps a spreadsheet from taking text for a formula.
    return text[1:] if text.startswith(("'=", "'+", "'@", "'-")) else text
