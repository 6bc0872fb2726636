"""Rows of data as CSV or as a workbook."""

import csv
import re
from contextlib import suppress
from datetime import datetime
from io import BytesIO, StringIO
from math import isfinite
from typing import Any
from unicodedata import east_asian_width

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from mcp_tools.core.errors import ToolError
from mcp_tools.documents.write.input import text_of
from mcp_tools.documents.write.look import ACCENT

_EXAMPLE = '[["name", "age"], ["Ana", 31]]'
_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS, _MAX_DIGITS = 1_048_576, 16_384, 32_767, 15
_WIDEST_COLUMN = 60
# No leading zero and no plus sign: those are postcodes and telephone numbers.
_NUMBER = re.compile(r"(-?)([$€£¥]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(\.\d+)?(%?)", re.ASCII)
_DATE = re.compile(r"(19|2\d)\d\d-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", re.ASCII)


def write_csv(data: Any) -> bytes:
    output = StringIO()
    csv.writer(output).writerows([map(text_of, row) for row in _rows(data)])
    text = output.getvalue()
    # Without the mark Excel garbles whatever is not ASCII; with it, a careless parser garbles the first header.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def write_xlsx(data: Any, *, formulas: bool = False) -> tuple[bytes, bool]:
    """The file, and whether what looks like a formula was kept as text. `data` is rows, or rows by sheet name."""
    several = isinstance(data, dict) and data and all(map(_is_table, data.values()))
    workbook = Workbook()
    workbook.properties.creator = None
    workbook.remove(workbook.worksheets[0])
    kept_as_text = False
    for name, rows in (data if several else {"Sheet1": data}).items():
        title = re.sub(r"[\\/*?:\[\]]", "-", text_of(name))[:31].strip("' ")
        rows = _rows(rows)
        _fill(workbook.create_sheet(title or None), rows, formulas)
        kept_as_text |= not formulas and any(str(value).startswith("=") for row in rows for value in row)
    output = BytesIO()
    workbook.save(output)
    return output.getvalue(), kept_as_text


def _is_table(data: Any) -> bool:
    return isinstance(data, list) and bool(data) and all(isinstance(row, list | dict) for row in data)


def _rows(data: Any) -> list[list[Any]]:
    """From a list of lists, or a list of objects whose keys make the header."""
    if _is_table(data):
        if all(isinstance(row, dict) for row in data):
            header = list(dict.fromkeys(key for row in data for key in row))
            return [header, *([row.get(key) for key in header] for row in data)]
        if not any(isinstance(row, dict) for row in data):
            return [list(row) for row in data]
    raise ToolError(f"data_str must be a list of rows, all lists or all objects. Example: {_EXAMPLE}")


def _fill(sheet: Any, rows: list[list[Any]], formulas: bool) -> None:
    if len(rows) > _MAX_ROWS or max(map(len, rows)) > _MAX_COLUMNS:
        raise ToolError(f"A sheet holds at most {_MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns.")
    widths: dict[int, int] = {}
    for y, row in enumerate(rows, 1):
        for x, value in enumerate(row, 1):
            if not (text := text_of(value)):
                continue
            cell = sheet.cell(y, x)
            if len(text) > _MAX_CHARACTERS:
                raise ToolError(f"Cell {cell.coordinate} is longer than the limit of {_MAX_CHARACTERS:,} characters.")
            cell.value, cell.number_format = _typed(value, text)
            if isinstance(cell.value, str) and not (formulas and cell.data_type == "f"):
                cell.data_type = "s"
                cell.quotePrefix = text.startswith("=")  # So that it stays text when someone edits it.
            width = 12 if cell.data_type == "f" else sum(1 + (east_asian_width(c) in "WF") for c in text)
            if width > _WIDEST_COLUMN or "\n" in text:
                cell.alignment = Alignment(wrap_text=True, vertical="top")
            widths[x] = max(widths.get(x, 6), min(width, _WIDEST_COLUMN))
    for x, width in widths.items():
        sheet.column_dimensions[get_column_letter(x)].width = width + 3
    if len(rows) > 1 and isinstance(sheet["A1"].value, str | None):
        sheet.freeze_panes = "A2"
        for cell in sheet[1]:
            cell.font, cell.fill = Font("Calibri", 11, bold=True, color="FFFFFF"), PatternFill("solid", fgColor=ACCENT)


def _typed(value: Any, text: str) -> tuple[Any, str]:
    """The value that a text spells, with a number format that shows it as it was written."""
    if isinstance(value, bool) or (isinstance(value, float) and isfinite(value)):
        return value, "General"
    if (number := _NUMBER.fullmatch(text)) and sum(map(str.isdigit, text)) <= _MAX_DIGITS:
        sign, currency, whole, fraction, percent = number.groups("")
        pattern = ("#,##0" if "," in whole else "0") + re.sub(r"\d", "0", fraction) + percent
        amount = float(f"{sign}{whole.replace(',', '')}{fraction}{'e-2' if percent else ''}")
        return amount, f'"{currency}"{pattern}' if currency else pattern
    if date := _DATE.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text), "yyyy-mm-dd" + " hh:mm" * bool(date[2]) + ":ss" * bool(date[3])
    return text, "General"
