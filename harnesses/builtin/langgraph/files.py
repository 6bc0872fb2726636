"""What the workspace says about progress. The harness looks at names and dates; only tools read the files."""

import asyncio
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

Snapshot = Mapping[str, tuple[int, int]]
"""The size and date of each file, by its relative path."""

FILES_AT_A_TIME = 500
URL = re.compile(r"\w+://\S+")
FILE_NAME = re.compile(
    r"[\w.-]*\w\.(?:csv|docx|gif|html|jpe?g|json|md|mp3|mp4|pdf|png|pptx|svg|txt|wav|xlsx)\b", re.IGNORECASE | re.ASCII
)


async def snapshot(workspace: Path, last: Snapshot | None = None) -> Snapshot:
    """Gives `last` itself if nothing has changed, so that a long journal holds one copy."""
    files = {}
    for path, status in _walk(str(workspace), ""):
        files[path] = status
        if len(files) % FILES_AT_A_TIME == 0:
            await asyncio.sleep(0)  # Other trials share this event loop.
    return last if last is not None and last == files else files


def made(files: Snapshot, given: Snapshot) -> list[str]:
    return [path for path, status in files.items() if given.get(path) != status]


def missing(files: Snapshot, text: str) -> list[str]:
    """The files that a text names and the snapshot lacks."""
    present = {path.rpartition("/")[2].lower() for path in files}
    named = [name for name in dict.fromkeys(FILE_NAME.findall(URL.sub("", text))) if name.lower() not in present]
    # Of a name with spaces in it, the pattern finds only the last word.
    endings = {size: {name[-size:] for name in present} for size in set(map(len, named))}
    return [name for name in named if name.lower() not in endings[len(name)]]


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """In order of name. `Path.rglob` would take several times as long."""
    with suppress(OSError):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            try:
                if entry.is_dir(follow_symlinks=False):
                    yield from _walk(entry.path, f"{prefix}{entry.name}/")
                elif entry.is_file():
                    status = entry.stat()
                    yield prefix + entry.name, (status.st_size, status.st_mtime_ns)
            except OSError:
                continue
