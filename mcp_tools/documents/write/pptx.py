"""Planned slides as a 16:9 presentation, with real title and body placeholders."""

from collections.abc import Sequence
from io import BytesIO
from itertools import groupby
from math import ceil, sqrt
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt

from mcp_tools.documents.write import look
from mcp_tools.documents.write.blocks import Paragraph, Span, TableBlock
from mcp_tools.documents.write.pictures import DocumentPicture
from mcp_tools.documents.write.slides import (
    BODY_HEIGHT,
    BODY_WIDTH,
    GAP,
    INDENT,
    Slide,
    height,
    line_count,
    row_heights,
    table_size,
)

_LEFT, _TOP = 48, 116
_COVER, _TITLE_AND_BODY = 0, 1
_ALIGNMENTS = {"center": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}


def write_pptx(slides: list[Slide]) -> bytes:
    deck = _blank()
    deck.core_properties.title = slides[0].title[:255]
    for index, slide in enumerate(slides):
        cover = index == 0 and len(slides) > 1 and slide.fits_a_cover
        page = deck.slides.add_slide(deck.slide_layouts[_COVER if cover else _TITLE_AND_BODY])
        sizes = (44, 36, 28, 20) if cover else (32, 26, 20, 14)
        size = next((size for size in sizes if line_count(slide.title, BODY_WIDTH, size) <= 2), sizes[-1])
        title = page.shapes.title.text_frame.paragraphs[0]
        _fill(title, Paragraph((Span(slide.title, bold=True),)), size, look.ACCENT)
        if not cover and not look.right_to_left(slide.title):
            title.alignment = PP_ALIGN.LEFT
        _body(page, slide, cover)
        left = slide.text_width + GAP if slide.body else 0
        _pictures(page, slide.pictures, _LEFT + left, BODY_WIDTH - left)
        if slide.notes:
            page.notes_slide.notes_text_frame.text = slide.notes
    output = BytesIO()
    deck.save(output)
    return output.getvalue()


def _blank() -> Any:
    deck: Any = Presentation()
    deck.core_properties.author = deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    # The library's template is 4:3. Layouts inherit from the master, so every place is noted before any is moved.
    shapes = [shape for holder in (deck.slide_master, *deck.slide_layouts) for shape in holder.placeholders]
    for shape, place in [(s, (s.left.pt * 4 / 3, s.top.pt, s.width.pt * 4 / 3, s.height.pt)) for s in shapes]:
        _move(shape, *place)
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    deck.element.find(qn("p:sldSz")).attrib.pop("type", None)
    return deck


def _move(shape: Any, *place: float) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, place)


def _body(page: Any, slide: Slide, cover: bool) -> None:
    unused = page.placeholders[1]
    top: float = _TOP
    for _, group in groupby(slide.body, type):
        blocks = list(group)
        if paragraphs := [block for block in blocks if isinstance(block, Paragraph)]:
            shape, unused = unused or page.shapes.add_textbox(0, 0, 0, 0), None
            needed = sum(height(block, slide.text_width, slide.size) for block in paragraphs)
            if not cover:
                last = blocks[-1] is slide.body[-1]
                _move(shape, _LEFT, top, slide.text_width, max(_TOP + BODY_HEIGHT - top, needed) if last else needed)
            _text(shape.text_frame, paragraphs, 22 if cover else slide.size, "595959" if cover else None)
            top += needed
        for table in (block for block in blocks if isinstance(block, TableBlock)):
            _table(page, table, top + GAP / 2, slide)
            top += height(table, slide.text_width, slide.size)
    if unused is not None:
        unused.element.getparent().remove(unused.element)  # It would show "Click to add text".


def _text(frame: Any, blocks: list[Paragraph], size: int, colour: str | None) -> None:
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    starts: dict[int, int] = {}
    for index, block in enumerate(blocks):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        paragraph.level = min(max(block.depth - 1, 0), 8)
        paragraph.space_before = Pt(size * 0.4 if index else 0)
        _fill(paragraph, block, size, look.ACCENT if block.heading else colour)
        properties = paragraph._p.get_or_add_pPr()
        properties.set("marL", str(Pt(INDENT * block.depth)))
        properties.set("indent", str(Pt(0 if block.marker is None else -INDENT)))
        # PowerPoint counts on while neighbours have the same start, and starts again after anything else.
        numbered = isinstance(block.marker, int)
        starts = {depth: start for depth, start in starts.items() if depth < block.depth + numbered}
        if isinstance(block.marker, int):
            start = starts.setdefault(block.depth, min(max(block.marker, 1), 32767))
            tag, attributes = "a:buAutoNum", {"type": "arabicPeriod", "startAt": str(start)}
        else:
            tag, attributes = ("a:buChar", {"char": "•"}) if block.marker else ("a:buNone", {})
        properties.append(properties.makeelement(qn(tag), attributes))


def _fill(paragraph: Any, block: Paragraph, size: int, colour: str | None = None) -> None:
    if look.right_to_left(block.text):
        paragraph._p.get_or_add_pPr().set("rtl", "1")
        paragraph.alignment = PP_ALIGN.RIGHT
    for span in block.spans:
        for index, line in enumerate(span.text.split("\n")):
            if index:
                paragraph.add_line_break()
            run = paragraph.add_run()
            run.text, run.font.size = line, Pt(size)
            run.font.bold, run.font.italic = span.bold or bool(block.heading), span.italic or block.quoted
            if span.struck:
                run.font._element.set("strike", "sngStrike")
            if colour:
                run.font.color.rgb = RGBColor.from_string(colour)  # type: ignore[no-untyped-call]
            if span.code:
                run.font.name = look.MONOSPACE
            if span.link:
                run.hyperlink.address = span.link


def _table(page: Any, block: TableBlock, top: float, slide: Slide) -> None:
    width, heights = slide.text_width, row_heights(block, slide.text_width, slide.size)
    place = map(Pt, (_LEFT, top, width, sum(heights)))
    table = page.shapes.add_table(len(block.rows), len(block.alignments), *place).table
    for column, share in zip(table.columns, block.shares(), strict=True):
        column.width = Pt(width * share)
    for row, cells, row_height in zip(table.rows, block.rows, heights, strict=True):
        row.height = Pt(row_height)
        for cell, content, alignment in zip(row.cells, cells, block.alignments, strict=True):
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = _ALIGNMENTS.get(alignment)
            # An empty cell would otherwise hold its row at the height of 18-point type.
            _fill(paragraph, content if content.text else Paragraph((Span(" "),)), table_size(slide.size))


def _pictures(page: Any, pictures: Sequence[DocumentPicture], left: float, width: float) -> None:
    """In a grid, each in the middle of its cell."""
    if not pictures:
        return
    columns = min(max(round(sqrt(len(pictures) * width / BODY_HEIGHT / 1.4)), 1), len(pictures))
    cell_width, cell_height = width / columns, BODY_HEIGHT / ceil(len(pictures) / columns)
    for index, picture in enumerate(pictures):
        size = picture.fitted(cell_width * 0.96, cell_height * 0.96)
        x = left + (index % columns + 0.5) * cell_width - size[0] / 2
        y = _TOP + (index // columns + 0.5) * cell_height - size[1] / 2
        shape = page.shapes.add_picture(BytesIO(picture.data), *map(Pt, (x, y, *size)))
        shape.element.nvPicPr.cNvPr.set("descr", picture.caption)
