"""A presentation as Markdown, slide by slide, with its notes and comments."""

from collections.abc import Iterator
from pathlib import Path

from mcp_tools.documents.read.layout import boundary, mark
from mcp_tools.documents.read.office.drawings import paragraphs, shapes
from mcp_tools.documents.read.office.package import Element, PackagePart, main_part, value


def read(path: Path) -> Iterator[str]:
    with main_part(path) as deck:
        people = deck.all("commentAuthors", "cmAuthor") + deck.all("authors", "author")
        authors = {person.get("id"): person.get("name") for person in people}
        entries = deck.root.findall("sldIdLst/sldId")
        templates_read: set[str] = set()
        for number, entry in enumerate(entries, 1):
            slide = deck.follow(entry.get("link-id"))
            yield boundary(f"Slide {number} of {len(entries)}" + " (hidden)" * bool(slide and _is_off(slide, "show")))
            if not slide:
                yield f"{mark('not read', 'the slide is missing from the file')}\n"
                continue
            yield from _slide(slide)
            yield from _template(slide, templates_read)
            yield from _notes(slide)
            yield from _comments(slide, authors)


def _slide(slide: PackagePart) -> Iterator[str]:
    elements = slide.root.findall("cSld/spTree/*")
    title = next((shape for shape in elements if _placeholder(shape) in ("title", "ctrTitle")), None)
    if title is not None and (words := "".join(shapes([title], slide)).split()):
        yield f"# {' '.join(words)}\n"
    if slide.root.find("cSld/bg//blip") is not None:
        yield f"{mark('image', 'background')}\n"
    last = ""
    for text in shapes((shape for shape in elements if shape is not title), slide):
        # Two tables with no line between them would be read as one.
        yield "\n" * (last.endswith("|\n") and text.startswith("|")) + text
        last = text


def _template(part: PackagePart, already_read: set[str]) -> Iterator[str]:
    """Words that a layout or a master puts on its slides, given with the first slide that shows them."""
    if _is_off(part, "showMasterSp"):
        return
    for template in part.linked("slideLayout") if part.root.tag == "sld" else part.linked("slideMaster"):
        if template.name not in already_read:
            already_read.add(template.name)
            fixed = (shape for shape in template.root.iter("sp") if _placeholder(shape) is None)
            yield from (paragraphs(shape.find("txBody"), template) for shape in fixed)
            yield from _template(template, already_read)


def _notes(slide: PackagePart) -> Iterator[str]:
    for notes in slide.linked("notesSlide"):
        typed = (shape for shape in notes.root.iter("sp") if _placeholder(shape) in ("body", None))
        if text := "".join(shapes(typed, notes)):
            yield f"Notes: {text}"


def _comments(slide: PackagePart, authors: dict[str, str]) -> Iterator[str]:
    for part in slide.linked("comments"):
        for comment in part.root.iter("cm", "reply"):
            text = comment.findtext("text") or paragraphs(comment.find("txBody"), part)
            author = authors.get(comment.get("authorId"))
            yield f"Comment{f' by {author}' if author else ''}: {' '.join(text.split())}\n"


def _placeholder(shape: Element) -> str | None:
    return None if shape.find("*/nvPr/ph") is None else value(shape, "*/nvPr/ph", "type")


def _is_off(part: PackagePart, setting: str) -> bool:
    return part.root.get(setting) in ("0", "false")
