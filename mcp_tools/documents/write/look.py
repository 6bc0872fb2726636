"""What the generated formats have in common, so that the files of one piece of work look alike."""

import re
from unicodedata import bidirectional

ACCENT = "1F3864"
TINT = "E8EDF5"
LINE = "B8C2D2"
LINK = "0B57D0"
MONOSPACE = "Consolas"


def right_to_left(text: str) -> bool:
    """By the first letter that has a direction, as Unicode decides it."""
    return next((kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"


def east_asian_language(text: str) -> str:
    """Chinese, Japanese and Korean share characters, but draw many of them differently."""
    if re.search("[\u3041-\u30fa]", text):
        return "ja"
    return "ko" if re.search("[\uac00-\ud7a3]", text) else "zh"
