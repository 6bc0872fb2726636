"""SHA-256 in hexadecimal. Run folders and bundles store these values, so they must never change."""

import hashlib
import json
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


def remembered_file_hash(path: Path) -> str:
    """For a file that is asked about again and again. It is read once for each time that it changes."""
    status = path.stat()
    return _version_hash(path.absolute(), status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=100_000)
def _version_hash(path: Path, *_version: int) -> str:
    return file_hash(path)
