"""A PDF page by page. PDFium gives the characters and the lines, and the tables are found from where they stand."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from math import prod
from pathlib import Path
from threading import Lock
from typing import Any

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw

from mcp_tools.core.errors import ToolError
from mcp_tools.core.shared_models import turn
from mcp_tools.documents.read.layout import boundary
from mcp_tools.documents.read.pdf.annotations import comments, field_values
from mcp_tools.documents.read.pdf.arrange import arrange, with_fields
from mcp_tools.documents.read.pdf.characters import UNREADABLE, page_words
from mcp_tools.documents.read.pdf.geometry import Box, PageText, rows
from mcp_tools.documents.read.pdf.graphics import Graphics, page_graphics
from mcp_tools.media.ocr import read_lines, upright

_PDFIUM = Lock()
"""PDFium is not thread-safe, even for different documents."""
_OCR_PIXELS = 2000
_STAMP_CHARACTERS = 200
"""A scanner or a viewer often adds this much real text to a scan: a page number, a date."""


def read(path: Path, first: int = 1) -> Iterator[str]:
    """One piece for each page."""
    count = page_count(path)
    if not 1 <= first <= count:
        raise ToolError(f"{path.name} has no page {first}: its last page is {count}.")
    for index in range(first - 1, count):
        with _opened(path) as document:
            document.init_forms()
            page = document[index]
            words, angle = page_words(page)
            graphics = page_graphics(page, angle)
            notes = comments(page, angle, words)
            words = with_fields(words, field_values(page, angle))
            scanned = _needs_ocr(page, words, graphics)
        label = f"Page {index + 1} of {count}"
        if scanned and _legible(seen := _ocr(picture(path, index, _OCR_PIXELS))) > _legible(words) * 1.2:
            words, graphics, label = seen, Graphics(), f"{label} (OCR)"
        text = "\n".join(filter(None, [arrange(words, graphics), *notes]))
        yield f"{boundary(label)}{text}\n"


def page_count(path: Path) -> int:
    with _opened(path) as document:
        return len(document)


def picture(path: Path, index: int, longest_side: int) -> Image:
    with _opened(path) as document:
        document.init_forms()
        page = document[index]
        return _detached(page.render(scale=longest_side / max(page.get_size())))


def images(path: Path, max_pixels: int) -> Iterator[Image]:
    for index in range(page_count(path)):
        with _opened(path) as document:
            found = document[index].get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            bitmaps = [_detached(image.get_bitmap()) for image in found if prod(image.get_px_size()) <= max_pixels]
        yield from bitmaps


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with turn(_PDFIUM):
        try:
            document = pdfium.PdfDocument(path)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise ToolError(f"{path.name} is encrypted. Save a copy without its password.") from error
            raise
        # Closing it closes its pages too, so that no finaliser calls PDFium later, outside the lock.
        with closing(document):
            yield document


def _detached(bitmap: Any) -> Image:
    bitmap.warn_on_close = False  # Only a copy outlives it.
    with closing(bitmap):
        image: Image = bitmap.to_pil().copy()
    return image


def _ocr(image: Image) -> list[PageText]:
    lines = read_lines(upright(image.convert("RGB")))
    # The detector leaves a margin round each line.
    found = [PageText(line.text, Box(*line.box), 0.7 * (line.box[3] - line.box[1])) for line in lines]
    return [line for row in rows(found) for line in row]


def _legible(words: list[PageText]) -> int:
    return sum(len(word.text.replace(" ", "").replace(UNREADABLE, "")) for word in words)


def _needs_ocr(page: Any, words: list[PageText], graphics: Graphics) -> bool:
    """For a scan, for letters drawn as outlines, and for fonts that do not say which letters they draw."""
    if not words:
        return any(True for _ in page.get_objects())
    legible = _legible(words)
    if sum(word.text.count(UNREADABLE) for word in words) * 3 > legible:
        return True
    pictured = sum(box.width * box.height for box in graphics.images)
    return legible <= _STAMP_CHARACTERS and bool(pictured > prod(page.get_size()) / 2)
