"""Numbers and dates in a sheet, which a spreadsheet writes in the way of its country, or has changed outright."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property

from tasks.tables.cells import SavedTable

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_MANGLED = re.compile(
    rf"""(?P<error>\#(?:N/A|NAME\?|VALUE!|REF!|DIV/0!|NUM!|NULL!|\#\#+))
    | (?P<date>\d\d?-{_MONTH} | {_MONTH}-\d\d)
    | (?P<digits>-?\d(?:[.,]\d{{1,10}})?E\+(?:1[1-9]|[2-9]\d))""",
    re.VERBOSE,
)
_CAUSES = {
    "error": "is a spreadsheet's error",
    "date": "is the date that a spreadsheet makes of 3/4, 1-2 or MARCH1",
    "digits": "is how a spreadsheet shortens a long number, whose other digits are then lost",
}
_VERBATIM = "Type what is meant, or add ,verbatim=true to take every cell as it stands"

_EXPONENT = re.compile(r"-?\d(?:\.\d+)?E[-+](?:0\d|10)")
_ACCOUNTANTS = re.compile(r"\(\d[\d,]*\.\d+\)|\d[\d,.]*-")
_EITHER_MARK = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}%?")
_WITH_COMMA = re.compile(r"-?(?:\d+|\d{1,3}(?:[. ]\d{3})+)(?:,\d+)?(?:E[-+]\d\d|%)?")
_WITH_POINT = re.compile(r"-?(?:\d+|\d{1,3}(?:,\d{3})+)\.\d+%?")
_DAY_COUNT = re.compile(r"[2-5]\d{4}")
_ASKS_FOR_DATE = re.compile(r"^when\b[^,]*$|\b(?:what|which|give the|is the|was the) date\b", re.IGNORECASE)
_SLASHED_DATE = re.compile(r"(\d\d?)([/-])(\d\d?)\2(\d{4}|(?<=/)\d\d)( \d\d?:\d\d(?::\d\d)?)?")


def refuse_mangled(text: str) -> None:
    if found := _MANGLED.fullmatch(text):
        raise ValueError(f"{text} {_CAUSES[str(found.lastgroup)]}. {_VERBATIM}")


class Spellings:
    """The answers of one file. The options, or else the file's other cells, say how it writes numbers and dates."""

    def __init__(self, table: SavedTable, column: str, options: Mapping[str, str]) -> None:
        self._table, self._column, self._options = table, column, options

    def standard(self, text: str, question: str) -> str:
        """A number with a decimal point, and a date with its year first. Raises ValueError for what is ambiguous."""
        if found := _SLASHED_DATE.fullmatch(text):
            return self._date(found)
        if _DAY_COUNT.fullmatch(text) and _ASKS_FOR_DATE.search(question):
            raise ValueError(f"{text} may be a date, which a spreadsheet keeps as a count of days. {_VERBATIM}")
        # A workbook tells its numbers from its text.
        return self._number(text) if self._table.delimiter else text

    def _number(self, text: str) -> str:
        refuse_mangled(text)
        if _ACCOUNTANTS.fullmatch(text):
            raise ValueError(f"{text} may be a negative number, as accountants write it. {_VERBATIM}")
        if _EITHER_MARK.fullmatch(text) and not self._decimal:
            raise ValueError(f"the sign in {text} may mark decimals or thousands. Add ,decimal=point or ,decimal=comma")
        if _WITH_COMMA.fullmatch(text) and not text.isdigit() and self._decimal == "comma":
            text = re.sub(r"[. ]", "", text).replace(",", ".")
        return format(Decimal(text), "f") if _EXPONENT.fullmatch(text) else text

    @cached_property
    def _decimal(self) -> str | None:
        """Spreadsheets part cells by semicolons in the countries that write decimal commas."""
        if "decimal" in self._options or self._table.delimiter != ";":
            return self._options.get("decimal", "point")
        keys = (row.cells.get(self._column, "").strip() for row in self._table.rows)
        clear = [key for key in keys if not _EITHER_MARK.fullmatch(key)]
        marks = {"comma" for key in clear if "," in key and _WITH_COMMA.fullmatch(key)}
        return _only([*marks, *{"point" for key in clear if _WITH_POINT.fullmatch(key)}])

    @cached_property
    def _date_order(self) -> str | None:
        if "dates" in self._options:
            return self._options["dates"]
        cells = (cell.strip() for row in self._table.rows for cell in row.cells.values())
        dates = filter(None, map(_SLASHED_DATE.fullmatch, cells))
        return _only(list({order for found in dates if (order := _only(list(_readings(found))))}))

    def _date(self, found: re.Match[str]) -> str:
        readings = _readings(found)
        if len(set(readings.values())) == 2 and not self._date_order:
            either = " or ".join(f"{each.day} {each:%B}" for each in readings.values())
            raise ValueError(f"{found[0]} may be {either}. Add ,dates=dmy or ,dates=mdy, or write the year first")
        reading = readings.get(self._date_order or "") or next(iter(readings.values()), None)
        if reading and len(found[4]) == 2 and len(set(readings.values())) == 2:
            raise ValueError(f"{found[0]} has no century. {_VERBATIM}")
        return f"{reading}{found[5] or ''}" if reading and len(found[4]) == 4 else found[0]


def _readings(found: re.Match[str]) -> dict[str, date]:
    readings = {}
    for order, day, month in (("dmy", found[1], found[3]), ("mdy", found[3], found[1])):
        with suppress(ValueError):
            readings[order] = date(int(found[4]), int(month), int(day))
    return readings


def _only(candidates: Sequence[str]) -> str | None:
    return candidates[0] if len(candidates) == 1 else None
