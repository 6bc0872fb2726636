"""Data that the page loads when it needs it, kept as scripts: a page opened from a file may not fetch."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from mcp_tools.core.writing import write_whole

FOLDER = "report-traces"
_CALL = "window.receivePack("


def as_pack(content: object) -> bytes:
    return f"{_CALL}{json.dumps(content)})".encode()


def write_pack(path: Path, content: object) -> None:
    write_whole(path, as_pack(content))


def read_pack(path: Path) -> Any:
    return json.loads(path.read_bytes()[len(_CALL) : -1])


def keep_only(folder: Path, packs: Collection[Path]) -> None:
    for stale in {*folder.glob("*.js"), *folder.glob("*.json")} - set(packs):
        stale.unlink(missing_ok=True)
