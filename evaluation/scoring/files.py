"""Opening a deliverable: its kind, and its text as a reader would find it, with a workbook's formulas computed."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal
from zipfile import ZipFile

from mcp_tools.core.errors import OverLimit
from mcp_tools.documents.contents import pieces
from mcp_tools.documents.formats import format_of, reading
from mcp_tools.documents.parts import start_of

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


def text_of(path: Path, characters: int, *, must_compute: bool = False) -> str:
    """Reading stops soon after that many characters. Raises `ToolError` for a file that does not open.

    Formulas that take too long stay as they were typed, or with `must_compute` raise `OverLimit`.
    """
    # The checks parse the text of a JSON file, so it gets no note.
    text = start_of(pieces(path, note=path.suffix.lower() != ".json"), characters)
    if format_of(path) != "xlsx" or not re.search(r'(^|,)"?=', text, re.MULTILINE):
        return text
    from mcp_tools.documents.read import xlsx

    with tempfile.TemporaryDirectory() as scratch:
        given, computed = Path(scratch, "given.xlsx"), Path(scratch, "computed.xlsx")
        with reading(path):
            _copy_for_ironcalc(path, given)
        # In a child process, since the formulas are a model's and may overflow the engine's stack or never end.
        command = [sys.executable, "-P", "-c", _RECALCULATE, str(given), str(computed)]
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=_RECALCULATION_SECONDS)
        except subprocess.SubprocessError as error:
            if must_compute and isinstance(error, subprocess.TimeoutExpired):
                limit = f"the limit of {_RECALCULATION_SECONDS} seconds"
                raise OverLimit(f"The formulas of {path.name} take longer than {limit}.") from error
            return text
        with reading(path):
            return start_of(xlsx.read(path, computed=computed), characters)


def _copy_for_ironcalc(path: Path, copy: Path) -> None:
    """IronCalc cannot follow a sheet's link that starts at the archive's root, which is how openpyxl saves them."""
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            data = source.read(name)
            is_links = name.startswith("xl/worksheets/_rels/")
            target.writestr(name, data.replace(b'Target="/xl/', b'Target="../') if is_links else data)


def kind_of(path: Path) -> FileKind:
    return next((kind for kind, suffixes in _SUFFIXES.items() if path.suffix.lower() in suffixes.split()), "document")
