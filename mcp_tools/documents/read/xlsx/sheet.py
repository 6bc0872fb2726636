"""One sheet: its rows, and what lies over and around them."""

import re
from collections.abc import Iterator

from openpyxl.utils import get_column_letter

from mcp_tools.documents.read import csv
from mcp_tools.documents.read.layout import boundary
from mcp_tools.documents.read.office.drawings import shapes
from mcp_tools.documents.read.office.package import Element, PackagePart, is_on, parse
from mcp_tools.documents.read.tables import Merge, spread
from mcp_tools.documents.read.xlsx.cells import Place, Stored, Workbook, place_of, rich_text

_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|.)')
_PRINT_FIELDS = {"&&": "&", "&P": "[page]", "&N": "[pages]", "&D": "[date]", "&T": "[time]", "&G": "[image]"}
_PRINT_FIELDS |= {"&A": "[sheet]", "&F": "[file]", "&L": " ", "&C": " ", "&R": " "}


class Sheet:
    def __init__(self, book: Workbook, part: PackagePart, computed: dict[Place, Stored]) -> None:
        self._book, self._part, self._computed = book, part, computed
        self._frame = _without_rows(part)
        self._remarks = [*self._comments(), *self._links()]
        self._remarked = dict.fromkeys((place_of(cell) for cell, _, _ in self._remarks), "")
        self._rounded: dict[int, str] = {}
        hidden = (column for column in self._frame.iterfind("cols/col") if is_on(column.get("hidden")))
        ends = ((get_column_letter(min(int(each.get(end)), 1 << 14)) for end in ("min", "max")) for each in hidden)
        self.hidden_columns = " ".join("-".join(dict.fromkeys(letters)) for letters in ends)

    def lines(self) -> Iterator[str]:
        corners = (merge.get("ref").split(":") for merge in self._frame.iterfind("mergeCells/mergeCell"))
        merges = [Merge(*place_of(each[0]), *place_of(each[-1])) for each in corners]
        hidden_rows: set[int] = set()
        yield from csv.lines(_squared(spread(self._rows(hidden_rows), merges), hidden_rows))
        for drawing in self._part.linked("drawing"):
            for text in shapes(drawing.root, drawing, lambda rows: "".join(csv.lines(rows))):
                yield f"\n{text}" if text.startswith("[chart") else "\n" + _as_cells(text.splitlines())
        if remarks := [*self._cell_remarks(), *self._printed()]:
            yield "\n" + _as_cells(remarks)
        if columns := sorted({merge.left for merge in merges if merge.bottom > merge.top}):
            letters = " ".join(get_column_letter(column + 1) for column in columns)
            yield boundary(f"A merged cell is repeated in each of its rows (columns: {letters})")
        if self._rounded:
            yield boundary(f"The sheet shows fewer decimals: {'; '.join(self._rounded.values())}")

    def _rows(self, hidden_rows: set[int]) -> Iterator[list[str]]:
        """Every row from the first, the empty ones too."""
        following = 0
        for row in self._book.rows(self._part):
            yield from ([] for _ in range(following, row.number))
            following = max(row.number, following) + 1
            texts = {}
            for column, stored, style, _ in row.cells:
                if stored.kind == "formula":
                    stored = self._computed.get((row.number, column), stored)
                texts[column] = text = self._book.text(stored, style)
                if (row.number, column) in self._remarked:
                    self._remarked[row.number, column] = text
                may_round = style and "." in text and column not in self._rounded
                if may_round and (rounded := self._book.text(stored, style, rounded=True)) != text:
                    self._rounded[column] = f"{text} as {rounded} in column {get_column_letter(column + 1)}"
            if row.hidden:
                hidden_rows.add(following - 1)
            yield [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]

    def _comments(self) -> Iterator[tuple[str, str, str]]:
        """The cell, what is attached to it, and its text."""
        people = {each.get("id"): each.get("displayName") for each in self._book.part.all("person", "person")}
        threads = self._part.all("threadedComment", "threadedComment")
        for each in threads:
            yield each.get("ref"), _comment_by(people.get(each.get("personId"))), each.findtext("text", "")
        # A thread is saved a second time as a note, for older programs.
        threaded = {each.get("ref") for each in threads}
        for part in self._part.linked("comments"):
            authors = {str(number): author.text for number, author in enumerate(part.root.iter("author"))}
            for note in part.root.iter("comment"):
                if note.get("ref") not in threaded:
                    text = "".join(map(rich_text, note.iterfind("text")))
                    yield note.get("ref").partition(":")[0], _comment_by(authors.get(note.get("authorId"))), text

    def _links(self) -> Iterator[tuple[str, str, str]]:
        for link in self._frame.iterfind("hyperlinks/hyperlink"):
            if url := self._part.url(link.get("link-id")):
                yield link.get("ref").partition(":")[0], "Link", url

    def _cell_remarks(self) -> Iterator[str]:
        for cell, kind, text in self._remarks:
            # The rows have no numbers, so a cell is known by what it holds.
            if (held := self._remarked[place_of(cell)]) != text:
                yield f"{kind} on {cell}{f' ({held})' if held else ''}: {text}"

    def _printed(self) -> Iterator[str]:
        for margin in self._frame.iterfind("headerFooter/*"):
            # Page numbers and file names alone are not worth a line.
            if re.search(r"\w", _PRINT_CODE.sub("", margin.text or "").replace("Page", "")):
                text = _PRINT_CODE.sub(lambda code: _PRINT_FIELDS.get(code[0], ""), margin.text)
                yield f"Printed {margin.tag[-6:].lower()}: {text}"


def _without_rows(sheet: PackagePart) -> Element:
    """Merges and links are stored after the rows. Cutting those out spares parsing them twice."""
    data = sheet.data()
    start = re.search(rb"<(\w+:|)sheetData\s*>", data)
    end = data.rfind(b"</%ssheetData" % start[1]) if start else -1
    return parse(data[: start.end()] + data[end:] if start and end > 0 else data)


def _squared(rows: Iterator[list[str]], hidden_rows: set[int]) -> Iterator[list[str]]:
    width = 0
    for number, row in enumerate(rows):
        while row and not row[-1]:
            row.pop()
        width = max(width, len(row))
        yield row and row + [""] * (width - len(row)) + ["[hidden row]"] * (number in hidden_rows)


def _as_cells(texts: list[str]) -> str:
    """Quoted, or a comma in a sentence would make it a row of the table."""
    return "".join(csv.lines([" ".join(text.split())] for text in texts))


def _comment_by(author: str | None) -> str:
    return f"Comment by {author}" if author else "Comment"
