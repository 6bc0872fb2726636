"""A Word document as Markdown. It walks the XML, because python-docx skips tracked insertions, text boxes and forms."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

from mcp_tools.documents.read.layout import boundary, table

_SKIPPED = {"del", "moveFrom", "Fallback", "pPr"}
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SIDE_PARTS = ("header", "footer", "footnotes", "endnotes", "comments")


def read(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        document = Document(file)
    walk = _Walk(document)
    yield from walk.blocks(document.element.body)
    for kind in _SIDE_PARTS:
        texts = (walk.text_of_part(part) for part in _parts(document.part, kind))
        if text := "\n".join(dict.fromkeys(filter(None, texts))):
            yield f"{boundary(kind.capitalize())}{text}\n"


def _parts(part: Any, kind: str) -> list[Any]:
    return [link.target_part for link in part.rels.values() if link.reltype.endswith(f"/{kind}")]


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: Any, path: str) -> str | None:
    found = None if element is None else element.find(path, nsmap)
    return None if found is None else str(found.get(qn("w:val")))


class _Walk:
    def __init__(self, document: Any) -> None:
        self._part = document.part
        self._styles = {style.style_id: style.element for style in document.styles}
        self._numbering = next((part.element for part in _parts(document.part, "numbering")), None)
        self._counts: Counter[tuple[int, int]] = Counter()

    def text_of_part(self, part: Any) -> str:
        self._part = part
        return "".join(self.blocks(parse_xml(part.blob))).strip()

    def blocks(self, parent: Any) -> Iterator[str]:
        in_list = False
        for child in parent:
            name = _name(child)
            if name == "p":
                if text := self._inline(child).strip():
                    marker = self._marker(child)
                    item = marker.endswith(("- ", ". "))
                    yield "\n" * (not (item and in_list)) + f"{marker}{text}\n"
                    in_list = item
            elif name == "tbl":
                yield "\n" + table([self._cells(row) for row in self._within(child, "tr")])
                in_list = False
            elif name in ("footnote", "endnote"):
                if text := "".join(self.blocks(child)).strip():
                    yield f"[^{child.get(qn('w:id'))}]: {text}\n"
            elif name not in _SKIPPED:
                yield from self.blocks(child)

    def _within(self, parent: Any, name: str) -> Iterator[Any]:
        """The nearest descendants of that name: a form control may wrap a row or a cell."""
        for child in parent:
            yield from [child] if _name(child) == name else self._within(child, name)

    def _cells(self, row: Any) -> list[str]:
        cells = [""] * min(int(_value(row, "w:trPr/w:gridBefore") or 0), 63)
        for cell in self._within(row, "tc"):
            span = min(int(_value(cell, "w:tcPr/w:gridSpan") or 1), 63)  # Word allows 63 columns.
            cells += ["".join(self.blocks(cell))] + [""] * (span - 1)
        return cells

    def _inline(self, element: Any) -> str:
        name = _name(element)
        if name in _SKIPPED:
            return ""
        if name == "t":
            return element.text or ""
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        if name in ("footnoteReference", "endnoteReference"):
            return f"[^{element.get(qn('w:id'))}]"
        if name == "txbxContent":
            return "".join(self.blocks(element))
        text = "".join(map(self._inline, element))
        if name == "drawing" and element.find(".//a:blip", nsmap) is not None:
            description = element.find(".//wp:docPr", nsmap).get("descr")
            return (f"[image: {description}]" if description else "[image]") + text
        if name == "hyperlink" and (link := self._part.rels.get(element.get(qn("r:id")))):
            return text if text == link.target_ref else f"[{text}]({link.target_ref})"
        return text

    def _marker(self, paragraph: Any) -> str:
        style = self._styles.get(_value(paragraph, "w:pPr/w:pStyle"))
        # A style's name is English in every edition of Word; its id is not.
        style_name = (_value(style, "w:name") or "").lower()
        if heading := re.fullmatch(r"title|heading (\d)", style_name):
            return "#" * int(heading[1] or 1) + " "
        numbering = _value(paragraph, "w:pPr/w:numPr/w:numId") or _value(style, "w:pPr/w:numPr/w:numId")
        if numbering in (None, "0") or self._numbering is None:
            return ""
        depth = min(int(_value(paragraph, "w:pPr/w:numPr/w:ilvl") or 0), 8)
        return "  " * depth + self._bullet(int(str(numbering)), depth)

    def _bullet(self, numbering: int, depth: int) -> str:
        assert self._numbering is not None
        instance = self._numbering.find(f"w:num[@w:numId='{numbering}']", nsmap)
        abstract = _value(instance, "w:abstractNumId")
        level = self._numbering.find(f"w:abstractNum[@w:abstractNumId='{abstract}']/w:lvl[@w:ilvl='{depth}']", nsmap)
        for deeper in range(depth + 1, 9):
            del self._counts[numbering, deeper]
        if _value(level, "w:numFmt") in (None, "bullet", "none"):
            return "- "
        start = _value(instance, f"w:lvlOverride[@w:ilvl='{depth}']/w:startOverride") or _value(level, "w:start")
        self._counts[numbering, depth] += 1
        return f"{int(start or 1) + self._counts[numbering, depth] - 1}. "
