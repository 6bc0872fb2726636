"""A table from an XLSX file. A cell is read as the sheet shows it, unless that hides part of its value."""

import math
import re
import warnings
import zipfile
from contextlib import closing
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from tasks.delimited import TITLE_ROWS
from tasks.errors import InputError, suggest
from tasks.tables.cells import SavedTable, Unclear, number_text, plain_value
from tasks.tables.readers import HeaderFit, sheet_table
from tasks.text_files import check_size

_AS_TEXT = "Format the cell as Text, and type it again"


def workbook_table(path: Path, name: str | None, fit: HeaderFit) -> SavedTable:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(part.file_size for part in archive.infolist()))
        # openpyxl warns of each feature that it would lose in saving.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            sheet = _sheet(path, {each.title: each for each in book.worksheets}, name, fit)
            lines = _lines(sheet, None)
            _spread_merged_cells(sheet, lines)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{path} cannot be read as XLSX ({error}): save it again, without a password.") from None
    top = lines[:TITLE_ROWS] or [[]]
    at = max(range(len(top)), key=lambda at: (fit(top[at]), sum(map(bool, top[at])) > 1))
    return sheet_table(path, top[at], islice(enumerate(lines, 1), at + 1, None))


def _sheet(path: Path, sheets: dict[str, Any], name: str | None, fit: HeaderFit) -> Any:
    if name is not None:
        if name not in sheets:
            raise InputError(f"{path} has no sheet named {name}. {suggest(name, sheets)}")
        return sheets[name]
    visible = {title: sheet for title, sheet in sheets.items() if sheet.sheet_state == "visible"}
    fits = {title: max(map(fit, _lines(sheet, TITLE_ROWS)), default=0) for title, sheet in visible.items()}
    best = [title for title in fits if fits[title] == max(fits.values())]
    if len(best) > 1 and fits[best[0]]:
        raise InputError(f"{path} has tasks in the sheets {', '.join(best)}: choose one, as in ,sheet={best[0]}")
    return sheets[best[0]]


def _lines(sheet: Any, most: int | None) -> list[list[str]]:
    sheet.reset_dimensions()  # Some programs write a wrong size.
    return [[_shown(cell) for cell in row] for row in islice(sheet.iter_rows(), most)]


def _spread_merged_cells(sheet: Any, lines: list[list[str]]) -> None:
    """A cell that is merged down a column belongs to each of its rows. openpyxl's fast mode does not list them."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:
        ranges = re.findall(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"', source.read())
    for letters, top, bottom in ranges:
        at, merged = column_index_from_string(letters.decode()) - 1, lines[int(top) - 1 : int(bottom)]
        for line in merged:
            line.extend([""] * (at + 1 - len(line)))
            line[at] = merged[0][at]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unclear(value, f"the cell holds the error {value}. {_AS_TEXT}")
    if isinstance(value, str):
        return _unescaped(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date | time | timedelta):
        return _moment(value, _bare(cell.number_format).lower())
    return _number(value, _bare(cell.number_format))


def _unescaped(text: str) -> str:
    """Excel writes a carriage return as `_x000D_`."""
    return re.sub(r"(_x000D_|\r)\n?", "\n", text) if "_x000D_" in text or "\r" in text else text


@cache
def _bare(number_format: str) -> str:
    """The format of a positive value, without its colours, currencies and fixed text."""
    return re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].', "", number_format).partition(";")[0]


def _moment(value: date | time | timedelta, shape: str) -> str:
    if isinstance(value, timedelta):
        return Unclear(str(value), f"the spreadsheet has made the duration {value} of it. {_AS_TEXT}")
    text: str = plain_value(value)
    if isinstance(value, time | datetime) and "s" not in shape and ":" in text:
        text = text.removesuffix(":00")
    # Typed into a spreadsheet, 3/4, 1-2 and MARCH1 all become a date whose year or day is made up and not shown.
    if isinstance(value, date) and not ("y" in shape and "d" in shape):
        return Unclear(text, f"the spreadsheet has made the date {text} of it, and shows only a part. {_AS_TEXT}")
    return text


def _number(value: float, shape: str) -> str:
    if abs(value) >= 1e15:
        return Unclear(str(value), f"a spreadsheet keeps only 15 digits of a number such as {value}. {_AS_TEXT}")
    if "/" in shape and math.isclose(fraction := Fraction(value).limit_denominator(999), value):
        return str(fraction)
    sign = "%" if "%" in shape else ""
    value *= 100 if sign else 1
    whole = number_text(value) + sign
    if "E" in shape.upper() or not (digits := re.search(r"(0+)(?:\.(0*)(#*))?", shape)):
        return whole
    least, most = len(digits[2] or ""), len(digits[2] or "") + len(digits[3] or "")
    if not math.isclose(rounded := round(value, most), value, rel_tol=1e-12, abs_tol=1e-12):
        shown = f"{rounded:.{least}f}{sign}"
        return Unclear(whole, f"the cell shows {shown} and holds {whole}. Type the one that is meant")
    if most > least:
        return whole
    return f"{value:.{least}f}{sign}" if least else f"{value:.0f}".zfill(len(digits[1])) + sign
