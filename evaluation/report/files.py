"""Writing a file so that a reader sees the old one or the new one, never a part."""

import os
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        partial.write_bytes(text.encode(errors="replace"))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
