"""What a document of any format holds. Every function here blocks, and raises ToolError for a file it cannot read."""

from collections.abc import Iterator
from importlib import import_module
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from mcp_tools.documents.formats import OFFICE_FOLDERS, PLAIN_FORMATS, format_of, reading
from mcp_tools.documents.read.layout import boundary
from mcp_tools.documents.read.text import encoding_of, guess_note

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_IMAGE_PIXELS = 50_000_000


def read_document(path: Path) -> str:
    """The whole text of a PDF, DOCX, PPTX, XLSX, CSV, HTML or text file.

    Headings, lists and tables come as Markdown, and sheets as CSV. A line such as `--- Page 2 of 9 ---` opens each
    page, slide and sheet.
    """
    return "".join(pieces(path)).strip("\n")


def pieces(path: Path, *, note: bool = True) -> Iterator[str]:
    """The same text, read only as far as it is consumed. `note` opens it with the encoding, if that is a guess."""
    kind = format_of(path)
    reader = import_module(f"mcp_tools.documents.read.{kind}")
    with reading(path):
        if kind not in PLAIN_FORMATS:
            yield from reader.read(path)
            return
        encoding = encoding_of(path)
        if note and (guess := guess_note(encoding)):
            yield boundary(guess)
        yield from reader.read(path, encoding)


def page_pictures(path: Path, limit: int | None = None, longest_side: int = 1600) -> list["Image"]:
    """A PDF's first pages, drawn as a viewer would draw them."""
    from mcp_tools.documents.read import pdf

    with reading(path):
        return [pdf.picture(path, index, longest_side) for index in range(pdf.page_count(path))[:limit]]


def embedded_images(path: Path, limit: int | None = None) -> list["Image"]:
    """The first bitmaps in a PDF, DOCX, PPTX, XLSX or HTML file, but no vector drawing and no linked file."""
    from mcp_tools.documents.read import html, pdf

    kind = format_of(path)
    if kind == "pdf":
        images = pdf.images(path, MAX_IMAGE_PIXELS)
    elif kind == "html":
        images = _bitmaps(html.inline_images(path))
    elif kind in OFFICE_FOLDERS:
        images = _bitmaps(_media(path))
    else:
        return []
    with reading(path):
        return list(islice(images, limit))


def _media(path: Path) -> Iterator[bytes]:
    with ZipFile(path) as archive:
        # By length first, so that image2 comes before image10.
        for name in sorted(archive.namelist(), key=lambda name: (len(Path(name).stem), name)):
            if "/media/" in name:
                yield archive.read(name)


def _bitmaps(files: Iterator[bytes]) -> Iterator["Image"]:
    from PIL import Image

    for data in files:
        try:
            image = Image.open(BytesIO(data), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP"))
            if image.width * image.height > MAX_IMAGE_PIXELS:
                continue
            image.load()
        except (OSError, Image.DecompressionBombError):
            continue
        yield image
