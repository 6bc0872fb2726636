"""Tasks from a table, with a task in each row."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from mcp_tools.core.garbage import without_collecting
from tasks.errors import InputError, note, suggest
from tasks.source import FILE_OPTIONS, TaskSource
from tasks.suite import Suite
from tasks.tables.cells import Row, SavedTable
from tasks.tables.choices import READINGS
from tasks.tables.columns import COLUMN_OPTIONS, Columns
from tasks.tables.entries import Entries
from tasks.tables.readers import delimited_table, parquet_table, records_table
from tasks.tables.workbook import workbook_table
from tasks.task_file import task_from

__all__ = ["BINARY", "DELIMITED", "is_table", "read_binary", "read_delimited", "read_records"]

DELIMITED = (".csv", ".tsv", ".tab")
BINARY = (".xlsx", ".xlsm", ".parquet", ".xls", ".ods", ".numbers")

_SETTINGS = {
    "answer_is": (*READINGS, "any", "all"),
    "dates": ("dmy", "mdy"),
    "decimal": ("point", "comma"),
    "verbatim": ("true", "false"),
    **dict.fromkeys(("sheet", *FILE_OPTIONS), ()),
}


def is_table(data: Any, options: Mapping[str, str]) -> bool:
    """Whether JSON holds rows. With an `id` and a `prompt` it is a task file, in which an unknown key is a slip."""
    if not (isinstance(data, list) and data and all(isinstance(row, dict) for row in data)):
        return False
    is_task = (row.keys() >= {"id", "prompt"} or row.keys() >= {"id", "user", "conversation"} for row in data)
    return bool(options.keys() - FILE_OPTIONS) or not any(is_task)


@without_collecting()
def read_delimited(source: TaskSource, text: str) -> Suite:
    table = delimited_table(source.path, text, partial(Columns.fit, options=source.options))
    return _suite(table, source, str(source.path))


@without_collecting()
def read_binary(source: TaskSource) -> Suite:
    path, options = source
    match path.suffix.lower():
        case ".parquet":
            table = parquet_table(path)
        case ".xlsx" | ".xlsm":
            table = workbook_table(path, options.get("sheet"), partial(Columns.fit, options=options))
        case other:
            raise InputError(f"{path}: {other} files are not read. Save the sheet as XLSX or CSV.")
    return _suite(table, source, str(path))


@without_collecting()
def read_records(rows: Any, source: TaskSource, origin: str) -> Suite:
    """From a DataFrame or a list of mappings, which messages call `origin`."""
    return _suite(records_table(rows, origin), source, origin)


def _suite(table: SavedTable, source: TaskSource, origin: str) -> Suite:
    _check_options(source.options, origin)
    columns, anchor = Columns(table.names, source.options, origin), source.anchor
    if not (rows := _task_rows(table, columns, origin)):
        raise InputError(f"{origin} has no tasks below its header.")
    entries, suite = Entries(replace(table, rows=rows), columns, source.options, anchor.parent), Suite(file=anchor)
    try:
        entries.settle_answers()
    except ValueError as error:
        raise InputError(f"{origin}: {error}.") from None
    for position, row in enumerate(rows, 1):
        with suite.reading(f"{origin}: row {row.number}", None):
            entry = entries.entry(row, position)
            suite.add(task_from(entry, anchor), entry)
    return suite


def _check_options(options: Mapping[str, str], origin: str) -> None:
    for key, value in options.items():
        if key not in COLUMN_OPTIONS and key not in _SETTINGS:
            raise InputError(
                f"{origin}: there is no option {key}. {suggest(key, sorted({*COLUMN_OPTIONS, *_SETTINGS}))}"
            )
        if (allowed := _SETTINGS.get(key)) and value not in allowed:
            raise InputError(f"{origin}: {key} is {' or '.join(allowed)}, not {value!r}.")


def _task_rows(table: SavedTable, columns: Columns, origin: str) -> list[Row]:
    """Without empty rows, and without those of a sheet that hold a remark or a total."""
    rows = [row for row in table.rows if row.cells]
    if not table.is_sheet or not rows:
        return rows
    needed = [name for key in ("prompt", "answer", "checkpoints", "references") for name in columns.of.get(key, ())]
    first_cell = next(iter(rows[-1].cells.values())).strip(" :").casefold()
    is_total = first_cell in ("total", "totals", "sum", "grand total") and all(
        rows[-1].cells.get(name, first_cell).strip(" :").casefold() == first_cell for name in columns.of["prompt"]
    )
    others = {row.number for row in rows if row.cells.keys().isdisjoint(needed) or (is_total and row is rows[-1])}
    if others:
        more = f", and {len(others) - 1:,} more like it" if len(others) > 1 else ""
        note(f"{origin}: row {min(others)} holds no question, so it is left out{more}.")
    return [row for row in rows if row.number not in others]
