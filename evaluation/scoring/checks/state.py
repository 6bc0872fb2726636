"""Checks of a JSON or SQLite file in the state that a trial left."""

import json
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from evaluation.scoring.checks.equality import same, same_in_any_order
from tasks.check import StateCheck
from tasks.errors import suggest

_NOTHING = object()
"""What a path that leads nowhere finds."""
_SQLITE_START = b"SQLite format 3\0"
_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/""", re.DOTALL)


class _Unreadable(Exception):
    """The file is missing, damaged or lacks a table. The agent may have caused that, so the check fails."""


class CheckRemark(NamedTuple):
    text: str
    is_problem: bool = False
    """Otherwise it may be what the author meant."""


def state_fault(check: StateCheck, state: Path, seed: Path | None) -> str | None:
    """What is wrong with the file, if anything. A fault of the check itself raises."""
    before = _original(check, seed) if check.unchanged and seed else None
    try:
        found = _selected(check, state / check.file)
    except _Unreadable as fault:
        return str(fault)
    if check.count and _count(found) not in check.count:
        return "does not have the required number of entries"
    if check.has_equals and not _holds_value(found, check):
        return "does not hold the required value"
    if check.unchanged and not _same_selection(found, before, check, exact_text=False):
        return "was changed where it had to stay as it was"
    return None


def empty_selections(check: StateCheck, seed: Path) -> Iterator[CheckRemark]:
    """What the check names and the untouched state lacks. It is a slip, unless the agent's work is to add it."""
    try:
        if not check.sql:
            yield from _empty_paths(check, _json(seed / check.file))
        elif not _selected(check, seed / check.file) and check.unchanged:
            yield CheckRemark("the query selects no rows.")
    except _Unreadable as fault:
        detail = f" ({fault.__context__})" if isinstance(fault.__context__, sqlite3.Error) else ""
        yield CheckRemark(f"it {fault}{detail}.")
    except (ValueError, sqlite3.Error) as error:
        # Scoring stops at the first part of a check that fails, and may not have come as far as this one.
        yield CheckRemark(f"{error}.", is_problem=True)


def _empty_paths(check: StateCheck, found: Any) -> Iterator[CheckRemark]:
    """With `unchanged`, a path to nothing is a problem: the check would hold whatever the agent did."""
    for depth, key in enumerate(check.at, 1):
        if (inner := _at(found, (key,))) is _NOTHING:
            hint = f" {suggest(key, found)}" if isinstance(found, dict) and found else ""
            yield CheckRemark(f"at: {'.'.join(check.at[:depth])} selects nothing.{hint}", check.unchanged)
            return
        found = inner
    if check.where and not isinstance(found, list | dict):
        yield CheckRemark("where: it is applied to a single value, which has no entries.", check.unchanged)
    records = _records(found) if check.where else [found]
    for name in check.where if records else ():
        if all(_at(record, tuple(name.split("."))) is _NOTHING for record in records):
            fields = dict.fromkeys(key for record in records if isinstance(record, dict) for key in record)
            yield CheckRemark(f"where: no entry has the field {name}. {suggest(name, fields)}", check.unchanged)
            return
    if check.unchanged and records and not any(_fits(record, check.where) for record in records):
        yield CheckRemark(f"where: no entry fits {json.dumps(check.where, ensure_ascii=False)}.")
    for keys in check.ignore if records else ():
        if not any(any(_places(record, keys)) for record in records):
            yield CheckRemark(f"ignore: {'.'.join(keys)} selects nothing.")


def _original(check: StateCheck, seed: Path) -> Any:
    try:
        found = _selected(check, seed / check.file)
    except _Unreadable as fault:
        raise ValueError(f"the task's own {check.file} {fault}") from None
    if found is _NOTHING:
        raise ValueError(f"the task's own {check.file} has nothing at {'.'.join(check.at)}")
    return found


def _selected(check: StateCheck, file: Path) -> Any:
    if check.sql:
        return _rows(_existing(file), check.sql)
    found = _at(_json(file), check.at)
    if check.where:
        found = [record for record in _records(found) if _fits(record, check.where)]
    for keys in check.ignore:
        for start in found if check.where else [found]:
            for parent, key in list(_places(start, keys)):
                if isinstance(parent, dict):
                    del parent[key]
                else:
                    parent[key] = None
    return found


def _existing(file: Path) -> Path:
    if not file.is_file():
        raise _Unreadable("is missing")
    return file


def _json(file: Path) -> Any:
    content = _existing(file).read_bytes()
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


def _places(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[Any, Any]]:
    """Each container and key that a path of `ignore` leads to. A name leads into every item of a list."""
    key, rest = keys[0], keys[1:]
    found: list[Any] = []
    if isinstance(value, dict):
        found = [key] if key in value else list(value) if key == "*" else []
    elif isinstance(value, list):
        if key == "*":
            found = list(range(len(value)))
        elif _at(value, (key,)) is not _NOTHING:
            found = [int(key)]
        elif not key.removeprefix("-").isdecimal():
            for item in value:
                yield from _places(item, keys)
    for each in found:
        yield from _places(value[each], rest) if rest else [(value, each)]


def _records(found: Any) -> list[Any]:
    return list(found.values()) if isinstance(found, dict) else found if isinstance(found, list) else []


def _fits(record: Any, where: dict[str, Any]) -> bool:
    """A field that is a list fits a value that it holds."""
    fields = ((_at(record, tuple(name.split("."))), wanted) for name, wanted in where.items())
    return all(
        same(field, wanted) or (isinstance(field, list) and any(same(item, wanted) for item in field))
        for field, wanted in fields
    )


def _count(found: Any) -> int:
    return len(found) if isinstance(found, list | dict) else int(found is not _NOTHING and found is not None)


def _holds_value(found: Any, check: StateCheck) -> bool:
    """A query's only column, only row or only value may be written without the brackets round it."""
    forms = [found]
    if check.sql and all(len(row) == 1 for row in found):
        forms.append([value for (value,) in found])
    only_rows = [form[0] for form in forms if (check.sql or check.where) and len(form) == 1]
    return any(_same_selection(form, check.equals, check) for form in forms) or any(
        same(row, check.equals) for row in only_rows
    )


def _same_selection(found: Any, wanted: Any, check: StateCheck, *, exact_text: bool = True) -> bool:
    equal = partial(same, exact_text=exact_text)
    has_order = _is_ordered(check.sql) if check.sql else not check.where
    return equal(found, wanted) if has_order else same_in_any_order(found, wanted, equal)


def _is_ordered(query: str) -> bool:
    """An `order by` in brackets belongs to a subquery or a window, and does not order the result."""
    text, brackets = _QUOTED_OR_COMMENT.sub(" ", query), 1
    while brackets:
        text, brackets = re.subn(r"\([^()]*\)", " ", text)
    return re.search(r"\border\s+by\b", text, re.IGNORECASE) is not None
