"""The cells of a workbook, and the strings and formats that they share."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import NamedTuple

from openpyxl.formula.translate import Translator
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import coordinate_to_tuple
from openpyxl.utils.datetime import from_ISO8601

from mcp_tools.core.text import with_pairs_joined
from mcp_tools.documents.read.layout import struck
from mcp_tools.documents.read.office.number_formats import moment, shown
from mcp_tools.documents.read.office.package import Element, PackagePart, is_on, value
from mcp_tools.documents.read.office.runs import SHIFTS, Run, RunFormat, joined

_MAX_ROWS = 1 << 20
_FORMATS = {
    **BUILTIN_FORMATS,
    # These take their currency from the computer that opens the file.
    **{number: BUILTIN_FORMATS[number].replace('"$"', "") for number in (5, 6, 7, 8, 42, 44)},
    # These are the dates and times of East Asian and Thai editions.
    **dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 82)], "yyyy-mm-dd"),
}

Place = tuple[int, int]
"""A row and a column, from 0."""


class Stored(NamedTuple):
    kind: str
    """As the file has it: `n` for a number, `b`, `d`, `e`, and others for text."""
    text: str


class SheetCell(NamedTuple):
    column: int
    value: Stored
    style: int
    formula: bool


class SheetRow(NamedTuple):
    number: int
    cells: list[SheetCell]
    hidden: bool


class Workbook:
    def __init__(self, part: PackagePart) -> None:
        self.part = part
        self.sheets = {sheet.get("name"): sheet for sheet in part.root.iterfind("sheets/sheet")}
        self._strings = [rich_text(each) for strings in part.linked("sharedStrings") for each in strings.stream("si")]
        self._from_1904 = is_on(value(part.root, "workbookPr", "date1904"))
        # XlsxWriter saves 0 for every formula, and asks the program that opens the file to compute them.
        self._never_computed = is_on(value(part.root, "calcPr", "fullCalcOnLoad")) and not part.linked("calcChain")
        self._styles = [style for styles in part.linked("styles") for style in _cell_styles(styles.root)]

    def is_hidden(self, name: str) -> bool:
        return bool(self.sheets[name].get("state", "visible") != "visible")

    def part_of(self, name: str) -> PackagePart | None:
        return self.part.follow(self.sheets[name].get("link-id")) if name in self.sheets else None

    def rows(self, sheet: PackagePart) -> Iterator[SheetRow]:
        """The rows that the file stores. A formula that no program has computed yet is of the kind `formula`."""
        number = -1
        shared: dict[str, Translator] = {}
        for row in sheet.stream("row"):
            number = int(row.get("r", number + 2)) - 1
            if number >= _MAX_ROWS:
                raise ValueError(f"it has a row past the last that a sheet can have, {_MAX_ROWS:,}")
            column, cells = -1, []
            for cell in row.iterchildren("c"):
                column = place_of(cell.get("r"))[1] if cell.get("r") else column + 1
                stored, formula = self._stored(cell), cell.find("f")
                is_missing = (not stored.text and stored.kind != "str") or (stored.text == "0" and self._never_computed)
                if formula is not None and formula.text and formula.get("t") == "shared":
                    shared[formula.get("si")] = Translator(f"={formula.text}", cell.get("r", "A1"))
                if formula is not None and is_missing:
                    source = None if formula.text else shared.get(formula.get("si"))
                    text = source.translate_formula(cell.get("r", "A1")) if source else f"={formula.text or ''}"
                    stored = Stored("formula", text)
                if stored.text or formula is not None:
                    cells.append(SheetCell(column, stored, int(cell.get("s") or 0), formula is not None))
            yield SheetRow(number, cells, is_on(row.get("hidden")))

    def formula_values(self, name: str) -> dict[Place, Stored]:
        rows = self.rows(part) if (part := self.part_of(name)) else ()
        return {(row.number, cell.column): cell.value for row in rows for cell in row.cells if cell.formula}

    def text(self, stored: Stored, style: int, *, rounded: bool = False) -> str:
        code, is_struck = self._styles[style] if style < len(self._styles) else ("General", False)
        text = stored.text
        if stored.kind == "n":
            text = shown(text, code, self._from_1904, rounded=rounded)
        elif stored.kind == "b":
            text = str(is_on(text)).upper()
        elif stored.kind == "d":
            when = from_ISO8601(text)
            text = moment(when, code) if isinstance(when, datetime | time | timedelta) else text
        return struck(text) if is_struck else text

    def _stored(self, cell: Element) -> Stored:
        kind, text = cell.get("t", "n"), cell.findtext("v", "")
        if kind == "s" and text.strip():
            return Stored(kind, self._strings[int(text)])
        if (inline := cell.find("is")) is not None:
            return Stored("s", rich_text(inline))
        if kind == "e" and cell.get("vm"):
            return Stored("s", "[not read: a picture or a linked value]")
        return Stored(kind, _unescaped(text))


def place_of(reference: str) -> Place:
    row, column = coordinate_to_tuple(reference.replace("$", ""))
    return row - 1, column - 1


def rich_text(element: Element) -> str:
    """Without the readings that Japanese text is stored with."""
    runs = (
        Run(
            _unescaped(run.findtext("t", "")),
            RunFormat(SHIFTS.get(value(run, "rPr/vertAlign"), 0), _is_struck(run, "rPr/")),
        )
        for run in element.iterchildren("r")
    )
    return _unescaped(element.findtext("t", "")) + joined(runs)


def _unescaped(text: str) -> str:
    """`_x000D_` is a carriage return, and two such escapes may be the halves of one character."""
    if "_x" not in text:
        return text
    text = re.sub(r"_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)
    return re.sub(r"\r\n?", "\n", with_pairs_joined(text))


def _is_struck(element: Element, path: str = "") -> bool:
    return element.find(f"{path}strike") is not None and is_on(value(element, f"{path}strike", default="1"))


def _cell_styles(styles: Element) -> Iterator[tuple[str, bool]]:
    """For each style, its number format and whether its text is struck out."""
    codes = _FORMATS | {int(each.get("numFmtId")): each.get("formatCode") for each in styles.iterfind("numFmts/numFmt")}
    struck_fonts = {number for number, font in enumerate(styles.iterfind("fonts/*")) if _is_struck(font)}
    for style in styles.iterfind("cellXfs/xf"):
        yield codes.get(int(style.get("numFmtId", 0))) or "General", int(style.get("fontId", 0)) in struck_fonts
