"""A table as its file gives it, and its cells as plain values."""

import ast
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any, NamedTuple, Self

from tasks.data_files import WrittenNumber


class Row(NamedTuple):
    number: int
    cells: dict[str, Any]
    """By column. A cell that is not given is left out."""


@dataclass(frozen=True)
class SavedTable:
    names: list[str]
    rows: list[Row]
    is_sheet: bool = False
    """It may have come from a spreadsheet, so every cell is text, and a row may be a total."""
    delimiter: str | None = None


class Unclear(str):
    """A cell that could mean several things. That matters only in a column that a score rests on."""

    reason: str

    def __new__(cls, text: str, reason: str) -> Self:
        cell = super().__new__(cls, text)
        cell.reason = reason
        return cell


def plain_value(value: Any) -> Any:
    """A value of Python, NumPy or pandas as JSON would hold it, apart from bytes. None for one that is not given."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__module__ == "numpy":
        # A float32 that is widened gains digits that no one wrote.
        is_float = value.ndim == 0 and value.dtype.kind == "f"
        return plain_value(float(str(value)) if is_float else value.tolist())
    match value:
        case str() | int() | bytes() | WrittenNumber():
            return value
        case float():
            # A column of whole numbers turns to floats when one of its cells is empty.
            return None if math.isnan(value) else int(value) if value.is_integer() and abs(value) < 2**53 else value
        case Mapping():
            return {str(key): plain_value(item) for key, item in value.items()}
        case list() | tuple():
            return [plain_value(item) for item in value]
        case set() | frozenset():
            return sorted(map(plain_value, value), key=str)
        case datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case date() | time():
            return value.isoformat()
    return str(value)


def is_given(value: Any) -> bool:
    return value.strip() not in ("", "NaN", "nan") if isinstance(value, str) else value is not None


def number_text(number: float) -> str:
    """Without an exponent, and without the noise that binary fractions leave past 15 digits."""
    return format(Decimal(f"{number:.15g}"), "f") if 1e-15 < abs(number) < 1e15 else str(number)


def cell_text(value: Any) -> str:
    """Raises ValueError for a cell that is no single text or number, or is unclear."""
    if isinstance(value, Unclear):
        raise ValueError(value.reason)
    if isinstance(value, list | dict | bytes):
        raise ValueError(f"it should be text or a number, and is {type(value).__name__}")
    if isinstance(value, bool):
        return str(value).lower()
    return number_text(value) if type(value) is float else str(value).strip()


def unpacked(value: Any) -> Any:
    """The list or mapping that a cell spells out, as JSON or as pandas saves one. Any other cell is unchanged."""
    if not (isinstance(value, str) and (text := value.strip())[:1] + text[-1:] in ("[]", "{}")):
        return value
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=WrittenNumber)
    # NumPy prints no commas, and Python would join its texts into one.
    quoted = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
    if re.fullmatch(rf"\[{quoted}(?:\s+{quoted})+\]", text):
        text = f"[{','.join(re.findall(quoted, text))}]"
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return plain_value(ast.literal_eval(text))
    return value
