"""One small report in every document format, made by other libraries than those that read it."""

import csv
import json

from PIL import Image

FORMATS = ["pdf", "docx", "pptx", "xlsx", "csv", "html", "md", "json"]


def write_report(path, sentence, rows, picture=None):
    """A heading "Summary", a sentence, a table and perhaps a picture."""
    path.parent.mkdir(parents=True, exist_ok=True)
    globals()[f"_{path.suffix[1:]}"](path, sentence, [[str(cell) for cell in row] for row in rows], picture)
    return path


def write_picture(path, size=(120, 80)):
    Image.linear_gradient("L").resize(size).convert("RGB").save(path)
    return path


def _pdf(path, sentence, rows, picture):
    from reportlab import platypus
    from reportlab.lib.styles import getSampleStyleSheet

    styles = getSampleStyleSheet()
    story = [platypus.Paragraph("Summary", styles["Heading1"]), platypus.Paragraph(sentence), platypus.Table(rows)]
    platypus.SimpleDocTemplate(str(path)).build(story + ([platypus.Image(str(picture))] if picture else []))


def _docx(path, sentence, rows, picture):
    from docx import Document

    document = Document()
    document.add_heading("Summary")
    document.add_paragraph(sentence)
    _fill(document.add_table(len(rows), len(rows[0])), rows)
    if picture:
        document.add_picture(str(picture))
    document.save(path)


def _pptx(path, sentence, rows, picture):
    from pptx import Presentation

    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Summary", sentence
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    _fill(shapes.add_table(len(rows), len(rows[0]), 0, 0, 10**6, 10**6).table, rows)
    if picture:
        shapes.add_picture(str(picture), 0, 0)
    deck.save(path)


def _fill(table, rows):
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            table.cell(down, across).text = cell


def _xlsx(path, sentence, rows, picture):
    from openpyxl import Workbook
    from openpyxl.drawing.image import Image as Drawing

    book = Workbook()
    for row in [["Summary"], [sentence], [], *rows]:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    if picture:
        book.active.add_image(Drawing(picture))
    book.save(path)


def _csv(path, sentence, rows, picture):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows([["Summary"], [sentence], *rows])


def _html(path, sentence, rows, picture):
    table = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    image = f'<img src="{picture.name}">' if picture else ""
    path.write_text(f"<h1>Summary</h1><p>{sentence}</p><table>{table}</table>{image}")


def _md(path, sentence, rows, picture):
    table = "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])
    path.write_text(f"# Summary\n\n{sentence}\n\n{table}\n" + (f"\n![]({picture.name})" if picture else ""))


def _json(path, sentence, rows, picture):
    path.write_text(
        json.dumps({"Summary": sentence, "rows": [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]})
    )
