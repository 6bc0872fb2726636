"""What the workspace says about progress. The harness looks at names and dates; only tools read the files."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

Snapshot = Mapping[str, tuple[int, int]]
"""The size and date of each file, by its relative path."""

URL = re.compile(r"\w+://\S+")
FILE_NAME = re.compile(
    r"[\w.-]*\w\.(?:csv|docx|gif|html|jpe?g|json|md|mp3|mp4|pdf|png|pptx|svg|txt|wav|xlsx)\b", re.IGNORECASE | re.ASCII
)


def snapshot(workspace: Path) -> Snapshot:
    files = {}
    for path in sorted(workspace.rglob("*")):
        with suppress(OSError):
            if path.is_file():
                status = path.stat()
                files[path.relative_to(workspace).as_posix()] = (status.st_size, status.st_mtime_ns)
    return files


def made(workspace: Path, given: Snapshot) -> list[str]:
    return [path for path, status in snapshot(workspace).items() if given.get(path) != status]


def missing(workspace: Path, text: str) -> list[str]:
    """The files that a text names and the workspace lacks."""
    return not_among(snapshot(workspace), text)


def not_among(files: Snapshot, text: str) -> list[str]:
    present = [PurePosixPath(path).name.lower() for path in files]
    named = dict.fromkeys(FILE_NAME.findall(URL.sub("", text)))
    # Of a name with spaces in it, the pattern finds only the last word.
    return [name for name in named if not any(path.endswith(name.lower()) for path in present)]
