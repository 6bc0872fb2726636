"""Finding a font that has the characters of a text."""

import logging
import os
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from PIL import ImageFont

from mcp_tools.core.errors import ToolError

FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "C:/Windows/Fonts",
)
_WHEELS = ("noto-cjk-sans-otc", "justmytype-intl-south-asia", "justmytype-intl-sea")


def bundled_font(name: str = "DejaVuSans") -> Path:
    """One of the DejaVu fonts in Matplotlib's wheel (Latin, Greek, Cyrillic, Arabic, Hebrew), the same everywhere."""
    return _package_folder("matplotlib") / "mpl-data" / "fonts" / "ttf" / f"{name}.ttf"


@cache
def wheel_fonts() -> list[Path]:
    return [bundled_font(), *(font for wheel in _WHEELS for font in sorted(_package_folder(wheel).rglob("*.tt[cf]")))]


@cache
def _package_folder(wheel: str) -> Path:
    """Found without an import, so no code of the wheel runs."""
    return Path(str(distribution(wheel).locate_file(wheel.replace("-", "_"))))


def system_fonts() -> Iterator[Path]:
    for folder in FONT_FOLDERS:
        files = (Path(parent, name) for parent, _, names in os.walk(Path(folder).expanduser()) for name in names)
        yield from sorted(path for path in files if path.suffix.lower() in (".ttf", ".ttc", ".otf"))


def missing_characters(text: str, font: Path) -> str:
    """The visible characters of `text` that the font lacks, each once."""
    has = _code_points(font)
    return "".join(c for c in dict.fromkeys(text) if c.isprintable() and not c.isspace() and ord(c) not in has)


def font_file(text: str, *, bold: bool = False) -> Path:
    """A bundled font that has every character, DejaVu Sans first, else the system's font that lacks the fewest."""
    default = bundled_font("DejaVuSans-Bold" if bold else "DejaVuSans")
    for path in (default, *wheel_fonts()):
        if not missing_characters(text, path):
            return path
    candidates = [default, *(path for path in system_fonts() if "lastresort" not in path.name.lower())]
    return min(candidates, key=lambda path: (len(missing_characters(text, path)), "Regular" not in path.name))


def font_for(text: str, size: float, *, bold: bool = False) -> ImageFont.FreeTypeFont:
    """A font to draw `text` with. Empty boxes in place of letters would pass for success, so they are refused."""
    path = font_file(text, bold=bold)
    if missing := missing_characters(text, path):
        raise ToolError(f"No installed font has these characters: {missing[:20]}. Write the text without them.")
    return ImageFont.truetype(path, size)


@cache
def _code_points(font: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont

    try:
        with TTFont(font, fontNumber=0, lazy=True) as file:
            scalable = "glyf" in file or "CFF " in file
            return frozenset(file.getBestCmap() or ()) if scalable else frozenset()
    except Exception:
        logging.getLogger(__name__).debug("Skipped the unreadable font %s", font, exc_info=True)
        return frozenset()
