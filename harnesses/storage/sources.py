"""A copy of each user harness's files in the run folder, laid out so that the harness runs from there."""

import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

from mcp_tools.core.secrets import hide_assigned, scrub
from mcp_tools.core.writing import write_whole

_WORD = re.compile(rb"[\w.~+/=:@?&-]{8,}")
_SETTINGS = (".yaml", ".yml", ".ini", ".cfg", ".conf", ".properties", ".env")
"""Files in which a value needs no quotes."""


def keep_sources(target: Path, root: Path, files: Collection[Path]) -> None:
    """Copy files that lie under `root`, less any key that is written in them."""
    target = target.resolve()
    # A run may be resumed with its own copy of a harness, which may be the only one that is left.
    if not any(file.is_relative_to(target) for file in files):
        shutil.rmtree(target, ignore_errors=True)
    for file in files:
        if (copy := target / file.relative_to(root)) == file:
            continue
        write_whole(copy, as_kept(file))
        copy.chmod(0o755 if os.access(file, os.X_OK) else 0o644)


def as_kept(file: Path) -> bytes:
    if b"\0" in (content := without_keys(file.read_bytes())):
        return content
    return hide_assigned(content.decode("latin-1"), in_code=not file.name.endswith(_SETTINGS)).encode("latin-1")


def without_keys(content: bytes) -> bytes:
    """Word by word, so that code which builds a URL or a header from a variable stays as it is."""
    words = list(dict.fromkeys(_WORD.findall(content)))
    cleaned = dict(zip(words, scrub(b"\n".join(words).decode()).encode().split(b"\n"), strict=False))
    return _WORD.sub(lambda word: cleaned[word[0]], content)
