"""One file of any type as text and pictures."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image

from evaluation.scoring.files import kind_of, text_of
from evaluation.scoring.work import ScoringError
from mcp_tools.core.errors import BackendError, ToolError, Unavailable
from mcp_tools.documents import embedded_images, page_pictures
from mcp_tools.documents.formats import format_of, reading
from mcp_tools.documents.read import text as plain_text
from mcp_tools.media.images import open_image

VIDEO_FRAMES = 8
_MAX_EMBEDDED = 100


class Picture(NamedTuple):
    caption: str
    image: Image


@dataclass
class Exhibit:
    title: str
    text: str
    picture_count: int = 0
    draw: Callable[[int], list[Picture]] = lambda _: []
    """Draws the first N pictures. It is called once N, the room for them, is known."""
    sound: Path | None = None
    seconds: float = 0
    """The length of its sound."""
    is_document: bool = False
    """Whether it is a document that opened."""
    left_out: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)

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
        if len(self.text) > characters:
            self.text = self.text[:characters]
            self.left_out.append(f"the text after its first {characters:,} characters")
        try:
            self.pictures = self.draw(pictures) if pictures else []
        except ToolError as error:
            self.text += f"\n[Its pictures cannot be drawn. {error}]"
        if pictures < self.picture_count:
            self.left_out.append(f"{self.picture_count - pictures} of its {self.picture_count} pictures")


def exhibit_of(title: str, path: Path, characters: int) -> Exhibit:
    """Reading stops soon after `characters`. A file that does not open is evidence too."""
    try:
        match kind_of(path):
            case "image":
                return _image(title, path)
            case "audio" | "video":
                return _recording(title, path)
            case "archive":
                return _archive(title, path)
            case "document":
                return replace(_document(title, path, characters), is_document=True)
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
        title, f"[An image of {width} by {height} pixels]", 1, lambda _: [Picture("Image", open_image(path))]
    )


def _document(title: str, path: Path, characters: int) -> Exhibit:
    text, kind = text_of(path, characters), format_of(path)
    if kind == "pdf":
        from mcp_tools.documents.read.pdf import page_count

        return Exhibit(title, text, page_count(path), lambda count: numbered("Page", page_pictures(path, count)))
    if kind == "html":
        # Styles and scripts are part of a web page, and neither its text nor a picture shows all that they do.
        source = re.sub(r"(?<=;base64,)[\w+/=\s]{64,}", "...", "".join(plain_text.read(path)))
        text += f"\n--- Source ---\n{source}"
    count = len(embedded_images(path, _MAX_EMBEDDED))
    return Exhibit(title, text, count, lambda count: numbered("Embedded image", embedded_images(path, count)))


def _recording(title: str, path: Path) -> Exhibit:
    from mcp_tools.media.container import probe
    from mcp_tools.media.video import sample_frames

    media = probe(path)
    kind = "Audio" if not media.video else "Video with sound" if media.audio else "Video without sound"
    exhibit = Exhibit(title, f"[{kind}, {media.seconds:.1f} seconds long]")
    if media.video:
        exhibit.picture_count = min(VIDEO_FRAMES, len(media.video.times))
        exhibit.draw = lambda count: [Picture(f"At {at.seconds:.1f} s", at.image) for at in sample_frames(path, count)]
    if media.audio:
        exhibit.sound, exhibit.seconds = path, media.seconds
    return exhibit


def _archive(title: str, path: Path) -> Exhibit:
    with reading(path), zipfile.ZipFile(path) as archive:
        listing = "\n".join(f"{entry.filename} ({entry.file_size:,} bytes)" for entry in archive.infolist())
    return Exhibit(title, f"[A zip archive]\n{listing}")


def numbered(caption: str, images: list[Image]) -> list[Picture]:
    return [Picture(f"{caption} {number}", image) for number, image in enumerate(images, 1)]
