"""Markdown or plain text as a flat list of blocks, which the PDF, DOCX and PPTX writers each lay out."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from mcp_tools.documents.write.input import printable, unwrapped
from mcp_tools.documents.write.pictures import PLACEHOLDER, DocumentPicture, DocumentPictures


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str | None = None


@dataclass(frozen=True)
class Paragraph:
    spans: tuple[Span, ...] = ()
    heading: int = 0
    depth: int = 0
    """How many lists it is inside."""
    marker: int | Literal["bullet"] | None = None
    """Only the first paragraph of a list item has one."""
    quoted: bool = False

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class TableBlock:
    rows: tuple[tuple[Paragraph, ...], ...]
    """The first is the header."""
    alignments: tuple[str, ...]

    def narrowest(self) -> list[int]:
        """The characters that each column needs, padding included, so that no word or number is cut."""
        words = (
            [len(word) for cell in column for word in cell.text.split()] for column in zip(*self.rows, strict=True)
        )
        return [min(max(lengths, default=0), 20) + 2 for lengths in words]

    def shares(self) -> list[float]:
        """Each column's part of the width: what it needs, and of the rest more for a column of long texts."""
        narrowest = self.narrowest()
        spare = max(_LINE_CHARACTERS - sum(narrowest), 0)
        wishes = [min(max(len(cell.text) for cell in column), 60) + 2 for column in zip(*self.rows, strict=True)]
        widths = [need + spare * wish / sum(wishes) for need, wish in zip(narrowest, wishes, strict=True)]
        return [width / sum(widths) for width in widths]


@dataclass(frozen=True)
class HorizontalRule:
    pass


Block = Paragraph | Code | TableBlock | DocumentPicture | HorizontalRule

_LINE_CHARACTERS = 75
_EMPHASIS: dict[str, dict[str, Any]] = {"strong": {"bold": True}, "em": {"italic": True}, "s": {"struck": True}}
_LINK = re.compile(r"(https?|mailto):\S{1,2000}$")


def parse(content: str, pictures: DocumentPictures, *, markdown: bool = True) -> list[Block]:
    content = printable(content)
    if not markdown:
        paragraphs = (_placed(Span(text), pictures) for text in re.split(r"\n\s*\n", content.strip("\n")))
        return [block for parts in paragraphs for block in _split(parts, Paragraph())]
    # Models often type the bullet itself, which Markdown does not know.
    content = re.sub(r"(?m)^( *)• ", r"\1- ", unwrapped(content, "markdown|md"))
    tokens = MarkdownIt("js-default").parse(content)
    return list(_blocks(SyntaxTreeNode(tokens).children, Paragraph(), pictures))


def _blocks(nodes: Iterable[SyntaxTreeNode], setting: Paragraph, pictures: DocumentPictures) -> Iterator[Block]:
    for node in nodes:
        match node.type:
            case "paragraph" | "heading":
                heading = int(node.tag[1]) if node.type == "heading" else 0
                yield from _split(_inline(node, Span(""), pictures), replace(setting, heading=heading))
            case "bullet_list" | "ordered_list":
                for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                    marker: int | Literal["bullet"] = number if node.type == "ordered_list" else "bullet"
                    inner = replace(setting, depth=setting.depth + 1, marker=marker)
                    yield from _blocks(item.children, inner, pictures)
            case "blockquote":
                yield from _blocks(node.children, replace(setting, quoted=True), pictures)
            case "fence" | "code_block":
                yield Code(node.content.rstrip("\n").expandtabs(4))
            case "table":
                yield from _table(node, pictures)
            case "hr":
                yield HorizontalRule()
        setting = replace(setting, marker=None)


def _table(node: SyntaxTreeNode, pictures: DocumentPictures) -> Iterator[Block]:
    """The table, and after it any pictures that its cells named."""
    rows = [row.children for section in node.children for row in section.children]
    parts = [[list(_inline(cell, Span("", bold=cell.type == "th"), pictures)) for cell in row] for row in rows]
    yield TableBlock(
        tuple(tuple(Paragraph(tuple(p for p in cell if isinstance(p, Span))) for cell in row) for row in parts),
        tuple(str(cell.attrs.get("style", "left")).removeprefix("text-align:") for cell in rows[0]),
    )
    yield from (part for row in parts for cell in row for part in cell if isinstance(part, DocumentPicture))


def _inline(parent: SyntaxTreeNode, style: Span, pictures: DocumentPictures) -> Iterator[Span | DocumentPicture]:
    for node in parent.children:
        match node.type:
            case "text":
                yield from _placed(replace(style, text=printable(re.sub(r"<br ?/?>", "\n", node.content))), pictures)
            case "softbreak" | "hardbreak":
                yield replace(style, text="\n")  # An address or a signature keeps its lines.
            case "code_inline":
                yield replace(style, text=node.content, code=True)
            case "link":
                address = str(node.attrs["href"])
                yield from _inline(node, replace(style, link=address if _LINK.match(address) else None), pictures)
            case "image" if _LINK.match(address := str(node.attrs["src"])):
                yield replace(style, text=node.content or address, link=address)  # Nothing is ever fetched.
            case "image":
                yield replace(pictures.named(unquote(address)), caption=node.content)
            case _:
                yield from _inline(node, replace(style, **_EMPHASIS.get(node.type, {})), pictures)


def _placed(span: Span, pictures: DocumentPictures) -> Iterator[Span | DocumentPicture]:
    for index, text in enumerate(PLACEHOLDER.split(span.text)):
        yield pictures.numbered(int(text)) if index % 2 else replace(span, text=text)


def _split(parts: Iterable[Span | DocumentPicture], setting: Paragraph) -> Iterator[Block]:
    """A picture is a block of its own, so it cuts its paragraph in two."""
    for _, group in groupby(parts, type):
        run = list(group)
        yield from (part for part in run if isinstance(part, DocumentPicture))
        spans = [part for part in run if isinstance(part, Span) and part.text]
        while spans and spans[0].text.isspace():
            spans.pop(0)
        while spans and spans[-1].text.isspace():
            spans.pop()
        if spans:
            spans[0] = replace(spans[0], text=spans[0].text.lstrip("\n"))
            spans[-1] = replace(spans[-1], text=spans[-1].text.rstrip("\n"))
            yield replace(setting, spans=tuple(spans))
            setting = replace(setting, marker=None)
