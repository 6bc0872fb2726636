"""Input documents as bytes. None holds the time at which it was made, so a seed always gives the same ones."""

import csv
import re
import zipfile
from collections.abc import Mapping, Sequence
from datetime import date
from io import BytesIO, StringIO
from xml.sax.saxutils import escape

from docx import Document
from openpyxl import Workbook
from openpyxl.styles import Font
from reportlab import platypus
from reportlab.lib.styles import getSampleStyleSheet

from tasks.suites.workflows.instance import Rows

Block = str | Rows
"""A paragraph, a heading that begins with `# `, or a table."""

_MONTHS = "January February March April May June July August September October November December"


def long_date(day: date) -> str:
    """In English, whatever the locale."""
    return f"{day.day} {_MONTHS.split()[day.month - 1]} {day.year}"


def text_file(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def csv_file(rows: Rows, delimiter: str = ",") -> bytes:
    text = StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def pdf_file(*blocks: Block) -> bytes:
    styles = getSampleStyleSheet()
    rules = platypus.TableStyle([("GRID", (0, 0), (-1, -1), 0.5, "grey"), ("BACKGROUND", (0, 0), (-1, 0), "#e8ecf2")])
    story: list[platypus.Flowable] = []
    for block in blocks:
        if isinstance(block, str):
            style = styles["Heading2" if block.startswith("# ") else "BodyText"]
            story.append(platypus.Paragraph(escape(block.removeprefix("# ")), style))
        else:
            cells = [[str(content) for content in row] for row in block]
            story.append(platypus.Table(cells, style=rules, repeatRows=1, hAlign="LEFT", spaceBefore=8, spaceAfter=8))
    data = BytesIO()
    platypus.SimpleDocTemplate(data, invariant=True).build(story)
    return data.getvalue()


def docx_file(*paragraphs: str) -> bytes:
    document = Document()
    for text in paragraphs:
        document.add_paragraph(text.removeprefix("# "), "Heading 1" if text.startswith("# ") else None)
    document.save(data := BytesIO())
    return _timeless(data)


def xlsx_file(sheets: Mapping[str, Sequence[Sequence[object]]]) -> bytes:
    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
        for heading in sheet[1]:
            heading.font = Font(bold=True)
            sheet.column_dimensions[heading.column_letter].width = 16
    book.save(data := BytesIO())
    return _timeless(data)


def _timeless(package: BytesIO) -> bytes:
    data = BytesIO()
    with zipfile.ZipFile(package) as source, zipfile.ZipFile(data, "w") as target:
        for name in sorted(source.namelist()):
            content = source.read(name)
            if name == "docProps/core.xml":
                content = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+Z", b"2026-01-01T00:00:00Z", content)
            target.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
