"""Reading and writing the report's files."""

import os
from pathlib import Path

from tasks.errors import InputError


def write_atomically(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part. Two writers at once do not disturb each other."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        partial.write_bytes(text.encode(errors="replace"))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_start(path: Path, limit: int) -> bytes:
    """Up to `limit` bytes; none when the file is gone, since people prune run folders."""
    try:
        with path.open("rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size))
    except OSError:
        return b""


def trial_folder(run: Path, relative: str) -> Path:
    """A run folder may come from someone else, and must not lead its reader to other files."""
    path = Path(relative)
    if path.anchor or ".." in path.parts:
        raise InputError(f"{run}: the trial folder {relative} is outside the run folder. Correct it in trials.jsonl.")
    return run / path
