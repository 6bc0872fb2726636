"""A document's text as passages and tables, whichever format it came from."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from mcp_tools.core.errors import OverLimit

_BOUNDARY = re.compile(r"--- (?:Sheet: (?P<sheet>.*)|.*) ---")
# A clause's number is no figure, but the 4.5 of "4.5 Million" on a dashboard's card is one.
_CLAUSE = r"\d{1,2}(?:\.\d{1,2})+"
_HEADING = re.compile(rf"#{{1,9}} +(?:(?:{_CLAUSE}\.|\d{{1,2}}\.|[IVX]+\.) +(?=[A-Z]))?(.*)")
_BULLET = re.compile(
    rf"[-+*•◦▪‣·–] +|•|\d{{1,2}}[.)] +(?=\D)|\(?(?:[a-z]|[ivx]+)\) +|[a-z]\. +"
    rf"|{_CLAUSE}\.? +(?![MB]illion|Thousand|Percent)(?=[A-Z][a-z]+ \w+ \w)"
)
_RULE = re.compile(r"[\s|:=+-]*")
MAX_CELLS = 20_000_000
_WRAPPED_AT = 70
_LABEL_WORDS = 10


@dataclass(frozen=True)
class Passage:
    """A paragraph, a list item or a line."""

    text: str
    under: str
    """The heading and the lead-in line that it stands under."""


@dataclass(frozen=True)
class OutlineTable:
    rows: tuple[tuple[str, ...], ...]
    """The first is taken for the header. All have one length."""
    under: str


@dataclass
class Outline:
    blocks: list[Passage | OutlineTable] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    """With the short lines that may be one: a PDF does not mark them, and neither does bold type."""

    @property
    def tables(self) -> list[OutlineTable]:
        return [block for block in self.blocks if isinstance(block, OutlineTable)]


def outline_of(text: str, *, delimited: bool = False) -> Outline:
    """From what the document readers give: Markdown, or with `delimited` CSV."""
    outline, heading, lead_in = Outline(), "", ""
    for is_table, run in groupby(_rows(text, delimited), key=lambda row: len(row) > 1):
        if is_table:
            rows = list(run)
            if (width := max(map(len, rows))) * len(rows) > MAX_CELLS:
                raise OverLimit(f"A table has more than the limit of {MAX_CELLS:,} cells.")
            padded = tuple((*row, *[""] * (width - len(row))) for row in rows)
            outline.blocks.append(OutlineTable(padded, f"{heading}\n{lead_in}"))
            continue
        for line in _unwrapped([row[0] for row in run]):
            if boundary := _BOUNDARY.fullmatch(line):
                if not line.startswith("--- Page"):
                    heading, lead_in = boundary["sheet"] or "", ""
                    outline.headings.append(heading)
                continue
            marked, bullet = _HEADING.fullmatch(line), _BULLET.match(line)
            words = marked[1] if marked else line[bullet.end() if bullet else 0 :]
            if marked:
                heading, lead_in = words, ""
            outline.blocks.append(Passage(words, "" if marked else f"{heading}\n{lead_in}"))
            stands_alone = len(words.split()) <= _LABEL_WORDS and not re.search(r"[.,;!]$|: ", words)
            is_title = stands_alone and not (bullet and not line[0].isdigit()) and any(map(str.isalpha, words))
            if marked or is_title:
                outline.headings.append(words)
            if not marked and (words.endswith(":") or (is_title and not re.search(r"\d[.,]\d|[$€£%]", words))):
                lead_in = words
    return outline


def _rows(text: str, delimited: bool) -> Iterator[list[str]]:
    """Each line as its cells. A line that is not of a table has one."""
    if delimited:
        for row in csv.reader(text.replace("\0", "").splitlines(keepends=True)):
            if _BOUNDARY.fullmatch(line := ",".join(row)) or line.startswith("Sheets: "):
                yield [line]
                continue
            cells = [" ".join(cell.split()) for cell in row]
            yield cells if len(cells) > 1 and (cells[0] == "" or any(cells[1:])) else ["".join(cells)]
        return
    for line in text.splitlines():
        line = re.sub(r"^([-•◦▪]|\d{1,2}[.)])\t", r"\1 ", line.strip(" "))
        if line.count("|") > 1 or " | " in line:
            if not (_RULE.fullmatch(line) and "-" in line):
                yield [cell.strip() for cell in re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|"))]
        else:
            yield [cell.strip() for cell in re.split(r"\t| {3,}", line.strip())]


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """The lines that hold something, with a sentence that was broken at the margin joined again."""
    held = last = ""
    for line in lines:
        opens = _BULLET.match(line) or _HEADING.match(line) or _BOUNDARY.match(line)
        closed = _HEADING.match(held) or _BOUNDARY.match(held) or held.endswith((".", "!", "?"))
        runs_on = len(last) >= _WRAPPED_AT or (len(last) >= _WRAPPED_AT / 2 and line[:1].islower())
        if held and line and runs_on and not opens and not closed:
            held = f"{held} {line}"
        else:
            yield from filter(None, [held])
            held = "" if _RULE.fullmatch(line) else line
        last = line
    yield from filter(None, [held])
