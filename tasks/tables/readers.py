"""Tables from CSV, TSV and Parquet files, and from Python's own rows."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from tasks.delimited import BAD_QUOTES, find_header, records
from tasks.errors import InputError
from tasks.tables.cells import Row, SavedTable, is_given, plain_value
from tasks.text_files import check_size

HeaderFit = Callable[[Sequence[str]], int]


def delimited_table(path: Path, text: str, fit: HeaderFit) -> SavedTable:
    text = text.rstrip("\n").removesuffix("\n```")  # As copied from a chat. The fence above is taken for a title.
    header = find_header(text, fit)
    lines: list[list[str]] = []
    try:
        lines.extend(records(text, header.delimiter))
    except csv.Error:
        # Many programs write TSV with no quoting at all. Then every line is a whole row.
        plain = list(records(text, "\t", quoted=False)) if header.delimiter == "\t" else []
        if {len(cells) for cells in plain[header.number - 1 :] if cells} != {len(header.names)}:
            raise InputError(f"{path}: row {len(lines) + 1}: {BAD_QUOTES}") from None
        lines = plain
    width = max((at for at, name in enumerate(header.names, 1) if name.strip()), default=0)
    body = list(islice(enumerate(lines, 1), header.number, None))
    for number, cells in body if fit(header.names) else ():
        if any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"{path}: row {number}: more cells than columns. Put quotes round any that holds {header.delimiter!r}."
            )
    return sheet_table(path, header.names, body, header.delimiter)


def sheet_table(
    path: Path, header: Sequence[str], body: Iterable[tuple[int, Sequence[str]]], delimiter: str | None = None
) -> SavedTable:
    """A column without a name is left out: pandas saves its index as one. So is a header that is repeated."""
    names = [name.strip() for name in header]
    _refuse_twins(filter(None, names), str(path))
    rows = [
        Row(number, {name: cell for name, cell in zip(names, cells, strict=False) if name and is_given(cell)})
        for number, cells in body
        if cells != header
    ]
    return SavedTable(list(filter(None, names)), rows, is_sheet=True, delimiter=delimiter)


def parquet_table(path: Path) -> SavedTable:
    from arro3.core import DataType
    from arro3.io import read_parquet

    check_size(path, path.stat().st_size)
    batches, size = [], 0
    try:
        for batch in read_parquet(str(path)):
            check_size(path, size := size + batch.nbytes)
            columns = [batch[name] for name in batch.column_names]
            # A float32 that is widened gains digits that no one wrote.
            columns = [
                each.cast(DataType.string()).cast(DataType.float64()) if DataType.is_float32(each.type) else each
                for each in columns
            ]
            batches.append((batch.column_names, [column.to_pylist() for column in columns]))
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # The reader is in Rust, and a panic is no Exception.
        raise InputError(f"{path} cannot be read as Parquet ({str(error)[:200]}).") from None
    rows = (dict(zip(names, cells, strict=True)) for names, data in batches for cells in zip(*data, strict=True))
    return records_table(map(_without_nulls, rows), str(path))


def _without_nulls(value: Any) -> Any:
    """In Parquet every mapping of a column has all the keys that any of them has."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def records_table(given: Any, origin: str) -> SavedTable:
    """From a pandas or Polars DataFrame, or from anything that yields mappings."""
    if hasattr(given, "iloc") and hasattr(given, "columns"):
        frame = given.reset_index() if set(given.index.names) - {None, *given.columns} else given
        _refuse_twins(map(str, frame.columns), origin)
        columns = (frame[name].array for name in frame.columns)
        given = (dict(zip(frame.columns, cells, strict=True)) for cells in zip(*columns, strict=True))
    elif hasattr(given, "iter_rows"):
        given = given.iter_rows(named=True)
    names: dict[str, None] = {}
    rows = []
    for number, record in enumerate(given, 1):
        if not isinstance(record, Mapping):
            raise InputError(f"{origin}: row {number} should hold keys and values, and is {str(record)[:40]!r}.")
        cells = {str(name).strip(): plain_value(value) for name, value in record.items()}
        names |= dict.fromkeys(cells)
        rows.append(Row(number, {name: value for name, value in cells.items() if is_given(value)}))
    return SavedTable(list(names), rows)


def _refuse_twins(names: Iterable[str], origin: str) -> None:
    if twins := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{origin}: two columns are named {twins[0]}. Rename one.")
