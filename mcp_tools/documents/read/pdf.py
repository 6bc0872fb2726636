"""A PDF page by page. PDFium gives the characters in reading order, and pdfplumber finds the ruled tables."""

import logging
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from math import prod
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw

from mcp_tools.core.errors import ToolError
from mcp_tools.core.shared_models import turn
from mcp_tools.documents.read.layout import boundary, table
from mcp_tools.media.ocr import TextLine, read_lines

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in points from the top left of the page as it is shown."""

_PDFIUM = Lock()
"""PDFium is not thread-safe, even for different documents."""
_OCR_PIXELS = 2000
_STAMP_CHARACTERS = 100
"""A scanner or a viewer often adds this much real text to a scan: a page number, a date."""
_MAX_RULES = 3000
"""More paths than this are a drawing, in which looking for tables would take minutes."""


class _Character(NamedTuple):
    text: str
    box: Box | None
    """None for white space."""


class _Grid(NamedTuple):
    box: Box
    cells: list[list[Box | None]]


def read(path: Path, first: int = 1) -> Iterator[str]:
    """One piece for each page."""
    count = page_count(path)
    if not 1 <= first <= count:
        raise ToolError(f"{path.name} has no page {first}: its last page is {count}.")
    for index in range(first - 1, count):
        with _opened(path) as document:
            page = _with_form_values(document, index)
            characters = list(_characters(page))
            scanned = _is_scanned(page, sum(character.box is not None for character in characters))
            rules = sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_PATH]))
        text = _arrange(characters, _grids(path, index) if characters and 0 < rules <= _MAX_RULES else [])
        label = f"Page {index + 1} of {count}"
        if scanned and len(seen := _ocr(picture(path, index, _OCR_PIXELS))) > len(text) * 1.2:
            text, label = seen, f"{label} (OCR)"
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


def _with_form_values(document: Any, index: int) -> Any:
    """What was typed into a form is not page text until the page is flattened, which happens only in memory."""
    document.init_forms()
    if document.formenv:
        with closing(document[index]) as page, suppress(pdfium.PdfiumError):
            page.flatten()
    return document[index]


def _detached(bitmap: Any) -> Image:
    bitmap.warn_on_close = False  # Only a copy outlives it.
    with closing(bitmap):
        image: Image = bitmap.to_pil().copy()
    return image


def _ocr(image: Image) -> str:
    """Words that stand side by side share a line, so that a scanned table keeps its rows."""
    rows: list[list[TextLine]] = []
    for line in read_lines(image.convert("RGB")):
        if rows and rows[-1][0].box[1] <= (line.box[1] + line.box[3]) / 2 <= rows[-1][0].box[3]:
            rows[-1].append(line)
        else:
            rows.append([line])
    return "\n".join("\t".join(line.text for line in sorted(row, key=lambda line: line.box)) for row in rows)


def _is_scanned(page: Any, characters: int) -> bool:
    if not characters:
        return any(True for _ in page.get_objects())
    if characters > _STAMP_CHARACTERS:
        return False
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > prod(page.get_size()) / 2)


def _characters(page: Any) -> Iterator[_Character]:
    text = page.get_textpage()
    width, height = page.get_size()
    # This undoes rotation and cropping, but gives whole numbers, so it is asked for tenths of a point.
    shown = pdfium.PdfPosConv(page, (0, 0, round(width * 10), round(height * 10), 0)).to_bitmap
    for index in range(text.count_chars()):
        character = chr(raw.FPDFText_GetUnicode(text, index))
        if character.isspace():
            yield _Character(character.strip("\r"), None)
        elif character != "\0":
            left, bottom, right, top = text.get_charbox(index, loose=True)
            (x1, y1), (x2, y2) = shown(left, top), shown(right, bottom)
            box = (min(x1, x2) / 10, min(y1, y2) / 10, max(x1, x2) / 10, max(y1, y2) / 10)
            # PDFium puts a control character for a hyphen that ends a line.
            yield _Character("-" if character in "\x02\ufffe" else character, box)


def _grids(path: Path, index: int) -> list[_Grid]:
    import pdfplumber

    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # It warns of every oddity in a file.
    try:
        with pdfplumber.open(path, pages=[index + 1]) as document:
            page = document.pages[0]
            x, y = page.cropbox[:2]
            tables = page.find_tables()
    except Exception:
        return []  # pdfplumber gives up on damage that PDFium repairs, and the text is whole without it.

    def moved(box: Any) -> Box:
        return (box[0] - x, box[1] - y, box[2] - x, box[3] - y)

    return [
        _Grid(moved(found.bbox), [[cell and moved(cell) for cell in row.cells] for row in found.rows])
        for found in tables
        if len(found.rows) > 1 and len(found.columns) > 1
    ]


def _arrange(characters: list[_Character], grids: list[_Grid]) -> str:
    """The page's text, with each table in the place of its first character."""
    for grid in grids:
        inside = _clip(characters, grid.box)
        rows = [[_join(_clip(inside, cell)) if cell else "" for cell in row] for row in grid.cells]
        cells = [cell for row in rows for cell in row]
        # The grid lines of a chart make cells too, but nearly all of them are empty.
        if sum(map(bool, cells)) * 4 >= len(cells) and _letters(cells) == _letters([_join(inside)]):
            taken = set(map(id, inside))
            place = next(place for place, character in enumerate(characters) if id(character) in taken)
            rest = [character for character in characters[place:] if id(character) not in taken]
            characters = [*characters[:place], _Character(f"\n\n{table(rows)}\n", None), *rest]
    return re.sub(r"\n{3,}", "\n\n", _join(characters))


def _letters(texts: list[str]) -> int:
    return len("".join("".join(texts).split()))


def _clip(characters: list[_Character], box: Box) -> list[_Character]:
    """The characters whose middle is in the box, with the white space that follows each."""
    kept, within = [], False
    for character in characters:
        if own := character.box:
            within = box[0] <= (own[0] + own[2]) / 2 < box[2] and box[1] <= (own[1] + own[3]) / 2 < box[3]
        if within:
            kept.append(character)
    return kept


def _join(characters: list[_Character]) -> str:
    """A wide gap becomes a tab, which keeps the columns of a table without rules apart."""
    parts: list[str] = []
    last: Box | None = None
    for text, box in characters:
        if box and last and parts[-1] == " " and box[0] - last[2] > box[3] - box[1]:
            parts[-1] = "\t"
        parts.append(text)
        last = box or last
    # PDFium gives a character outside the basic plane as two surrogates.
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()
