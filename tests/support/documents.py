"""Documents made without the product's writers, so that a misreading of a format is not made on both sides."""

import re
import zipfile
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

RED, BLUE = (220, 20, 20), (20, 20, 220)


def swatch(colour, size=(240, 120)):
    data = BytesIO()
    Image.new("RGB", size, colour).save(data, "PNG")
    data.seek(0)
    return data


def middle(image):
    return image.convert("RGB").getpixel((image.width // 2, image.height // 2))


def save_pdf(path, *pages, **options):
    """Each page is a list of lines, or a function that draws on the canvas."""
    canvas = Canvas(str(path), **options)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            canvas.setFontSize(8)
            for number, line in enumerate(page):
                canvas.drawString(20, 800 - 10 * number, line)
        canvas.showPage()
    canvas.save()
    return path


def ruled_table(rows, left=100, top=500):
    def draw(canvas):
        canvas.grid([left + 100 * x for x in range(len(rows[0]) + 1)], [top - 20 * y for y in range(len(rows) + 1)])
        for y, row in enumerate(rows):
            for x, text in enumerate(row):
                canvas.drawString(left + 100 * x + 5, top - 20 * y - 15, text)

    return draw


def scan(*rows):
    """A page that is one picture of these rows of words, with a page number in real text."""
    picture = Image.new("RGB", (900, 300), "white")
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            ImageDraw.Draw(picture).text((40 + 450 * x, 40 + 80 * y), text, "black", ImageFont.load_default(40))

    def draw(canvas):
        canvas.setPageSize((600, 200))
        canvas.drawImage(ImageReader(picture), 0, 0, 600, 200)
        canvas.drawString(300, 5, "1")

    return draw


def rewrite(path, name, change):
    """Edit one entry of an Office file."""
    with zipfile.ZipFile(path) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    changed = change(entries[name].decode()).encode()
    assert changed != entries[name]
    with zipfile.ZipFile(path, "w") as archive:
        for entry, data in (entries | {name: changed}).items():
            archive.writestr(entry, data)


def as_strict(path):
    """Save an Office file again as Strict Open XML, which has other namespaces."""
    usual = rb"http://schemas.openxmlformats.org/(officeDocument|\w+ml)/2006/"
    with zipfile.ZipFile(path) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for entry, data in entries.items():
            archive.writestr(entry, re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", data))
    return path
