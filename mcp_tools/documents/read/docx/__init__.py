"""A Word document as Markdown, with tracked changes accepted. Headers, footers, notes and comments follow the body."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from textwrap import shorten

from mcp_tools.documents.read.docx.story import NoteMarks, Story
from mcp_tools.documents.read.docx.styles import Styles
from mcp_tools.documents.read.layout import boundary
from mcp_tools.documents.read.office.package import Element, PackagePart, main_part

_QUOTED_CHARS = 80


def read(path: Path) -> Iterator[str]:
    with main_part(path) as document:
        styles, marks = Styles(document), NoteMarks()

        def text_of(element: Element, part: PackagePart) -> str:
            return "".join(Story(part, styles, marks).blocks(element)).strip()

        yield from Story(document, styles, marks).blocks(document.root)
        for kind in ("header", "footer"):
            yield _section(kind, dict.fromkeys(text_of(part.root, part) for part in document.linked(kind)))
        for kind in ("footnote", "endnote"):
            notes = (
                f"{marks.of(kind, note.get('id'))}: {text}"
                for part in document.linked(f"{kind}s")
                for note in part.root.iterfind(kind)
                if (text := text_of(note, part))
            )
            yield _section(f"{kind}s", notes)
        for part in document.linked("comments"):
            quoted = _commented_text(document.root)
            comments = (f"{_about(each, quoted)}: {text_of(each, part)}" for each in part.root.iterfind("comment"))
            yield _section("comments", comments)


def _section(name: str, texts: Iterable[str]) -> str:
    text = "\n".join(filter(None, texts))
    return text and f"{boundary(name.capitalize())}{text}\n"


def _commented_text(document: Element) -> dict[str, str]:
    """The words that each comment is attached to, by the comment's id."""
    quoted: dict[str, str] = {}
    reading: set[str] = set()
    for element in document.iter("commentRangeStart", "commentRangeEnd", "t", "p", "vertAlign"):
        if element.tag == "commentRangeStart":
            reading.add(element.get("id"))
        elif element.tag == "commentRangeEnd":
            reading.discard(element.get("id"))
        for comment in reading:
            # A space keeps paragraphs apart, and raised digits from the number before them.
            quoted[comment] = quoted.get(comment, "") + (element.text or "" if element.tag == "t" else " ")
    return quoted


def _about(comment: Element, quoted: dict[str, str]) -> str:
    author, words = comment.get("author"), shorten(quoted.get(comment.get("id"), ""), _QUOTED_CHARS, placeholder="…")
    return "Comment" + (f" by {author}" if author else "") + (f' on "{words}"' if words else "")
