"""What the report shows of a trial's deliverables."""

import os
import re
import zlib
from collections.abc import Iterator, Sequence
from html import unescape
from pathlib import Path
from typing import Literal, NamedTuple
from zipfile import BadZipFile, ZipFile

from evaluation.records.folder import read_start

Kind = Literal["image", "audio", "video", "pdf", "office", "html", "text", "other", "missing"]

FILES = 40
PICTURES = 8
TEXT = 20_000
MARKUP_BYTES = 300_000

_KINDS: dict[Kind, str] = {
    "image": ".png .jpg .jpeg .gif .webp .bmp .svg",
    "audio": ".wav .mp3 .flac .ogg .m4a",
    "video": ".mp4 .webm .mov",
    "pdf": ".pdf",
    "office": ".docx .pptx .xlsx",
    "html": ".html .htm",
}
_KIND_OF = {suffix: kind for kind, suffixes in _KINDS.items() for suffix in suffixes.split()}
_TAG_AND_TEXT = re.compile(r"<(/?)(?:\w+:)?(\w+)\b([^<>]*)>([^<]*)")


class Preview(NamedTuple):
    path: str
    kind: Kind
    size: int = 0
    text: str = ""
    cut: bool = False


def previews(workspace: Path, deliverables: Sequence[str]) -> list[dict[str, object]]:
    return [_preview(workspace, path)._asdict() for path in deliverables[:FILES]]


def input_pictures(workspace: Path, deliverables: Sequence[str]) -> list[str]:
    """The task's own images. Not SVG, because the report links to these, and an SVG can hold scripts."""
    found = [
        (Path(parent) / name).relative_to(workspace).as_posix()
        for parent, _, names in os.walk(workspace)
        for name in names
        if name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp"))
    ]
    return sorted(set(found) - set(deliverables))[:PICTURES]


def _preview(workspace: Path, relative: str) -> Preview:
    path = workspace / relative
    try:
        if not (path.is_file() and path.resolve().is_relative_to(workspace.resolve())):
            return Preview(relative, "missing")
        size = path.stat().st_size
    except (OSError, ValueError):
        return Preview(relative, "missing")
    kind = _KIND_OF.get(path.suffix.lower(), "text")
    if kind == "office":
        text = _office_text(path)
        return Preview(relative, kind, size, text[:TEXT], len(text) > TEXT)
    if kind in ("text", "html"):
        limit = TEXT if kind == "text" else MARKUP_BYTES
        if b"\0" not in (start := read_start(path, limit)):
            return Preview(relative, kind, size, start.decode("utf-8-sig", errors="replace"), size > limit)
        kind = "other"
    if kind == "pdf" and read_start(path, 5) != b"%PDF-":
        kind = "other"
    return Preview(relative, kind, size)


def _office_text(path: Path) -> str:
    """The bare text, straight from the XML: the tools' readers are too slow for the documents of a whole study."""
    try:
        with ZipFile(path) as archive:
            return "\n".join(_parts(archive)).strip()
    except (OSError, BadZipFile, EOFError, RuntimeError, ValueError, zlib.error):
        return ""


def _parts(archive: ZipFile) -> Iterator[str]:
    def xml(name: str) -> str:
        with archive.open(name) as part:
            return part.read(MARKUP_BYTES).decode(errors="replace")

    names = sorted(archive.namelist(), key=lambda name: (len(name), name))
    strings = xml("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in names else ""
    shared = {str(number): _text(item, {}) for number, item in enumerate(strings.split("</si>"))}
    room = TEXT
    for name in names:
        part = re.fullmatch(r"word/document\.xml|(?:ppt/slides|xl/worksheets)/(slide|sheet)(\d+)\.xml", name)
        if part and room > 0:
            text = _text(xml(name), shared)
            room -= max(len(text), 200)
            yield f"[{part[1]} {part[2]}]\n{text}" if part[1] else text


def _text(xml: str, shared: dict[str, str]) -> str:
    """A line for each paragraph or row, with bars between the cells of a row."""
    pieces, is_shared, in_table_cell = [], False, False
    for closing, tag, attributes, text in _TAG_AND_TEXT.findall(xml):
        if tag == "tc":
            in_table_cell = not closing
        if closing:
            paragraph_end = " " if in_table_cell else "\n"
            pieces.append({"p": paragraph_end, "tr": "\n", "row": "\n", "tc": "| ", "c": " | "}.get(tag, ""))
        elif tag == "c":
            is_shared = 't="s"' in attributes
        elif tag == "v" and is_shared:
            pieces.append(shared.get(text, "")[:500])
        elif tag in ("t", "v", "f") and text:
            pieces.append(f"={unescape(text)} " if tag == "f" else unescape(text))
    return "".join(pieces).replace(" | \n", "\n")
