"""What people add to a PDF: comments, marks on its text, and the values of form fields."""

from collections.abc import Callable, Iterator
from ctypes import POINTER, cast, create_string_buffer
from textwrap import shorten
from typing import Any

from pypdfium2 import raw

from mcp_tools.documents.read.layout import mark
from mcp_tools.documents.read.pdf.geometry import Box, PageText, turned

_QUOTED_CHARS = 200
_FIELD_SIZE = 10
_PASSWORD = 1 << 13
_TITLES = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlight",
    raw.FPDF_ANNOT_UNDERLINE: "Underline",
    raw.FPDF_ANNOT_SQUIGGLY: "Underline",
    raw.FPDF_ANNOT_STRIKEOUT: "Strike-out",
    raw.FPDF_ANNOT_CARET: "Insertion",
    raw.FPDF_ANNOT_STAMP: "Stamp",
    raw.FPDF_ANNOT_FILEATTACHMENT: "Attached file",
    raw.FPDF_ANNOT_TEXT: "Comment",
    raw.FPDF_ANNOT_FREETEXT: "Comment",
}
# A pop-up repeats the comment that it belongs to.
_NOT_COMMENTS = (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET)


def comments(page: Any, angle: int, words: list[PageText]) -> list[str]:
    """Such as `[Highlight by Ana on "net 30": Too long?]`."""
    found = []
    for annotation, kind in _shown(page):
        if kind not in _NOT_COMMENTS:
            author, said = (_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"Contents"))
            areas = list(_marked_areas(annotation, angle))
            marked = " ".join(word.text for word in words if any(_covers(area, word.box) for area in areas))
            title = _TITLES.get(kind, "Drawn mark") + (f" by {author}" if author else "")
            quote = f' on "{shorten(marked, _QUOTED_CHARS, placeholder="…")}"' if marked else ""
            found.append(mark(title + quote, said))
    return found


def field_values(page: Any, angle: int) -> list[PageText]:
    """Taken from the fields and not from how they are drawn, which many programs that fill forms leave to a viewer."""
    found = []
    for annotation, kind in _shown(page):
        if kind == raw.FPDF_ANNOT_WIDGET and (value := " ".join(_value(page.formenv, annotation).split())):
            raw.FPDFAnnot_GetRect(annotation, place := raw.FS_RECTF())
            box = Box.from_pdf(place.left, place.bottom, place.right, place.top, angle)
            found.append(PageText(value, box._replace(bottom=min(box.bottom, box.top + 3 * _FIELD_SIZE)), _FIELD_SIZE))
    return found


def _value(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field) if form else -1
    if kind < 0:  # Merging files often loses the list of fields, and leaves each on its page.
        return _string(raw.FPDFAnnot_GetStringValue, field, b"V")
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    if kind == raw.FPDF_FORMFIELD_SIGNATURE:
        return mark("signature") if raw.FPDFAnnot_HasKey(field, b"V") else ""
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON or raw.FPDFAnnot_GetFormFieldFlags(form, field) & _PASSWORD:
        return ""
    options = range(raw.FPDFAnnot_GetOptionCount(form, field)) if kind != raw.FPDF_FORMFIELD_TEXTFIELD else ()
    chosen = [option for option in options if raw.FPDFAnnot_IsOptionSelected(form, field, option)]
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, field, option) for option in chosen)
    return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _shown(page: Any) -> Iterator[tuple[Any, int]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, index):
            try:
                if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                    yield annotation, raw.FPDFAnnot_GetSubtype(annotation)
            finally:
                raw.FPDFPage_CloseAnnot(annotation)


def _marked_areas(annotation: Any, angle: int) -> Iterator[Box]:
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad := raw.FS_QUADPOINTSF())
        yield Box.around(turned(getattr(quad, f"x{n}"), getattr(quad, f"y{n}"), angle) for n in range(1, 5))


def _covers(area: Box, word: Box) -> bool:
    return area.level_with(word) and -area.gap(word) > min(area.width, word.width) / 3


def _string(function: Callable[..., int], *arguments: object) -> str:
    buffer = create_string_buffer(max(2, function(*arguments, None, 0)))
    function(*arguments, cast(buffer, POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace")
