"""What the report lists of a trial's files, with the start of those that are text."""

import os
from collections.abc import Sequence
from pathlib import Path
from stat import S_ISREG
from typing import Literal, NamedTuple

from evaluation.records.folder import read_start
from evaluation.report.web_pages import self_contained
from mcp_tools.core.paths import is_file_inside

Kind = Literal["image", "audio", "video", "pdf", "office", "html", "text", "other", "missing"]

FILES = 40
TEXT = 20_000
INPUT_TEXT = 2_000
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


class Preview(NamedTuple):
    path: str
    kind: Kind
    size: int = 0
    text: str = ""
    cut: bool = False
    whole: str = ""
    """A page with its pictures, styles and fonts inside it, where it has any."""


def previews(workspace: Path, paths: Sequence[str], *, brief: bool = False) -> list[dict[str, object]]:
    """`brief` is for a task's input files, which every one of its trials lists."""
    return [_preview(workspace, path, brief)._asdict() for path in paths[:FILES]]


def input_files(workspace: Path, deliverables: Sequence[str]) -> list[str]:
    """The task's own files that the trial did not change."""
    start = len(str(workspace)) + 1
    found = {os.path.join(parent, name)[start:] for parent, _, names in os.walk(workspace) for name in names}  # noqa: PTH118
    return sorted(found - set(deliverables))[:FILES]


def kind_of(path: str) -> Kind:
    """The kind of file, by its extension alone."""
    return _KIND_OF.get(f".{path.rpartition('.')[2].lower()}", "text")


def size_within(workspace: Path, relative: str) -> int | None:
    """The file's size. None unless it is a file in the workspace: a link must not lead the report to other files."""
    path = workspace / relative
    try:
        # Resolving is slow, and a regular file right in the workspace leads nowhere.
        if path.name == relative and S_ISREG((status := path.lstat()).st_mode):
            return status.st_size
        return path.stat().st_size if is_file_inside(path, workspace) else None
    except (OSError, ValueError):
        return None


def _preview(workspace: Path, relative: str, brief: bool) -> Preview:
    if (size := size_within(workspace, relative)) is None:
        return Preview(relative, "missing")
    path, kind = workspace / relative, kind_of(relative)
    if kind in ("text", "html"):
        limit = INPUT_TEXT if brief else TEXT if kind == "text" else MARKUP_BYTES
        if b"\0" not in (start := read_start(path, limit)):
            text = start.decode("utf-8-sig", errors="replace")
            whole = self_contained(text, path.parent, workspace) if kind == "html" and not brief else text
            return Preview(relative, kind, size, text, size > limit, "" if whole == text else whole)
        kind = "other"
    if kind == "pdf" and read_start(path, 5) != b"%PDF-":
        kind = "other"
    return Preview(relative, kind, size)
