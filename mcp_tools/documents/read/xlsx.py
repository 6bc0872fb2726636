"""Every sheet of a workbook as CSV."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook

from mcp_tools.core.errors import ToolError
from mcp_tools.documents.read.csv import lines
from mcp_tools.documents.read.layout import boundary


def read(path: Path, only: str | None = None) -> Iterator[str]:
    with _opened(path, values=True) as values, _opened(path, values=False) as formulas:
        names = [sheet.title for sheet in values.worksheets]
        chosen = [name for name in names if only is None or name.strip().lower() == only.strip().lower()]
        if only is not None and not chosen:
            raise ToolError(f"{path.name} has no sheet named {only!r}. Its sheets: {', '.join(names)}.")
        if len(chosen) > 1:
            yield f"Sheets: {', '.join(names)}\n"
        for name in chosen:
            yield boundary(f"Sheet: {name}" + ("" if values[name].sheet_state == "visible" else " (hidden)"))
            yield from lines(_rows(values[name], formulas[name]))


@contextmanager
def _opened(path: Path, *, values: bool) -> Iterator[Workbook]:
    # Its warnings are of what would be lost if the workbook were saved again.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    # Given a path, openpyxl would judge the file by its extension.
    with path.open("rb") as file:
        yield load_workbook(file, read_only=True, data_only=values, keep_links=False)


def _rows(values: Any, formulas: Any) -> Iterator[list[str]]:
    # Many programs record a wrong size for a sheet, and openpyxl would stop at it.
    values.reset_dimensions()
    formulas.reset_dimensions()
    width = 0
    for cells, sources in zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
        row = [_shown(cell, source) for cell, source in zip(cells, sources, strict=True)]
        while row and not row[-1]:
            row.pop()
        width = max(width, len(row))
        yield row and row + [""] * (width - len(row))


def _shown(cell: Any, source: Any) -> str:
    """A cell's value, or its formula if no spreadsheet program has computed it yet."""
    value = cell.value
    if value is None:
        computed_as_empty = cell.data_type == "str"
        return "" if source is None or computed_as_empty else str(getattr(source, "text", source))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, int | float):
        pattern = re.sub(r'"[^"]*"|\\.', "", cell.number_format)
        if "%" in pattern:
            return f"{value * 100:.15g}%"
        if isinstance(value, int):
            return str(value).zfill(len(pattern) if set(pattern) == {"0"} else 0)
        return f"{value:.15g}"
    return str(value)
