"""Drawing a file once, into a cache folder that several threads and processes may share."""

import json
import os
import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mcp_tools.core.errors import ToolError
from mcp_tools.core.hashes import file_hash, hash_of
from mcp_tools.core.paths import files_inside
from mcp_tools.core.writing import make_once
from mcp_tools.documents.contents import page_pictures
from mcp_tools.documents.formats import format_of, reading
from mcp_tools.documents.render.renderers import CannotDraw, Renderer, renderer_for, require

if TYPE_CHECKING:
    from PIL.Image import Image

SECONDS = 120
_REVISION = 1
"""Part of the cache's keys. Raise it when the same program would draw the same file differently."""


@dataclass(frozen=True)
class Pages:
    """Pages, slides, or the screens that a reader scrolls through."""

    folder: Path
    count: int
    note: str = ""
    """Sentences that tell the viewer what the pictures lack."""

    def pictures(self, limit: int | None = None, longest_side: int = 1600) -> list["Image"]:
        """The first `limit` pages, in RGB."""
        from PIL import Image

        if (pdf := self.folder / "pages.pdf").exists():
            return [picture.convert("RGB") for picture in page_pictures(pdf, limit, longest_side)]
        screens = [Image.open(path).convert("RGB") for path in sorted(self.folder.glob("*.png"))[:limit]]
        for screen in screens:
            screen.thumbnail((longest_side, longest_side))
        return screens


def render(
    path: Path, workspace: Path, cache: Path, *, programs: Collection[str] | None = None, seconds: float = SECONDS
) -> Pages | None:
    """Draw a file that lies in `workspace`, of which a web page may load the other files. It blocks.

    None if no renderer draws its format, or none of those named in `programs`. Raises `CannotDraw` when the fault is
    the file's, and `RendererMissing` when it is this machine's.
    """
    workspace = workspace.resolve()
    if not (path := path.resolve()).is_relative_to(workspace):
        raise CannotDraw(f"{path.name} is outside the workspace.")
    try:
        name = renderer_for(path)
        if not name or (programs is not None and name not in programs):
            return None
        return _cached(require(name), path, workspace, cache.resolve(), seconds)
    except ToolError as error:
        raise CannotDraw(str(error)) from error


def _cached(renderer: Renderer, path: Path, workspace: Path, cache: Path, seconds: float) -> Pages:
    with reading(path):
        content = _site(path, workspace) if renderer.name == "chromium" else file_hash(path)
    key = hash_of(json.dumps([_REVISION, renderer.name, renderer.version, content]))
    make_once(cache / key[:32], lambda out: _draw(renderer, path, workspace, out, seconds))
    return _pages(cache / key[:32])


def _draw(renderer: Renderer, path: Path, workspace: Path, out: Path, seconds: float) -> None:
    with tempfile.TemporaryDirectory(prefix="gta-render-", ignore_cleanup_errors=True) as temporary:
        if renderer.name == "libreoffice":
            from mcp_tools.documents.render.on_screen import copy_as_shown

            (workspace := Path(temporary, "source")).mkdir()
            # LibreOffice goes by the extension, and the reader by the content.
            copy = workspace / f"{path.stem}.{format_of(path)}"
            with reading(path):
                copy_as_shown(path, copy)
            path = copy
        renderer.run(path, workspace, out, Path(temporary, "scratch"), seconds)
    _pages(out)  # What does not open must not be kept.


def _pages(folder: Path) -> Pages:
    from mcp_tools.documents.read.pdf import page_count

    if (pdf := folder / "pages.pdf").exists():
        with reading(pdf):
            return Pages(folder, page_count(pdf))
    return Pages(folder, len(list(folder.glob("*.png"))), (folder / "note.txt").read_text("utf-8"))


def _site(page: Path, workspace: Path) -> object:
    """A page's scripts can load any file of the workspace, so all of them count."""
    served = files_inside(workspace)
    digests = sorted((str(file.relative_to(workspace)), file_hash(file)) for file in served if os.access(file, os.R_OK))
    return str(page.relative_to(workspace)), digests
