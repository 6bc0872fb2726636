"""Plain text, in whatever encoding it was saved."""

from collections.abc import Iterator
from pathlib import Path

from mcp_tools.core.errors import ToolError

_PIECE = 1 << 16
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# With Thai or a second Latin code page in the list, short Western files are taken for it.
_CODE_PAGES = (
    *("cp1252", "cp1251", "koi8-r", "cp1253", "cp1255", "cp1256"),
    *("cp932", "euc_jp", "gb18030", "big5hkscs", "cp949"),
)


def read(path: Path, encoding: str | None = None) -> Iterator[str]:
    with path.open(encoding=encoding or encoding_of(path), errors="replace") as file:
        while piece := file.read(_PIECE):
            yield piece


def encoding_of(path: Path) -> str:
    import chardet

    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False)
    # chardet names no encoding for a binary file, nor for ASCII with a terminal's colour codes.
    if not found["encoding"] and not (data.isascii() and b"\0" not in data):
        raise ToolError(f"{path.name} is not a text file or a document.")
    return "utf-8" if found["encoding"] in (None, "ascii") else str(found["encoding"])


def guess_note(encoding: str) -> str:
    """What to tell the reader of a file in this encoding, which is a guess unless it is Unicode."""
    return "" if encoding in _UNICODE else f"The file is not Unicode. It was read as {encoding}"
