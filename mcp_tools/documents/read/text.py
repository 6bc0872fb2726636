"""Plain text, in whatever encoding it was saved."""

from collections.abc import Iterator
from pathlib import Path

from mcp_tools.core.errors import ToolError
from mcp_tools.core.text import UNICODE, detect_encoding

_PIECE = 1 << 16


def read(path: Path, encoding: str | None = None) -> Iterator[str]:
    with path.open(encoding=encoding or encoding_of(path), errors="replace") as file:
        while piece := file.read(_PIECE):
            yield piece


def encoding_of(path: Path) -> str:
    data = path.read_bytes()
    found = detect_encoding(data)
    # chardet names no encoding for a binary file, nor for ASCII with a terminal's colour codes.
    if not found and not (data.isascii() and b"\0" not in data):
        raise ToolError(f"{path.name} is not a text file or a document.")
    return "utf-8" if found is None or found == "ascii" else found


def guess_note(encoding: str) -> str:
    """What to tell the reader of a file in this encoding, which is a guess unless it is Unicode."""
    return "" if encoding in UNICODE else f"The file is not Unicode. It was read as {encoding}"
