"""How a file is to be opened, by what its name promises."""

from pathlib import Path
from typing import Literal

FileKind = Literal["image", "audio", "video", "archive", "document"]

_SUFFIXES: dict[FileKind, str] = {
    "image": ".png .jpg .jpeg .webp .gif .bmp .tif .tiff .avif .ico",
    "audio": ".wav .mp3 .m4a .aac .flac .ogg .oga .opus .aiff .wma",
    "video": ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .flv .wmv",
    "archive": ".zip",
}


def kind_of(path: Path) -> FileKind:
    return next((kind for kind, suffixes in _SUFFIXES.items() if path.suffix.lower() in suffixes.split()), "document")
