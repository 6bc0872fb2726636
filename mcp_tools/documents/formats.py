"""Which format a file has, by its content, and why it cannot be read when it cannot."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal
from zipfile import ZipFile

from mcp_tools.core.errors import BackendError, OverLimit, ToolError

Format = Literal["pdf", "docx", "pptx", "xlsx", "csv", "html", "text"]

MAX_FILE_MB = 256
MAX_XML_MB = 128
"""Parsed XML takes about ten times its size in memory."""

OFFICE_FOLDERS: dict[Format, str] = {"docx": "word/", "pptx": "ppt/", "xlsx": "xl/"}
PLAIN_FORMATS: tuple[Format, ...] = ("text", "csv", "html")
_TEXT_SUFFIXES: dict[str, Format] = {".csv": "csv", ".tsv": "csv", ".html": "html", ".htm": "html", ".xhtml": "html"}
_COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


def format_of(path: Path) -> Format:
    """The extension only tells the kinds of plain text apart."""
    with reading(path):
        if path.stat().st_size > MAX_FILE_MB << 20:
            raise OverLimit(f"{path.name} is larger than the limit of {MAX_FILE_MB} MB.")
        with path.open("rb") as file:
            head = file.read(1024)
        if re.match(rb"\W*%PDF-", head) or (path.suffix.lower() == ".pdf" and b"%PDF-" in head):
            return "pdf"
        if head.startswith(b"PK\x03\x04"):
            return _office_format(path)
        if head.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in path.read_bytes():
                raise ToolError(f"{path.name} is encrypted. Save a copy without its password.")
            raise ToolError(f"{path.name} is in an Office format from before 2007. Save it as DOCX, XLSX or PPTX.")
    if path.suffix.lower() in (".pdf", ".docx", ".pptx", ".xlsx"):
        raise ToolError(f"{path.name} is {'corrupt' if head else 'empty'}: it is not a {path.suffix[1:].upper()} file.")
    return _TEXT_SUFFIXES.get(path.suffix.lower(), "text")


def _office_format(path: Path) -> Format:
    with ZipFile(path) as archive:
        entries = archive.infolist()
    # zipfile never inflates an entry past its declared size, so the declared sizes can be trusted.
    xml = sum(entry.file_size for entry in entries if entry.filename.endswith((".xml", ".rels")))
    if xml > MAX_XML_MB << 20 or sum(entry.file_size for entry in entries) > MAX_FILE_MB << 20:
        raise OverLimit(f"{path.name} inflates past the limit of {MAX_FILE_MB} MB, or {MAX_XML_MB} MB of XML.")
    for kind, folder in OFFICE_FOLDERS.items():
        if any(entry.filename.startswith(folder) for entry in entries):
            return kind
    if {"mimetype", "content.xml"} <= {entry.filename for entry in entries}:
        raise ToolError(f"{path.name} is in the OpenDocument format. Save it as DOCX, XLSX or PPTX.")
    raise ToolError(f"{path.name} is a zip archive, but not a DOCX, XLSX or PPTX file.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Charge a parser's failure to the file: on damaged input these libraries raise errors of every type."""
    try:
        yield
    except (ToolError, BackendError, ImportError):
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ToolError(f"{path.name} cannot be read: {error.strerror or 'it is missing'}.") from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO):
            raise  # The machine's fault, and not the file's.
        cause = str(error).replace(str(path), path.name).partition("\n")[0][:200] or type(error).__name__
        raise ToolError(f"{path.name} is corrupt: {cause}") from error
