"""The tools that read documents."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Annotated

from pydantic import Field

from mcp_tools.core.clock import abandoned
from mcp_tools.core.errors import ToolError
from mcp_tools.core.hashes import file_hash
from mcp_tools.core.outcome import MAX_RESULT_CHARS
from mcp_tools.core.tool import Context, InputFile, tool
from mcp_tools.documents.formats import PLAIN_FORMATS, Format, format_of, reading
from mcp_tools.documents.parts import Bookmarks, parts
from mcp_tools.documents.revision import READER_REVISION

PART_CHARS = MAX_RESULT_CHARS - 1000
PAGES_AT_ONCE = 20
"""Scanned pages may hold few words, and yet each takes seconds."""

Part = Annotated[int, Field(ge=1), "which part of a long result"]

_SEPARATORS = {";": "semicolons", "\t": "tabs"}
_BOOKMARKS = Bookmarks(texts=8)


def _revision(_: Context) -> str:
    return f"readers {READER_REVISION}"


@tool("ReadText", backend="Python", addition=True, work="light")
def read_text(file: InputFile, part: Part = 1) -> str:
    """Read a text file, such as Markdown, JSON or HTML."""
    from mcp_tools.documents.read import text

    _require(file, *PLAIN_FORMATS)
    encoding = text.encoding_of(file)
    note = text.guess_note(encoding)
    return _part(file, text.read(file, encoding), part, view="text") + (f"\n[{note}.]" if note else "")


@tool("ReadCSV", backend="Python", work="heavy")
def read_csv(csv_file: InputFile, part: Part = 1) -> str:
    """Read a CSV file."""
    from mcp_tools.documents.read import csv
    from mcp_tools.documents.read.text import encoding_of

    _require(csv_file, *PLAIN_FORMATS)
    dialect = csv.dialect_of(csv_file, encoding_of(csv_file))
    text = _part(csv_file, csv.lines(csv.rows(csv_file, dialect)), part, view="csv")
    if dialect == ("utf-8", ","):
        return text
    # Code that opens the file needs to know this.
    separator = _SEPARATORS.get(dialect.separator, repr(dialect.separator))
    return f"{text}\n[The file itself is {dialect.encoding}, separated by {separator}.]"


# A run records each backend by name and resumes only under the same one. READER_REVISION tells the readers apart.
@tool("ReadXLSX", backend="openpyxl", work="heavy")
def read_xlsx(file: InputFile, sheet: Annotated[str | None, "only this sheet"] = None, part: Part = 1) -> str:
    """Read every sheet of an Excel workbook as CSV."""
    from mcp_tools.documents.read import xlsx

    _require(file, "xlsx")
    return _part(file, xlsx.read(file, sheet), part, view=sheet)


@tool("ReadDOCX", backend="python-docx", work="heavy")
def read_docx(file: InputFile, part: Part = 1) -> str:
    """Read the text and tables of a Word document."""
    from mcp_tools.documents.read import docx

    _require(file, "docx")
    return _part(file, docx.read(file), part)


@tool("ReadPPTX", backend="python-pptx", work="heavy")
def read_pptx(file: InputFile, part: Part = 1) -> str:
    """Read the slides and notes of a PowerPoint file."""
    from mcp_tools.documents.read import pptx

    _require(file, "pptx")
    return _part(file, pptx.read(file), part)


@tool("ReadPDF", backend="PDFium and RapidOCR", cached=True, cache_key=_revision, timeout=300, work="heavy")
def read_pdf(file: InputFile, page: Annotated[int, Field(ge=1), "first page"] = 1, part: Part = 1) -> str:
    """Read the text and tables of a PDF, scanned or not."""
    from mcp_tools.documents.read import pdf

    _require(file, "pdf")
    pages: list[str] = []
    with reading(file):
        for text in pdf.read(file, page):
            if pages and sum(map(len, pages)) + len(text) > PART_CHARS:
                break
            pages.append(text)
            if len(pages) == PAGES_AT_ONCE or abandoned():
                break
        following = page + len(pages)
        more = following <= pdf.page_count(file)
    ending = (
        f"\n[Cut at {PAGES_AT_ONCE} pages or {PART_CHARS:,} characters. Call again with page={following} for more.]"
    )
    return _part(file, pages, part, view=(page, len(pages)), asked=f"page={page}, ", ending=ending if more else "")


def _require(file: Path, *formats: Format) -> None:
    from mcp_tools.documents.read.text import encoding_of

    if (found := format_of(file)) in formats:
        return
    if found not in PLAIN_FORMATS:
        raise ToolError(f"{file.name} is a {found.upper()} file. Use Read{found.upper()}.")
    encoding_of(file)  # Refuses a picture or any other binary file, which `format_of` does not tell from text.
    raise ToolError(f"{file.name} is a text file. Use Read{'CSV' if found == 'csv' else 'Text'}.")


def _part(
    file: Path, pieces: Iterable[str], wanted: int, *, view: Hashable = None, asked: str = "", ending: str = ""
) -> str:
    """`pieces` is not consumed if this `view` of the file, such as one of its sheets, has been read before."""
    with reading(file):
        key = file, file_hash(file), view
        read = _BOOKMARKS.read(key, lambda: parts(pieces, PART_CHARS), wanted, abandoned)
    if len(read) < wanted and not abandoned():
        raise ToolError(f"{file.name} has no part {wanted}: its last part is {len(read)}.")
    text, more = read[-1]
    if more:
        ending = f"\n[Cut at {PART_CHARS:,} characters. Call again with {asked}part={wanted + 1} for more.]"
    return (text.strip("\n") or f"[{file.name} has no {'more ' * (wanted > 1)}text.]") + ending
