"""Checks of a JSON or SQLite file in the state that a trial left."""

import json
import math
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from tasks.check import StateCheck

_NOTHING = object()
"""What a path that leads nowhere finds."""
_SQLITE_START = b"SQLite format 3\0"


class _Unreadable(Exception):
    """The file is missing, damaged or lacks a table. The agent may have caused that, so the check fails."""


def state_fault(check: StateCheck, state: Path, seed: Path | None) -> str | None:
    """What is wrong with the file, if anything. A fault of the check itself raises."""
    before = _original(check, seed) if check.unchanged and seed else None
    try:
        found = _selected(check, state / check.file)
    except _Unreadable as fault:
        return str(fault)
    if check.count and _count(found) not in check.count:
        return "does not have the required number of entries"
    if check.has_equals and not any(_same(form, check.equals) for form in _forms(found, check)):
        return "does not hold the required value"
    if check.unchanged and found != before:
        return "was changed where it had to stay as it was"
    return None


def _original(check: StateCheck, seed: Path) -> Any:
    try:
        found = _selected(check, seed / check.file)
    except _Unreadable as fault:
        raise ValueError(f"the task's own {check.file} {fault}") from None
    if found is _NOTHING:
        raise ValueError(f"the task's own {check.file} has nothing at {'.'.join(check.at)}")
    return found


def _selected(check: StateCheck, file: Path) -> Any:
    if not file.is_file():
        raise _Unreadable("is missing")
    if check.sql:
        return _rows(file, check.sql)
    found = _at(_json(file), check.at)
    if check.where:
        records = found.values() if isinstance(found, dict) else found if isinstance(found, list) else ()
        found = [record for record in records if _fits(record, check.where)]
    for keys in check.ignore:
        for start in found if check.where else [found]:
            if isinstance(parent := _at(start, keys[:-1]), dict):
                parent.pop(keys[-1], None)
            elif isinstance(parent, list) and _at(parent, keys[-1:]) is not _NOTHING:
                parent[int(keys[-1])] = None
    return found


def _json(file: Path) -> Any:
    content = file.read_bytes()
    if content.startswith(_SQLITE_START):
        raise ValueError(f"{file.name} is a SQLite file, so the check needs sql")
    try:
        if file.suffix.lower() in (".jsonl", ".ndjson"):
            return [json.loads(line) for line in content.splitlines() if line.strip()]
        return json.loads(content)
    except (ValueError, RecursionError):
        raise _Unreadable("is not valid JSON") from None


def _rows(file: Path, query: str) -> list[list[Any]]:
    # In a copy, since SQLite writes to a database that has a journal as soon as it reads it.
    with tempfile.TemporaryDirectory() as scratch:
        for ending in ("", "-wal", "-journal"):
            if (part := Path(f"{file}{ending}")).is_file():
                shutil.copyfile(part, Path(scratch, f"copy{ending}"))
        with closing(sqlite3.connect(Path(scratch, "copy"))) as database:
            try:
                database.execute("pragma query_only = on")
                return [list(row) for row in database.execute(query)]
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                    raise _Unreadable("is not a sound SQLite file") from None
                if str(error).startswith(("no such table", "no such column")):
                    raise _Unreadable("lacks a table or column that is required") from None
                raise


def _at(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if isinstance(value, list) and key.removeprefix("-").isdecimal() and -len(value) <= int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key, _NOTHING) if isinstance(value, dict) else _NOTHING
    return value


def _fits(record: Any, where: dict[str, Any]) -> bool:
    """A field that is a list fits a value that it holds."""
    fields = ((_at(record, tuple(name.split("."))), wanted) for name, wanted in where.items())
    return all(
        _same(field, wanted) or (isinstance(field, list) and any(_same(item, wanted) for item in field))
        for field, wanted in fields
    )


def _count(found: Any) -> int:
    return len(found) if isinstance(found, list | dict) else int(found is not _NOTHING and found is not None)


def _forms(found: Any, check: StateCheck) -> list[Any]:
    """A query's only column, only row or only value may be written without the brackets round it."""
    forms = [found]
    if check.sql and all(len(row) == 1 for row in found):
        forms.append([value for (value,) in found])
    return [*forms, *(form[0] for form in forms if (check.sql or check.where) and len(form) == 1)]


def _same(found: Any, wanted: Any) -> bool:
    if isinstance(found, dict) and isinstance(wanted, dict):
        return found.keys() == wanted.keys() and all(_same(found[key], wanted[key]) for key in found)
    if isinstance(found, list) and isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(_same, found, wanted))
    if isinstance(found, int | float) and isinstance(wanted, int | float):
        # A balance that a server has added up may be off in its last digits.
        is_whole = isinstance(found, int) and isinstance(wanted, int)
        return found == wanted if is_whole else math.isclose(found, wanted, rel_tol=1e-12, abs_tol=1e-9)
    # A task file cannot tell the id 17 from the id "17", unless it is in quotes.
    return bool(found == wanted or (isinstance(wanted, int | float) and found == str(wanted)))
