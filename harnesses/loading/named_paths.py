"""The files and folders that a harness's options name, which are part of what the harness is."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from evaluation.records.folder import MANIFEST, TRIALS

MOST_FILES = 50_000
MOST_BYTES = 256 * 2**20
"""Of one option. Past this, as in a whole installation, a file counts by its name and size."""
_NOT_CONTENT = {".git", "__pycache__", ".DS_Store", ".ipynb_checkpoints"}


def paths_in(value: object, base: Path) -> Iterator[Path]:
    """Text counts when it is written like a path, and there is something at it."""
    if isinstance(value, Path):
        yield base / value
    elif isinstance(value, str):
        with suppress(OSError, ValueError, RuntimeError):
            if ("/" in value or "." in value) and value.strip("./") and (base / Path(value).expanduser()).exists():
                yield base / Path(value).expanduser()
    elif isinstance(value, Mapping):
        yield from paths_in(list(value.values()), base)
    elif isinstance(value, list | tuple | set | frozenset):
        for item in sorted(value, key=str) if isinstance(value, set | frozenset) else value:
            yield from paths_in(item, base)


def content_digest(paths: Sequence[Path]) -> str:
    """It depends neither on where the files lie nor on their line endings."""
    digest, room = hashlib.sha256(), MOST_BYTES
    for name, file, status in _files(paths):
        content = b"%d" % status.st_size
        if status.st_size <= room:
            room -= status.st_size
            with suppress(OSError):
                content = file.read_bytes().replace(b"\r\n", b"\n")
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    return digest.hexdigest()[:16]


def stamp(paths: Sequence[Path]) -> int:
    """A number that changes when any of the files is written. It reads no file's content."""
    return hash(tuple((name, status.st_size, status.st_mtime_ns) for name, _, status in _files(paths)))


def _files(paths: Sequence[Path]) -> Iterator[tuple[str, Path, os.stat_result]]:
    for place, path in enumerate(paths):
        for file in islice(files_under(path), MOST_FILES) if path.is_dir() else [path]:
            with suppress(OSError):
                if file.is_file():
                    yield f"{place}/{file.relative_to(path).as_posix()}", file, file.stat()


def files_under(top: Path) -> Iterator[Path]:
    """In a fixed order, without run folders and caches."""
    seen = set()
    for folder, folders, files in os.walk(top, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen or {MANIFEST, TRIALS} <= set(files) or files == [".lock"]:
            folders.clear()
            continue
        seen.add(real)
        if installed := sorted(
            Path(folder).glob("lib/python3*/site-packages/*.dist-info/METADATA") if "lib" in folders else ()
        ):
            # A Python installation counts by the packages that it has.
            folders.clear()
            yield from installed
            continue
        folders[:] = sorted(set(folders) - _NOT_CONTENT)
        yield from (Path(folder, name) for name in sorted(set(files) - _NOT_CONTENT))
