"""SHA-256 in hexadecimal. Run folders and bundles store these values, so they must never change."""

import hashlib
import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from mcp_tools.core.text import to_utf8


def hash_of(content: bytes | str) -> str:
    return hashlib.sha256(to_utf8(content) if isinstance(content, str) else content).hexdigest()


def json_hash(value: object) -> str:
    """The order of a mapping's keys does not count."""
    return hash_of(json.dumps(value, sort_keys=True))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def once_a_version(digest: Callable[[Path], str]) -> Callable[[Path], str]:
    """For files that are asked about again and again. Each is read once for each time that it changes."""

    @lru_cache(maxsize=2**17)
    def of_version(path: Path, *_version: int) -> str:
        return digest(path)

    return lambda path: of_version(path.absolute(), (status := path.stat()).st_size, status.st_ctime_ns)


remembered_file_hash = once_a_version(file_hash)
