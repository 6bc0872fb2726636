"""The one writer of files that outlast a command: a reader finds the old content or the new, and never a part."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mcp_tools.core.hashes import file_hash
from mcp_tools.core.paths import files_inside
from mcp_tools.core.text import to_utf8

DRAFTS = ".*.part"
"""The pattern of what a killed writer leaves behind."""


def write_whole(path: Path, content: bytes | str) -> None:
    """Writes one of the product's own files, as in a run folder or a cache, over any that is there."""
    draft = _draft_in(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(to_utf8(content) if isinstance(content, str) else content)
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Gives an empty folder, which takes the place of one of the product's own if the block ends well."""
    draft = _draft_in(folder.parent)
    try:
        draft.mkdir(parents=True)
        yield draft
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def make_once(folder: Path, make: Callable[[Path], None], is_whole: Callable[[Path], bool] = Path.exists) -> None:
    """Has `make` fill a folder of a cache that several threads and processes share, unless it is there already."""
    if is_whole(folder):
        return
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not is_whole(folder):
            with replacing_folder(folder) as draft:
                make(draft)


@contextmanager
def drafting(out: Path, ledger: Path | None = None) -> Iterator[Path]:
    """Gives a path at which to make a file or a folder. It becomes `out`, which the user named, if the block ends well.

    Where `out` is a folder already, the draft is an empty folder, and its files join those of `out`. A file is replaced
    only if nothing is lost: it is empty, the same, or listed in `ledger`, which keeps the hashes of what was written
    from one source. Any other raises `FileExistsError`, with nothing changed.
    """
    if out.exists() and not (out.is_file() or out.is_dir()):
        yield out  # A pipe or a device, such as /dev/stdout.
        return
    target = Path(os.path.realpath(out))
    # A rename cannot leave its file system, and the folders above `out` are made only for a finished draft.
    scratch = _draft_in(next(folder for folder in (target, *target.parents) if folder.is_dir()))
    draft = scratch / (out.name if out.name not in ("", "..") else "draft")
    try:
        (draft if target.is_dir() else scratch).mkdir(parents=True)
        yield draft
        _publish(draft, target, ledger)
    except OSError as error:
        if str(error.filename).startswith(str(scratch)):
            error.filename = str(out)
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _draft_in(folder: Path) -> Path:
    return folder / DRAFTS.replace("*", os.urandom(6).hex())


def _publish(draft: Path, target: Path, ledger: Path | None) -> None:
    files = files_inside(draft) if draft.is_dir() else [draft]
    places = {file: target / file.relative_to(draft) for file in files}
    known = set(ledger.read_text("ascii", "replace").split()) if ledger and ledger.is_file() else set()
    for file, place in places.items():
        _check_replaceable(place, file, known)
    if ledger:
        # Before the files move, so that an interrupted command can be repeated. The source may be read-only.
        with suppress(OSError):
            write_whole(ledger, "".join(f"{each}\n" for each in sorted(known | set(map(file_hash, files)))))
    for file, place in places.items() if target.exists() else [(draft, target)]:
        place.parent.mkdir(parents=True, exist_ok=True)
        if place.is_file():
            shutil.copymode(place, file)
        file.replace(place)


def _check_replaceable(place: Path, new: Path, known: set[str]) -> None:
    try:
        if not place.stat().st_size and place.is_file():
            return
    except FileNotFoundError:
        return
    if not place.is_file() or ((old := file_hash(place)) not in known and old != file_hash(new)):
        raise FileExistsError(errno.EEXIST, "it exists, and holds something that would be lost", str(place))
