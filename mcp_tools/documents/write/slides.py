"""What goes on which slide, and in what size of type. Viewers do not shrink text until someone edits it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil
from typing import Any
from unicodedata import east_asian_width

from mcp_tools.core.errors import ToolError
from mcp_tools.documents.write.blocks import Code, Paragraph, Span, TableBlock, parse
from mcp_tools.documents.write.input import text_of
from mcp_tools.documents.write.pictures import DocumentPicture, DocumentPictures

BODY_WIDTH, BODY_HEIGHT, GAP, INDENT = 864, 392, 16, 28
"""In points, on a slide of 960 by 540."""
_SIZES = (24, 22, 20, 18, 16, 14, 12)
_CONTINUED_SIZE = 16
_EXAMPLE = '[{"title": "Plan", "content": "- First\\n- Second"}]'


@dataclass(frozen=True)
class Slide:
    title: str
    body: tuple[Paragraph | TableBlock, ...]
    pictures: tuple[DocumentPicture, ...]
    notes: str
    size: int = _SIZES[0]
    continued: bool = False

    @property
    def text_width(self) -> float:
        return BODY_WIDTH * 0.55 if self.pictures else BODY_WIDTH

    @property
    def fits_a_cover(self) -> bool:
        lines = [block.text for block in self.body if isinstance(block, Paragraph) and not block.depth]
        plain = len(lines) == len(self.body) and not self.pictures
        return plain and bool(self.title) and sum(line_count(line, 700, 22) for line in lines) <= 3


def plan(data: Any, pictures: DocumentPictures) -> list[Slide]:
    if isinstance(data, dict):
        data = data.get("slides", [data])
    if not (isinstance(data, list) and data and all(isinstance(entry, dict) for entry in data)):
        raise ToolError(f"slides_content_str must be a list with an object for each slide. Example: {_EXAMPLE}")
    slides = [_slide(number, entry, pictures) for number, entry in enumerate(data, 1)]
    unplaced = pictures.unplaced()
    free = [index for index, slide in enumerate(slides) if not slide.pictures]
    if len(free) > len(unplaced) and slides[0].fits_a_cover:
        free.pop(0)
    for order, picture in enumerate(unplaced):
        index = free[order] if order < len(free) else -1
        slides[index] = replace(slides[index], pictures=(*slides[index].pictures, picture))
    return [fitted for slide in slides for fitted in _fitted(slide)]


def _slide(number: int, entry: dict[str, Any], pictures: DocumentPictures) -> Slide:
    # Dropping a key would drop words that the caller believes are in the file.
    if unknown := [str(key) for key in entry if entry[key] and key not in ("title", "subtitle", "content", "notes")]:
        raise ToolError(f"Slide {number} has {', '.join(unknown)}; a slide takes title, content and notes.")
    blocks = parse(f"{text_of(entry.get('subtitle'))}\n\n{_markdown(entry.get('content'))}", pictures)
    body: list[Paragraph | TableBlock] = []
    for block in blocks:
        if isinstance(block, Code):
            body += [Paragraph((Span(line, code=True),)) for line in block.text.split("\n")]
        elif isinstance(block, Paragraph | TableBlock):
            body.append(block)
    placed = tuple(block for block in blocks if isinstance(block, DocumentPicture))
    return Slide(text_of(entry.get("title")), tuple(body), placed, _markdown(entry.get("notes")))


def _markdown(content: Any, depth: int = 0) -> str:
    """A list is the slide's bullets."""
    if not isinstance(content, list):
        return text_of(content)
    return "\n".join(
        _markdown(item, depth + 1)
        if isinstance(item, list)
        else f"{'  ' * depth}- {text_of(item).removeprefix('- ').removeprefix('• ')}"
        for item in content
    )


def _fitted(slide: Slide) -> Iterator[Slide]:
    """The slide in the largest type that fits, or several slides if none does."""
    for size in _SIZES:
        if sum(height(block, slide.text_width, size) for block in slide.body) <= BODY_HEIGHT:
            yield replace(slide, size=size)
            return
    slide, body = replace(slide, size=_CONTINUED_SIZE), list(slide.body)
    following = replace(slide, title=f"{slide.title} (continued)".strip(), pictures=(), notes="", continued=True)
    while body:
        taken: list[Paragraph | TableBlock] = []
        room: float = BODY_HEIGHT
        while body and height(body[0], slide.text_width, slide.size) <= room:
            taken.append(body.pop(0))
            room -= height(taken[-1], slide.text_width, slide.size)
        if body and (not taken or room > BODY_HEIGHT / 2):
            head, *body[:1] = _cut(body[0], slide.text_width, room, slide.size)
            taken.append(head)
        yield replace(slide, body=tuple(taken))
        slide = following


def _cut(block: Paragraph | TableBlock, width: float, room: float, size: int) -> list[Paragraph | TableBlock]:
    """The rows or words that fit in the room, at least one, and then the rest if there is any."""
    if isinstance(block, TableBlock):
        header, *rows = block.rows
        count = 1
        while count < len(rows) and height(replace(block, rows=block.rows[: count + 2]), width, size) <= room:
            count += 1
        return [replace(block, rows=(header, *part)) for part in (rows[:count], rows[count:]) if part] or [block]
    words = [replace(span, text=word) for span in block.spans for word in _words(span.text)]
    count = 1
    while count < len(words) and height(replace(block, spans=tuple(words[: count + 1])), width, size) <= room:
        count += 1
    head, rest = replace(block, spans=tuple(words[:count])), replace(block, spans=tuple(words[count:]), marker=None)
    return [head, rest] if rest.spans else [head]


def _words(text: str) -> list[str]:
    # Some scripts have no spaces.
    return re.findall(r"\S{1,20} ?|\s", text)


def height(block: Paragraph | TableBlock, width: float, size: int) -> float:
    if isinstance(block, TableBlock):
        return sum(row_heights(block, width, size)) + GAP
    return (line_count(block.text, width - INDENT * block.depth, size) * 1.2 + 0.4) * size


def table_size(size: int) -> int:
    return max(size * 3 // 4, 10)


def row_heights(table: TableBlock, width: float, size: int) -> list[float]:
    size, shares = table_size(size), table.shares()
    lines = (
        max(line_count(cell.text, width * share, size) for cell, share in zip(row, shares, strict=True))
        for row in table.rows
    )
    return [count * size * 1.2 + 10 for count in lines]


def line_count(text: str, width: float, size: int) -> int:
    """An estimate on the generous side, since the viewer chooses the font."""
    ems = (sum(1.05 if east_asian_width(c) in "WF" else 0.52 for c in line) for line in text.split("\n"))
    return sum(max(ceil(length * size / max(width - 15, size)), 1) for length in ems)
