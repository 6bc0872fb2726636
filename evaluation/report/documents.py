"""Previews of Office files and PDFs: their pages as the judge's renderer draws them, or else the tools' reading."""

import time
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from evaluation.records.folder import ROUNDS, WORKSPACE, trial_folder
from evaluation.records.trial import TrialRecord
from evaluation.report.packs import FOLDER, keep_only, read_pack, write_pack
from evaluation.report.previews import FILES, TEXT, input_files, kind_of, size_within
from mcp_tools.core.errors import BackendError, ToolError
from mcp_tools.core.hashes import hash_of

if TYPE_CHECKING:
    from PIL.Image import Image

READING_SECONDS = 4
DRAWING_SECONDS = 8
"""After so long, a build starts on no further file. The next build goes on from there."""
SECONDS_FOR_ONE = 60
PAGES = 12
PAGE_SIDE = 1400
MOST_BYTES = 50 * 2**20
INLINE_BYTES = 6 * 2**20
VERSION = b"1"
"""Raise it when a preview's content changes, since one that exists is not made again."""


class Documents(TypedDict):
    packs: dict[str, str]
    """The pack of each file that has a preview. Paths are from the run folder, and an input's is TASK:PATH."""
    inline: dict[str, object]
    """The first packs themselves, so that the page can be sent on by itself."""


def pack_documents(folder: Path, trials: Sequence[TrialRecord], *, inline: bool, unlimited: bool) -> Documents:
    """Equal files share a preview. All are read before any is drawn, which takes a hundred times as long."""
    store = folder / FOLDER / "documents"
    places = dict(_places(folder, trials))
    keys = {place: _key(path) for place, path in places.items()}
    files = {key: places[place] for place, key in keys.items() if key}
    packs = {key: path for key in files for form in ("text", "pages") if (path := store / f"{key}.{form}.js").exists()}

    def make(form: str, wanted: list[str], seconds: float, preview: Callable[[Path], object]) -> None:
        deadline = inf if unlimited else time.monotonic() + seconds
        for key in wanted:
            if time.monotonic() > deadline:
                return
            if content := preview(files[key]):
                write_pack(path := store / f"{key}.{form}.js", content)
                packs[key] = path

    make("text", [key for key in files if key not in packs], READING_SECONDS, _read)
    undrawn = [key for key, path in packs.items() if path.name.endswith(".text.js")]
    make("pages", undrawn, DRAWING_SECONDS, lambda path: _draw(path, folder / "cache" / "pages"))
    keep_only(store, packs.values())

    names = {key: path.relative_to(folder).as_posix() for key, path in packs.items()}
    carried, room = {}, INLINE_BYTES if inline else 0
    for key, path in packs.items():
        if (size := path.stat().st_size) <= room:
            carried[names[key]], room = read_pack(path), room - size
    return Documents(packs={place: names[key] for place, key in keys.items() if key in names}, inline=carried)


def _places(folder: Path, trials: Sequence[TrialRecord]) -> Iterator[tuple[str, Path]]:
    """Final work comes before the tasks' inputs, and those before the work of earlier rounds."""

    def documents(trial: TrialRecord, within: str, paths: Sequence[str], name: str = "") -> Iterator[tuple[str, Path]]:
        for path in (path for path in paths[:FILES] if kind_of(path) in ("office", "pdf")):
            size = size_within(workspace := trial_folder(folder, trial.dir) / within, path)
            if size is not None and size <= MOST_BYTES:
                yield (name or f"{trial.dir}/{within}/") + path, workspace / path

    for trial in trials:
        yield from documents(trial, WORKSPACE, trial.deliverables)
    # Of a task's trials, the one that wrote least has most of the inputs unchanged.
    for task, trial in {t.task: t for t in sorted(trials, key=lambda t: -len(t.deliverables))}.items():
        inputs = input_files(trial_folder(folder, trial.dir) / WORKSPACE, trial.deliverables)
        yield from documents(trial, WORKSPACE, inputs, f"{task}:")
    for trial in trials:
        for number, each in enumerate(trial.rounds[:-1], 1):
            yield from documents(trial, f"{ROUNDS}/{number}", each.deliverables)


def _key(path: Path) -> str:
    try:
        return hash_of(VERSION + path.read_bytes())[:20]
    except OSError:
        return ""


def _read(path: Path) -> dict[str, object]:
    from mcp_tools.documents.contents import pieces
    from mcp_tools.documents.parts import start_of

    try:
        text = start_of(pieces(path), TEXT)
    except (ToolError, BackendError) as error:
        return {"unread": _cause(error, path)}
    return {"text": text[:TEXT].strip("\n"), "cut": len(text) > TEXT}


def _draw(path: Path, cache: Path) -> dict[str, object] | None:
    """A preview with pages. None when this machine is at fault, so that a later build tries again."""
    from mcp_tools.documents import page_pictures
    from mcp_tools.documents.formats import format_of
    from mcp_tools.documents.read.pdf import page_count
    from mcp_tools.documents.render import render

    try:
        if format_of(path) == "pdf":
            pictures, count, by = page_pictures(path, PAGES, PAGE_SIDE), page_count(path), "the PDF reader"
        elif pages := render(path, path.parent, cache, programs=["libreoffice"], seconds=SECONDS_FOR_ONE):
            pictures, count, by = pages.pictures(PAGES, PAGE_SIDE), pages.count, "LibreOffice"
        else:
            return {**_read(path), "undrawn": "It is not what its name says."}
    except (BackendError, OSError):
        return None
    except ToolError as error:
        return {**_read(path), "undrawn": _cause(error, path)}
    return {**_read(path), "pages": [as_address(picture) for picture in pictures], "count": count, "by": by}


def _cause(error: Exception, path: Path) -> str:
    return str(error).replace(f"{path.parent.resolve()}/", "").replace(f"{path.parent}/", "")


def as_address(picture: "Image") -> str:
    """The picture as a data: URL."""
    picture.save(buffer := BytesIO(), "WEBP", quality=75, method=1)
    return f"data:image/webp;base64,{b64encode(buffer.getvalue()).decode()}"
