"""One file of any type as text and pictures."""

import re
import zipfile
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image

from evaluation.scoring.files import kind_of, text_of
from evaluation.scoring.judge.room import equal_shares
from evaluation.scoring.work import ScoringError
from mcp_tools.core.errors import BackendError, ToolError, Unavailable
from mcp_tools.documents import embedded_images, page_pictures
from mcp_tools.documents.formats import PLAIN_FORMATS, format_of, reading
from mcp_tools.documents.read import text as plain_text
from mcp_tools.documents.render import CannotDraw, RendererMissing, render, renderer_for
from mcp_tools.media.images import open_image

VIDEO_FRAMES = 8
MAX_PLAIN_READ = 50_000_000
MAX_LAID_OUT_READ = 2_000_000
"""How many characters are read in search of a file's end. A PDF or a workbook is far slower to read than text."""
GAP = "\n[...]\n"
_MAX_EMBEDDED = 100
_CAPTIONS = {"pptx": "Slide", "html": "Screen"}


class ExhibitPicture(NamedTuple):
    caption: str
    image: Image


@dataclass
class Exhibit:
    title: str
    text: str
    picture_count: int = 0
    draw: Callable[[int], list[ExhibitPicture]] = lambda _: []
    """Draws the first N pictures. It is called once N, the room for them, is known."""
    sound: Path | None = None
    seconds: float = 0
    """The length of its sound."""
    is_document: bool = False
    """Whether it is a document that opened."""
    source: str = ""
    """A web page's code, which follows its text."""
    has_end: bool = True
    """Whether it was read to its end."""
    rank: int = 0
    """Those of a lower rank get their room first."""
    left_out: list[str] = field(default_factory=list)
    pictures: list[ExhibitPicture] = field(default_factory=list)

    def transcribe(self, seconds: int) -> None:
        if not self.sound:
            return
        from mcp_tools.backends.transcript import transcribe

        if seconds < self.seconds:
            self.left_out.append(f"its sound after the first {seconds:,} seconds")
        try:
            self.text += f"\nAutomatic transcript: {transcribe(self.sound, end=seconds) or '(no speech)'}"
        except Unavailable as reason:
            self.left_out.append(f"its transcript ({reason})")
        except ToolError as error:
            self.text += f"\n[Its sound cannot be played. {_cause(error, self.sound)}]"
        except BackendError as error:
            raise ScoringError(f"The {self.title} could not be transcribed for the judge: {error}") from error

    def fit(self, characters: int, pictures: int) -> None:
        for_text, for_source = equal_shares([len(self.text), len(self.source)], characters)
        self.text = self._abridged(self.text, for_text, "text") + self._abridged(self.source, for_source, "source")
        self.source = ""
        try:
            self.pictures = self.draw(pictures) if pictures else []
        except ToolError as error:
            self.text += f"\n[Its pictures cannot be drawn. {error}]"
        if pictures < self.picture_count:
            self.left_out.append(f"{self.picture_count - pictures} of its {self.picture_count} pictures")

    def _abridged(self, text: str, room: int, what: str) -> str:
        """A report's conclusion and a table's total are at the end, so the cut is made in the middle."""
        if len(text) <= room:
            return text
        if not self.has_end:
            self.left_out.append(f"the {what} after its first {room:,} characters")
            return text[:room]
        end = room // 3
        self.left_out.append(f"the {what} between its first {room - end:,} and its last {end:,} characters, at [...]")
        return text[: room - end] + GAP + text[len(text) - end :]


def exhibit_of(title: str, path: Path, characters: int) -> Exhibit:
    """No more than `characters` of it will be shown. A file that does not open is evidence too."""
    try:
        match kind_of(path):
            case "image":
                return _image(title, path)
            case "audio" | "video":
                return _recording(title, path)
            case "archive":
                return _archive(title, path)
            case "document":
                return _document(title, path, characters)
    except ToolError as error:
        text = f"[It does not open. {_cause(error, path)}]"
        return Exhibit(title, text, left_out=["its content, which could not be read"])
    except BackendError as error:
        raise ScoringError(f"The {title} could not be prepared for the judge: {error}") from error


def _cause(error: ToolError, path: Path) -> str:
    """Without the folder, whose name would tell the judge who made the file."""
    return str(error).replace(f"{path.parent}/", "")


def _image(title: str, path: Path) -> Exhibit:
    width, height = open_image(path).size
    return Exhibit(
        title, f"[An image of {width} by {height} pixels]", 1, lambda _: [ExhibitPicture("Image", open_image(path))]
    )


def _document(title: str, path: Path, characters: int) -> Exhibit:
    kind = format_of(path)
    text, has_end = _text(path, characters, MAX_PLAIN_READ if kind in PLAIN_FORMATS else MAX_LAID_OUT_READ)
    exhibit = Exhibit(title, _ends(text, characters), has_end=has_end, is_document=True)
    if kind == "pdf":
        from mcp_tools.documents.read.pdf import page_count

        exhibit.picture_count = page_count(path)
        exhibit.draw = lambda count: _numbered("Page", page_pictures(path, count))
        return exhibit
    if kind == "html":
        # Styles and scripts are part of a web page, and neither its text nor a picture shows all that they do.
        source = re.sub(r"(?<=;base64,)[\w+/=\s]{64,}", "...", "".join(plain_text.read(path)))
        exhibit.source = _ends(f"\n--- Source ---\n{source}", characters)
    exhibit.picture_count = len(embedded_images(path, _MAX_EMBEDDED))
    exhibit.draw = lambda count: _numbered("Embedded image", embedded_images(path, count))
    return exhibit


def _text(path: Path, characters: int, most: int) -> tuple[str, bool]:
    """The text, and whether it is all of it. A file that breaks off past the room for it still has its start shown."""
    try:
        text = text_of(path, most)
    except ToolError:
        return text_of(path, characters), False
    return text, len(text) <= most


def _ends(text: str, characters: int) -> str:
    """All that could be shown of it, so that a hundred large files are not held at once."""
    return text if len(text) <= 2 * characters + 1 else text[: characters + 1] + text[len(text) - characters :]


def _recording(title: str, path: Path) -> Exhibit:
    from mcp_tools.media.container import probe
    from mcp_tools.media.video import sample_frames

    media = probe(path)
    kind = "Audio" if not media.video else "Video with sound" if media.audio else "Video without sound"
    exhibit = Exhibit(title, f"[{kind}, {media.seconds:.1f} seconds long]")
    if media.video:
        exhibit.picture_count = min(VIDEO_FRAMES, len(media.video.times))
        exhibit.draw = lambda count: [
            ExhibitPicture(f"At {at.seconds:.1f} s", at.image) for at in sample_frames(path, count)
        ]
    if media.audio:
        exhibit.sound, exhibit.seconds = path, media.seconds
    return exhibit


def _archive(title: str, path: Path) -> Exhibit:
    with reading(path), zipfile.ZipFile(path) as archive:
        listing = "\n".join(f"{entry.filename} ({entry.file_size:,} bytes)" for entry in archive.infolist())
    return Exhibit(title, f"[A zip archive]\n{listing}")


def _numbered(caption: str, images: list[Image]) -> list[ExhibitPicture]:
    return [ExhibitPicture(f"{caption} {number}", image) for number, image in enumerate(images, 1)]


@dataclass
class Layout:
    """Draws the pages of Office files and web pages, with the programs that the run has on record."""

    programs: Collection[str]
    cache: Path
    room: int
    """How many more files may be drawn. Each takes seconds, and needs room for a picture of its own."""

    def show(self, exhibit: Exhibit, path: Path, workspace: Path) -> None:
        """Put a document's pages in place of its embedded images, which they hold. The file must be known to open."""
        if renderer_for(path) not in self.programs:
            return
        if not self.room:
            exhibit.left_out.append("its layout")
            return
        self.room -= 1
        try:
            pages = render(path, workspace, self.cache, programs=self.programs)
        except CannotDraw as error:
            # Without the folder, whose name would tell the judge who made the file.
            cause = str(error).replace(f"{workspace.resolve()}/", "")
            exhibit.left_out.append(f"its layout, which could not be drawn ({cause.rstrip('.')})")
        except (RendererMissing, OSError) as error:
            raise ScoringError(
                f"This run shows the judge drawn pages, and the {exhibit.title} could not be drawn here: "
                f"{str(error).rstrip('.')}. Mend that, and repeat the command."
            ) from error
        else:
            assert pages
            caption = _CAPTIONS.get(format_of(path), "Page")
            exhibit.picture_count = pages.count
            exhibit.draw = lambda count: _numbered(caption, pages.pictures(count))
            if pages.note:
                exhibit.text = f"[About its pictures: {pages.note}]\n{exhibit.text}"
