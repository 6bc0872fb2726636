"""The pictures of one document, and which of them its text has placed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from mcp_tools.core.errors import ToolError
from mcp_tools.media.images import open_image

PLACEHOLDER = re.compile(r"\{\{\s*image_(\d{1,9})\s*\}\}", re.IGNORECASE)
_LONGEST_SIDE = 2400
_POINTS_PER_PIXEL = 0.75


@dataclass(frozen=True)
class DocumentPicture:
    data: bytes
    """PNG or JPEG, which every viewer shows."""
    width: int
    height: int
    caption: str = ""

    @classmethod
    def of(cls, path: Path) -> "DocumentPicture":
        image = open_image(path, keep_alpha=True)
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        # JPEG would blur a chart, and PNG would make a photograph ten times larger.
        photograph = image.mode == "RGB" and image.getcolors(4096) is None
        data = BytesIO()
        image.save(data, "JPEG" if photograph else "PNG", quality=92)
        return cls(data.getvalue(), *image.size)

    def fitted(self, width: float, height: float) -> tuple[float, float]:
        """Its size in points inside that room: in proportion, and never enlarged."""
        scale = min(width / self.width, height / self.height, _POINTS_PER_PIXEL)
        return self.width * scale, self.height * scale


class DocumentPictures:
    def __init__(self, listed: Sequence[Path], find: Callable[[str], Path]) -> None:
        """`find` gives the file that a Markdown image names."""
        self._listed = listed
        self._find = find
        self._placed: set[Path] = set()

    def numbered(self, number: int) -> DocumentPicture:
        if not 1 <= number <= len(self._listed):
            raise ToolError(f"{{{{image_{number}}}}} has no image: image_paths names {len(self._listed)}.")
        return self._place(self._listed[number - 1])

    def named(self, name: str) -> DocumentPicture:
        placeholder = PLACEHOLDER.fullmatch(name)
        return self.numbered(int(placeholder[1])) if placeholder else self._place(self._find(name))

    def unplaced(self) -> list[DocumentPicture]:
        return [DocumentPicture.of(path) for path in self._listed if path not in self._placed]

    def _place(self, path: Path) -> DocumentPicture:
        self._placed.add(path)
        return DocumentPicture.of(path)
