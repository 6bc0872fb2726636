"""Runs of text, with the formatting that changes what they say."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from mcp_tools.documents.read.layout import hidden, link, lowered, raised, struck

SHIFTS = {"superscript": 1, "subscript": -1}
_WINGDINGS = {
    0x4A: "☺",
    0x4C: "☹",
    0x6C: "●",
    0x6E: "■",
    0x6F: "☐",
    0x71: "☐",
    0xA7: "▪",
    0xA8: "☐",
    0xAB: "★",
    0xD8: "➢",
    0xDF: "←",
    0xE0: "→",
    0xE1: "↑",
    0xE2: "↓",
    0xE8: "➔",
    0xFB: "✗",
    0xFC: "✓",
    0xFD: "☒",
    0xFE: "☑",
}


class RunFormat(NamedTuple):
    shift: int = 0
    """Above 0 for raised text, and below it for lowered."""
    struck: bool = False
    hidden: bool = False
    link: str | None = None


class Run(NamedTuple):
    text: str
    look: RunFormat = RunFormat()


def joined(runs: Iterable[Run]) -> str:
    """Editors split a word into many runs, so those that look alike are marked as one."""
    texts = []
    for look, alike in groupby((run for run in runs if run.text), key=lambda run: run.look):
        text = "".join(run.text for run in alike)
        if look.shift:
            text = raised(text) if look.shift > 0 else lowered(text)
        text = link(struck(text) if look.struck else text, look.link)
        texts.append(hidden(text) if look.hidden else text)
    return "".join(texts)


def in_font(text: str, font: str) -> str:
    """Office stores a character of a symbol font as its place in that font, mostly with 0xF000 added."""
    stored = "[!-\xff\uf021-\uf0ff]" if font == "Symbol" or font.startswith("Wingdings") else "[\uf021-\uf0ff]"
    return re.sub(stored, lambda found: symbol(ord(found[0]), font), text)


def symbol(code: int, font: str) -> str:
    if font == "Symbol":
        from reportlab.pdfbase.rl_codecs import RL_Codecs

        RL_Codecs.register()
        return bytes([code & 0xFF]).decode("symbol", "ignore") or "[symbol]"
    if font.startswith(("Wingdings", "Webdings")) or code >> 8 == 0xF0:
        return (font == "Wingdings" and _WINGDINGS.get(code & 0xFF)) or "[symbol]"
    return chr(code)
