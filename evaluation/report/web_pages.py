"""Puts the pictures, styles and fonts that an agent's page names into it, since its frame may load nothing."""

import mimetypes
import re
from base64 import b64encode
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from evaluation.records.folder import read_start
from mcp_tools.core.paths import is_file_inside

ROOM = 4 * 2**20
"""For all the files of one page."""
IMPORT_DEPTH = 3

_ADDRESS = re.compile(
    r"""(\b(?:src|href|poster|srcset) ?= ?|\burl\( ?|@import )(?:"([^"<>]*)"|'([^'<>]*)'|([^\s"'<>()]+))""",
    re.IGNORECASE,
)


def self_contained(markup: str, folder: Path, workspace: Path) -> str:
    """`folder` holds the page. An address that leads out of the workspace stays as it is."""
    room = ROOM

    def carried(found: re.Match[str], beside: Path, depth: int) -> str:
        nonlocal room
        address = found[found.lastindex or 0]
        name = unquote(re.split(r"[?#]", unescape(address))[0])
        path = workspace / name.lstrip("/") if name.startswith("/") else beside / name
        kind = mimetypes.guess_type(path.name)[0] or ""
        is_wanted = kind.startswith(("image/", "font/")) or (kind == "text/css" and depth < IMPORT_DEPTH)
        if not (is_wanted and is_file_inside(path, workspace) and (size := path.stat().st_size) <= room):
            return found[0]
        room, content = room - size, read_start(path, size)
        if kind == "text/css":
            style = content.decode("utf-8-sig", errors="replace")
            kind, content = "text/css;charset=utf-8", within(style, path.parent, depth + 1).encode()
        quote = found[0][len(found[1])] if found[4] is None else ""
        return f"{found[1]}{quote}data:{kind};base64,{b64encode(content).decode()}{quote}"

    def within(text: str, beside: Path, depth: int) -> str:
        return _ADDRESS.sub(lambda found: carried(found, beside, depth), text)

    return within(markup, folder, 0)
