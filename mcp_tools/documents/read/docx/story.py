"""The paragraphs and tables of one part of a Word document: its body, a header, a note."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from mcp_tools.documents.read.counters import counter
from mcp_tools.documents.read.docx.styles import Styles
from mcp_tools.documents.read.layout import mark
from mcp_tools.documents.read.office.drawings import graphic, picture
from mcp_tools.documents.read.office.equations import equation
from mcp_tools.documents.read.office.package import Element, PackagePart, is_on, value
from mcp_tools.documents.read.office.runs import Run, RunFormat, in_font, joined, symbol
from mcp_tools.documents.read.tables import Merge, merged_table

_SKIPPED = {"del", "moveFrom", "pPr", "rPr", "sdtPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SHAPES = ("pic", "wsp", "wgp", "wpc")
_MAX_COLUMNS = 63


class NoteMarks:
    """Word numbers notes in the order of their marks, and endnotes in Roman figures."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def of(self, kind: str, note_id: str) -> str:
        numbers = self._numbers[kind]
        return f"[^{counter(numbers.setdefault(note_id, len(numbers) + 1), 'i' if kind == 'endnote' else '1')}]"


@dataclass
class _Field:
    """A field runs over many runs: first its code, then the result that the page shows."""

    code: str = ""
    in_result: bool = False


class Story:
    def __init__(self, part: PackagePart, styles: Styles, marks: NoteMarks) -> None:
        self._part, self._styles, self._marks = part, styles, marks
        self._fields: list[_Field] = []

    def blocks(self, parent: Element) -> Iterator[str]:
        in_list = False
        carried: list[Run] = []
        for child in _nearest(parent, "p", "tbl", "altChunk", "oMathPara"):
            if child.tag == "p":
                carried += self._runs(child, child, RunFormat())
                # A field whose code never ends must not hide the rest of the document.
                self._fields = [field for field in self._fields if field.in_result]
                if _runs_on(child):
                    continue
            text, carried = joined(carried).strip(), []
            was_in_list, in_list = in_list, False
            if child.tag != "p":
                yield f"\n{text}\n" * bool(text) + f"\n{self._block(child)}"
                continue
            depth, label = self._styles.next_label(child)
            if not text:
                in_list = was_in_list
            elif level := self._styles.heading_level(child):
                yield f"\n{'#' * level} {f'{label} ' * (label not in ('', '-'))}{text}\n"
            elif in_list := bool(label):
                yield "\n" * (not was_in_list) + f"{'  ' * depth}{label} {text}\n"
            else:
                yield f"\n{text}\n"
        if text := joined(carried).strip():
            yield f"\n{text}\n"

    def _block(self, element: Element) -> str:
        if element.tag == "tbl":
            return self._table(element)
        return f"{mark('not read', 'embedded document') if element.tag == 'altChunk' else equation(element)}\n"

    def _table(self, table: Element) -> str:
        rows: list[list[str]] = []
        merges: list[Merge] = []
        above: dict[int, int] = {}
        for row in (row for row in _nearest(table, "tr") if row.find("trPr/del") is None):
            cells = [""] * min(int(value(row, "trPr/gridBefore") or 0), _MAX_COLUMNS)
            for cell in _nearest(row, "tc"):
                top, left, span = len(rows), len(cells), min(int(value(cell, "tcPr/gridSpan") or 1), _MAX_COLUMNS)
                goes_on = cell.find("tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"
                if goes_on and left in above:
                    merges[above[left]] = merges[above[left]]._replace(bottom=top)
                else:
                    above[left] = len(merges)
                    merges.append(Merge(top, left, top, left + span - 1))
                cells += ["".join(self.blocks(cell))] + [""] * (span - 1)
            rows.append(cells)
        return merged_table(rows, merges)

    def _runs(self, parent: Element, paragraph: Element, look: RunFormat) -> Iterator[Run]:
        for element in parent:
            if element.tag in _SKIPPED:
                continue
            if (text := self._text(element)) is not None:
                if all(field.in_result for field in self._fields):
                    target = next(filter(None, (_link_in(field.code) for field in self._fields)), look.link)
                    is_text = element.tag in ("t", "sym", "noBreakHyphen")
                    yield Run(text, look._replace(link=target) if is_text else RunFormat(link=target))
            elif element.tag == "AlternateContent":
                choices = (list(self._runs(choice, paragraph, look)) for choice in element)
                yield from next(filter(None, choices), [])
            elif element.tag == "ruby":
                base, reading = (joined(self._runs(element.find(name), paragraph, look)) for name in ("rubyBase", "rt"))
                yield Run(f"{base}({reading})")
            else:
                yield from self._runs(element, paragraph, self._look_within(element, paragraph, look))

    def _look_within(self, element: Element, paragraph: Element, look: RunFormat) -> RunFormat:
        if element.tag == "r":
            return self._styles.look(element, paragraph)._replace(link=look.link)
        if element.tag == "hyperlink" and (target := self._part.url(element.get("link-id"))):
            return look._replace(link=target + (f"#{element.get('anchor')}" if element.get("anchor") else ""))
        return look._replace(link=_link_in(element.get("instr", ""))) if element.tag == "fldSimple" else look

    def _text(self, element: Element) -> str | None:
        """None for an element that only holds others."""
        match element.tag:
            case "t":
                return in_font(element.text or "", value(element.getparent(), "rPr/rFonts", "ascii"))
            case "sym":
                return symbol(int(element.get("char", "F0"), 16), element.get("font", ""))
            case "footnoteReference" | "endnoteReference":
                return self._marks.of(element.tag.removesuffix("Reference"), element.get("id"))
            case "oMath" | "oMathPara":
                return equation(element)
            case "fldChar" | "instrText":
                return self._follow_field(element)
            case "txbxContent":
                return "".join(Story(self._part, self._styles, self._marks).blocks(element))
            case "drawing" | "pict" | "object":
                return self._drawing(element)
        return _CHARACTERS.get(element.tag)

    def _follow_field(self, element: Element) -> str:
        step = element.get("fldCharType")
        if step == "begin":
            form = _form_value(element)
            # A box or a list of a form has no result, and shows its value at once.
            self._fields.append(_Field(in_result=bool(form)))
            return form
        if self._fields and step == "end":
            self._fields.pop()
        elif self._fields:
            self._fields[-1].code += element.text or ""
            self._fields[-1].in_result |= step == "separate"
        return ""

    def _drawing(self, drawing: Element) -> str:
        if program := value(drawing, "OLEObject", "ProgID"):
            return mark("not read", f"embedded {program}")
        data = drawing.find("*/graphic/graphicData")
        if data is not None and not any(child.tag in _SHAPES for child in data):
            return f"\n{graphic(data, self._part)}"
        texts = []
        for element in _nearest(drawing, "txbxContent", "pic", "imagedata", "blipFill", "textpath", "graphicFrame"):
            if element.tag == "txbxContent":
                texts.append(self._text(element) or "")
            elif element.tag == "textpath":
                texts.append(f"\n{element.get('string')}\n" if element.get("string") else "")
            elif element.tag == "graphicFrame":
                texts.append(f"\n{graphic(element.find('.//graphicData'), self._part)}")
            else:
                described = value(drawing, "*/docPr", "descr") or element.getparent().get("alt", "")
                texts.append(picture(element, described))
        return "".join(texts) or mark("drawing", value(drawing, "*/docPr", "descr"))


def _nearest(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants of those names: a form control may wrap a paragraph, a row or a cell."""
    for child in parent[:1] if parent.tag == "AlternateContent" else parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _nearest(child, *tags)


def _runs_on(paragraph: Element) -> bool:
    """A drop cap is stored as a paragraph of its own, and deleting a paragraph's mark joins it to the next."""
    is_drop_cap = value(paragraph, "pPr/framePr", "dropCap", "none") != "none"
    return is_drop_cap or any(paragraph.find(f"pPr/rPr/{change}") is not None for change in ("del", "moveFrom"))


def _link_in(field_code: str) -> str | None:
    found = re.match(r'\s*HYPERLINK\s+(?:"([^"]+)"|([^\\\s]\S*))', field_code)
    return (found[1] or found[2]) if found else None


def _form_value(field: Element) -> str:
    if (box := field.find("ffData/checkBox")) is not None:
        state = value(box, "default") if box.find("checked") is None else value(box, "checked", default="1")
        return "☒" if is_on(state) else "☐"
    entries = [entry.get("val", "") for entry in field.iterfind("ffData/ddList/listEntry")]
    chosen = int(value(field, "ffData/ddList/result") or 0)
    return "".join(entries[chosen : chosen + 1])
