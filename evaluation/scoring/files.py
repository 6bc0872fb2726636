"""Opening a deliverable: its kind, and its text as a reader would find it, with a workbook's formulas computed."""

import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal

from mcp_tools.core.errors import ToolError
from mcp_tools.documents.contents import pieces
from mcp_tools.documents.formats import format_of

FileKind = Literal["image", "audio", "video", "archive", "document"]

_SUFFIXES: dict[FileKind, str] = {
    "image": ".png .jpg .jpeg .webp .gif .bmp .tif .tiff .avif .ico",
    "audio": ".wav .mp3 .m4a .aac .flac .ogg .oga .opus .aiff .wma",
    "video": ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .flv .wmv",
    "archive": ".zip",
}
_RECALCULATE = """
import sys, ironcalc
workbook = ironcalc.load_from_xlsx(sys.argv[1], "en", "UTC")
workbook.evaluate()
workbook.save_to_xlsx(sys.argv[2])
"""
_RECALCULATION_SECONDS = 60


def text_of(path: Path, characters: int) -> str:
    """Reading stops soon after that many characters. Raises `ToolError` for a file that does not open."""
    text = _start(path, characters)
    if format_of(path) == "xlsx" and re.search(r'(^|,)"?=', text, re.MULTILINE):
        # In a child process, since the formulas are a model's and may overflow the engine's stack or never end.
        with tempfile.TemporaryDirectory() as scratch, suppress(subprocess.SubprocessError, ToolError):
            computed = Path(scratch, "computed.xlsx")
            command = [sys.executable, "-P", "-c", _RECALCULATE, str(path), str(computed)]
            subprocess.run(command, check=True, capture_output=True, timeout=_RECALCULATION_SECONDS)
            return _start(computed, characters)
    return text


def _start(path: Path, characters: int) -> str:
    taken, length = [], 0
    # The checks parse the text of a JSON file, so it gets no note.
    for piece in pieces(path, note=path.suffix.lower() != ".json"):
        taken.append(piece)
        if (length := length + len(piece)) > characters:
            break
    return "".join(taken)


def kind_of(path: Path) -> FileKind:
    return next((kind for kind, suffixes in _SUFFIXES.items() if path.suffix.lower() in suffixes.split()), "document")
