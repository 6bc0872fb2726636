"""From a table's rows to the entries that a task file would list."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from tasks.data_files import typed_scalar
from tasks.tables.cells import Row, SavedTable, cell_text, unpacked
from tasks.tables.choices import READINGS, Offered, offered, reading_of, separator
from tasks.tables.columns import Columns
from tasks.tables.reformatted import Spellings, refuse_mangled

_NESTED = ("checkpoints", "chain", "servers")
_FREE_TEXT = ("id", "prompt", "answer", "choices", "scenario")
_NOT_AVAILABLE = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "None")
"""What R, SQL and Python write for an empty cell. As an answer or a name, each has a meaning."""


class Entries:
    def __init__(self, table: SavedTable, columns: Columns, options: Mapping[str, str], folder: Path) -> None:
        self._table, self._columns, self._folder = table, columns, folder
        self._tidies = table.is_sheet and options.get("verbatim") != "true"
        self._answer_is = options.get("answer_is")
        [answer] = columns.of.get("answer", [""])
        self._spellings = Spellings(table, answer, options) if self._tidies else None
        self._choice_reading: str | None = None
        # The answer is read last, since it rests on the choices and would be blamed for a fault in them.
        self._in_order = sorted(columns.of.items(), key=lambda item: item[0] == "answer")

    def settle_answers(self) -> None:
        """What only the whole column shows. Raises ValueError if it has no answers, or names choices in two ways."""
        answers = [cell for row in self._table.rows for cell in self._cells(row, "answer")]
        if answers.count("?") > max(len(answers) / 2, 1):
            raise ValueError("its answers are ?, so they are withheld. Of GAIA, use the validation split")
        keyed = []
        for row in self._table.rows if "choices" in self._columns.of else ():
            with suppress(ValueError):  # `entry` reports it, with the row.
                if (choices := self._offered(row)).texts and (cells := self._cells(row, "answer")):
                    keyed.append((self._text(_only_item(cells[0])), choices))
        self._choice_reading = self._answer_is if self._answer_is in READINGS else reading_of(keyed)

    def entry(self, row: Row, position: int) -> dict[str, Any]:
        """Raises ValueError, which names the column."""
        entry: dict[str, Any] = {"id": str(position)}
        for key, names in self._in_order:
            if cells := self._cells(row, key):
                try:
                    entry[key] = self._value(key, cells, row)
                except ValueError as error:
                    raise ValueError(f"{'+'.join(names)}: {error}") from None
        if (kind := entry.pop("answer_kind", None)) and isinstance(entry.get("answer"), str):
            entry["answer"] = {"value": entry["answer"], "kind": kind.lower()}
        metadata = self._metadata(row)
        if "answer" in entry and "references" in entry:  # They are then the answer's sources.
            metadata["references"] = entry.pop("references")
        if "prompt" not in entry or not entry.keys() & {"answer", "checkpoints", "references"}:
            empty = self._columns.of.get("answer", ["answer"]) if "prompt" in entry else self._columns.of["prompt"]
            formulas = " A formula has a value once a spreadsheet has saved it." * (
                self._table.is_sheet and not self._table.delimiter
            )
            raise ValueError(f"{'+'.join(empty)} is empty. Fill it in, or remove the row.{formulas}")
        return entry | {"metadata": metadata} if metadata else entry

    def _cells(self, row: Row, key: str) -> list[Any]:
        cells = [row.cells[name] for name in self._columns.of.get(key, ()) if name in row.cells]
        if key in _FREE_TEXT:
            return cells
        return [cell for cell in cells if not (isinstance(cell, str) and cell.strip() in _NOT_AVAILABLE)]

    def _value(self, key: str, cells: list[Any], row: Row) -> Any:
        match key:
            case "id":
                return self._text(cells[0]).removesuffix(".0" if self._has_float_ids else "")
            case "prompt":
                return "\n\n".join(self._text(_user_message(cell)) for cell in cells)
            case "answer":
                return self._answer(cells[0], row)
            case "choices":
                return self._offered(row).texts
            case "files":
                return [name for cell in cells for name in self._file_names(cell)]
            case "tools":
                return [] if cells[0] == "none" else _items(cells[0], r"[,;|\s]")
            case "references":
                return unpacked(cells[0])
        return unpacked(cells[0]) if key in _NESTED else self._text(cells[0])

    def _text(self, cell: Any) -> str:
        text = cell_text(cell)
        return unicodedata.normalize("NFC", text).replace("\xa0", " ") if self._tidies and not text.isascii() else text

    @cached_property
    def _has_float_ids(self) -> bool:
        ids = (cell for row in self._table.rows for cell in self._cells(row, "id"))
        return self._table.is_sheet and all(re.fullmatch(r"\d+\.0", cell) for cell in ids)

    @cached_property
    def _separator(self) -> str | None:
        return separator([cell for row in self._table.rows for cell in self._cells(row, "choices")])

    def _offered(self, row: Row) -> Offered:
        names = self._columns.of.get("choices", ())
        found = offered([row.cells.get(name) for name in names], self._separator if len(names) == 1 else None)
        for text in found.texts if self._tidies and self._table.delimiter else ():
            refuse_mangled(text)
        return found._replace(texts=[self._text(text) for text in found.texts])

    def _answer(self, cell: Any, row: Row) -> Any:
        if isinstance(written_out := unpacked(cell), dict) and written_out.keys() & {"whitelist", "kind"}:
            return written_out
        if self._answer_is in ("any", "all"):
            items = _items(written_out["text"] if _is_squad(written_out) else cell, r"[;|\n]")
            return {"whitelist": [items] if self._answer_is == "any" else items}
        # A CSV file has only text, and `[1, 2]` may be the very answer. A list of texts was saved from a data frame.
        is_saved_list = isinstance(written_out, list) and written_out and all(isinstance(x, str) for x in written_out)
        key = self._text(_only_item(written_out if is_saved_list and self._tidies else cell))
        if "choices" in self._columns.of and self._cells(row, "choices") and (choices := self._offered(row)).texts:
            letters = READINGS[self._choice_reading](key, choices) if self._choice_reading else []
            if self._answer_is and not letters:
                raise ValueError(f"{key!r} is not the {self._answer_is} of a choice")
            return f"({letters[0]})" if len(letters) == 1 else key
        # GSM8K and its like give the working, and then the answer on a line that starts with ####.
        key = key.rpartition("\n#### ")[2]
        kinds = self._cells(row, "answer_kind")
        is_amount_or_date = not kinds or cell_text(kinds[0]).lower() in ("number", "date")
        if not (self._spellings and is_amount_or_date):
            return key
        return self._spellings.standard(key, row.cells.get(self._columns.of["prompt"][-1], ""))

    def _file_names(self, cell: Any) -> list[str]:
        """A name may hold a comma or a semicolon."""
        with suppress(OSError):
            if isinstance(cell, str) and (self._folder / cell.strip()).exists():
                return [cell.strip()]
        if _holds_bytes(cell):
            raise ValueError(_EMBEDDED)
        return _items(cell, r"[;|\n]" if isinstance(cell, str) and re.search(r"[;|\n]", cell) else ",")

    def _metadata(self, row: Row) -> dict[str, Any]:
        metadata: dict[str, Any] = {}
        for name in self._columns.metadata:
            if (value := row.cells.get(name)) is None:
                continue
            if self._table.is_sheet:
                text = str(value).strip()
                value = unpacked(text) if name == "metadata" else typed_scalar(text)
            elif _holds_bytes(value):
                if name not in self._columns.named_as_metadata:
                    raise ValueError(f"{name}: {_EMBEDDED}, or add ,metadata={name} to do without them")
                continue
            metadata |= value if name == "metadata" and isinstance(value, dict) else {name: value}
        return metadata


_EMBEDDED = "it holds a file's bytes, which cannot reach an agent. Save them as files and name those in a column files"


def _holds_bytes(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_holds_bytes, value.values() if isinstance(value, dict) else value))
    return isinstance(value, bytes)


def _is_squad(cell: Any) -> bool:
    return isinstance(cell, dict) and isinstance(cell.get("text"), list)


def _items(cell: Any, marks: str) -> list[str]:
    listed = unpacked(cell)
    if not isinstance(listed, list):
        listed = re.split(marks, cell_text(listed))
    return [text for item in listed if item is not None and (text := cell_text(item))]


def _only_item(cell: Any) -> Any:
    listed = cell["text"] if _is_squad(cell) else cell
    if not isinstance(listed, list):
        return cell
    if len(set(map(str, listed))) != 1:
        raise ValueError(
            "a list is ambiguous. Add ,answer_is=any if one item will do, or ,answer_is=all"
            if listed
            else "it is empty"
        )
    return listed[0]


def _user_message(cell: Any) -> Any:
    """The text of a prompt that is kept as a chat of one message."""
    match cell:
        case [{"role": "user", "content": str(text)}]:
            return text
    return cell
