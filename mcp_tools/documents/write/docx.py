"""Blocks as a Word document, in Word's own styles and lists, so that it can be edited further."""

from io import BytesIO
from typing import Any

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from mcp_tools.documents.write import look
from mcp_tools.documents.write.blocks import Block, Code, Paragraph, Span, TableBlock
from mcp_tools.documents.write.pictures import DocumentPicture

_WIDTH = Mm(166)
_PICTURE_ROOM = (_WIDTH.pt, 300)
_INDENT = 24
_LIST_LEVELS = 9
_ALIGNMENTS = {"center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
_LANGUAGES = {"zh": "zh-CN", "ja": "ja-JP", "ko": "ko-KR"}


def write_docx(blocks: list[Block]) -> bytes:
    document = _blank("".join(block.text for block in blocks if isinstance(block, Paragraph)))
    lists = _Lists(document)
    for block in blocks:
        match block:
            case Paragraph():
                _paragraph(document, block, lists)
            case TableBlock():
                _table(document, block)
            case Code():
                _run(document.add_paragraph(), Span(block.text, code=True))
            case DocumentPicture():
                _picture(document, block)
            case _:
                border = _xml("pBdr", f'<w:bottom w:val="single" w:sz="4" w:color="{look.LINE}"/>')
                document.add_paragraph()._p.get_or_add_pPr().append(border)
    output = BytesIO()
    document.save(output)
    return output.getvalue()


def _xml(tag: str, inside: str = "", attributes: str = "") -> Any:
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}>{inside}</w:{tag}>")


def _blank(text: str) -> Any:
    document: Any = Document()
    document.core_properties.author = document.core_properties.comments = ""
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Mm(22)
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Normal"].paragraph_format.space_after = Pt(8)
    for level, size in enumerate((20, 15, 12, 11, 11, 11), 1):
        style = document.styles[f"Heading {level}"]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(look.ACCENT)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(14), Pt(4)
    for language in document.styles.element.xpath("w:docDefaults//w:lang"):
        language.set(qn("w:eastAsia"), _LANGUAGES[look.east_asian_language(text)])
    for language in document.settings.element.xpath("w:themeFontLang"):
        language.set(qn("w:eastAsia"), _LANGUAGES[look.east_asian_language(text)])
    return document


class _Lists:
    """Word counts on through a document unless each numbered list has a definition of its own."""

    def __init__(self, document: Any) -> None:
        self._numbering = document.part.numbering_part.element
        self._bullets = self._define("bullet", 1)
        self._open: dict[int, tuple[int, int]] = {}
        """For each depth, the list's id and the number that its next item would get."""

    def id_for(self, block: Paragraph) -> int:
        self._open = {depth: entry for depth, entry in self._open.items() if depth <= block.depth}
        if not isinstance(block.marker, int):
            return self._bullets
        identity, expected = self._open.get(block.depth, (0, -1))
        if block.marker != expected:
            identity = self._define("decimal", block.marker)
        self._open[block.depth] = (identity, block.marker + 1)
        return identity

    def _define(self, kind: str, start: int) -> int:
        levels = "".join(
            f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/>'
            f'<w:lvlText w:val="{"•" if kind == "bullet" else f"%{level + 1}."}"/>'
            f'<w:pPr><w:ind w:left="{Pt(_INDENT * (level + 1)).twips}" w:hanging="360"/></w:pPr></w:lvl>'
            for level in range(_LIST_LEVELS)
        )
        abstract = 100 + len(self._numbering)
        self._numbering.insert(0, _xml("abstractNum", levels, f'w:abstractNumId="{abstract}"'))
        return int(self._numbering.add_num(abstract).numId)


def _paragraph(document: Any, block: Paragraph, lists: _Lists) -> None:
    paragraph = document.add_paragraph()
    if block.heading:
        paragraph.style = f"Heading {block.heading}"
        document.core_properties.title = document.core_properties.title or block.text[:255]
    elif block.marker is not None:
        paragraph.style = "List Bullet" if block.marker == "bullet" else "List Number"
        numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_ilvl().val = min(block.depth, _LIST_LEVELS) - 1
        numbering.get_or_add_numId().val = lists.id_for(block)
    elif block.depth or block.quoted:
        paragraph.style = "Quote" if block.quoted else "Normal"
        paragraph.paragraph_format.left_indent = Pt(_INDENT * (block.depth + block.quoted))
    _fill(paragraph, block)


def _fill(paragraph: Any, block: Paragraph) -> None:
    if look.right_to_left(block.text):
        paragraph._p.get_or_add_pPr().insert_element_before(_xml("bidi"), "w:spacing", "w:ind", "w:jc")
    for span in block.spans:
        _run(paragraph, span)


def _run(paragraph: Any, span: Span) -> None:
    run = paragraph.add_run(span.text)
    for name, wanted in (("bold", span.bold), ("italic", span.italic), ("strike", span.struck)):
        if wanted:
            setattr(run.font, name, True)
    if look.right_to_left(span.text):
        run.font.rtl, run.font.cs_bold, run.font.cs_italic = True, span.bold or None, span.italic or None
    if span.code:
        run.font.name, run.font.size = look.MONOSPACE, Pt(9.5)
    if span.link:
        run.font.underline, run.font.color.rgb = True, RGBColor.from_string(look.LINK)
        link = OxmlElement("w:hyperlink")
        link.set(qn("r:id"), paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        link.append(run._r)
        paragraph._p.append(link)


def _table(document: Any, block: TableBlock) -> None:
    table = document.add_table(0, len(block.alignments), "Table Grid")
    table.autofit = False
    size = Pt(min(max(round(_WIDTH.pt / sum(block.narrowest()) / 0.58), 6), 10))
    for column, share in zip(table.columns, block.shares(), strict=True):
        column.width = int(_WIDTH * share)
    for index, cells in enumerate(block.rows):
        row = table.add_row()
        if index == 0:
            row._tr.get_or_add_trPr().append(_xml("tblHeader"))
        for cell, content, alignment in zip(row.cells, cells, block.alignments, strict=True):
            if index == 0:
                cell._tc.get_or_add_tcPr().append(_xml("shd", attributes=f'w:val="clear" w:fill="{look.TINT}"'))
            paragraph = cell.paragraphs[0]
            paragraph.alignment = _ALIGNMENTS.get(alignment)
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(3)
            _fill(paragraph, content)
            for run in paragraph.runs:
                run.font.size = size
    # Without a paragraph between them, Word would join this table to the next.
    document.add_paragraph().paragraph_format.space_after = Pt(0)


def _picture(document: Any, picture: DocumentPicture) -> None:
    paragraph = document.add_paragraph()
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
    paragraph.add_run().add_picture(BytesIO(picture.data), width=Pt(picture.fitted(*_PICTURE_ROOM)[0]))
    if picture.caption:
        paragraph.paragraph_format.keep_with_next = True
        document.add_paragraph(picture.caption, "Caption").alignment = WD_ALIGN_PARAGRAPH.CENTER
