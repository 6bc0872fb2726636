"""The folder that `reproduce` writes: a new one, or one that it left unfinished on the same bundle."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mcp_tools.core.hashes import file_hash
from mcp_tools.core.writing import DRAFTS, write_whole
from tasks.errors import InputError

_UNFINISHED = DRAFTS.replace("*", "reproduction")
"""Holds the bundle's hash. It is named as a draft, since a run may begin in a folder that holds only those."""


@contextmanager
def claimed(out: Path, bundle: Path) -> Iterator[None]:
    """Refuses any other folder: a run's scores would stand unchecked, and the bundle's code could change its files."""
    mark, digest, is_new = out / _UNFINISHED, file_hash(bundle), not out.exists()
    try:
        is_ours = mark.is_file() and mark.read_bytes() == digest.encode()
        if not (is_new or is_ours) and any(out.iterdir()):
            raise InputError(f"{out} already holds a run or other files: choose a new folder for --out.")
        write_whole(mark, digest)
    except OSError as error:
        raise InputError(f"Cannot write the run folder {out}: {error.strerror}.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            if list(out.iterdir()) == [mark]:
                mark.unlink()
            if is_new:
                out.rmdir()  # Only if nothing ran.


def mark_finished(out: Path) -> None:
    (out / _UNFINISHED).unlink(missing_ok=True)
