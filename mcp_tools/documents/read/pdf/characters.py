"""A page's characters as words, in the order of the file, each character once and raised or lowered as it is shown."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from ctypes import c_double
from itertools import groupby
from math import atan2, degrees, hypot
from statistics import mode
from string import ascii_letters, digits
from typing import Any, NamedTuple

from pypdfium2 import raw

from mcp_tools.core.text import with_pairs_joined
from mcp_tools.documents.read.layout import lowered, raised
from mcp_tools.documents.read.pdf.geometry import WIDE_GAP, Box, PageText, turned

UNREADABLE = "\ufffd"
"""Stands for a character whose font does not say which it is."""

# Distances are in font sizes.
_OVERPRINT = 0.12
_SPACE = 0.15
_LEAST_LIFT = dict.fromkeys(ascii_letters + digits, 0.2) | {"+": 0.3, "−": 0.42}
_LONGEST_SHIFTED = 20
"""In characters. More than these beside a larger letter are the text after an initial."""
_SYMBOL_BULLETS = {"\uf0b7": "•", "\uf0a7": "▪", "\uf0d8": "➢", "\uf0fc": "✓"}


class _Glyph(NamedTuple):
    """Its measures are along and across its own line."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    spaced: bool | None
    """Whether a space comes before it. None where only the gap can tell."""


def page_words(page: Any) -> tuple[list[PageText], int]:
    """The words, and the angle at which most of them run, to which their boxes are turned."""
    glyphs = list(_once(_glyphs(page.get_textpage())))
    angles = Counter(glyph.angle for glyph in glyphs if glyph.angle % 90 == 0)
    angle = max(angles, key=angles.__getitem__, default=page.get_rotation())
    return [word for run in _runs(glyphs) for word in _words(run, angle)], angle


def _glyphs(text: Any) -> Iterator[_Glyph]:
    handle, matrix, box, x, y = text.raw, raw.FS_MATRIX(), raw.FS_RECTF(), c_double(), c_double()
    ink_left, ink_right, ink_bottom, ink_top = (c_double() for _ in range(4))
    spaced: bool | None = False
    for index in range(text.count_chars()):
        character = chr(raw.FPDFText_GetUnicode(handle, index))
        if raw.FPDFText_HasUnicodeMapError(handle, index) == 1 and character != " ":
            character = UNREADABLE
        if character.isspace():
            # PDFium also breaks a line where text is only raised.
            spaced = spaced or (None if character in "\r\n" else True)
            continue
        if character == "\0":
            continue
        raw.FPDFText_GetMatrix(handle, index, matrix)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        angle = round(degrees(atan2(matrix.b, matrix.a)) / 5) * 5 % 360
        extent = Box.from_pdf(box.left, box.bottom, box.right, box.top, angle)
        left, baseline = turned(x.value, y.value, angle)
        size = abs(raw.FPDFText_GetFontSize(handle, index)) * hypot(matrix.c, matrix.d)
        if not 0 < extent.height < 5 * size:  # A Type 3 font has a scale of its own.
            size = max(extent.height, size, 1)
        if character in _LEAST_LIFT:
            # A font may have small raised and lowered forms of its own, which are placed on the ordinary baseline.
            raw.FPDFText_GetCharBox(handle, index, ink_left, ink_right, ink_bottom, ink_top)
            ink = Box.from_pdf(ink_left.value, ink_bottom.value, ink_right.value, ink_top.value, angle)
            lift = (baseline - ink.bottom) / size
            if 0 < ink.height < 0.5 * size and (
                lift > _LEAST_LIFT[character] or (lift < -0.08 and character.isdigit())
            ):
                baseline, size = ink.bottom, 0.7 * size
        # PDFium puts a control character for a hyphen that ends a line.
        character = "-" if character in "\x02\ufffe" else _SYMBOL_BULLETS.get(character, character)
        yield _Glyph(character, left, extent.right, baseline, size, angle, spaced)
        spaced = False


def _once(glyphs: Iterator[_Glyph]) -> Iterator[_Glyph]:
    """Bold is often made by printing the same text again, a hair to one side."""
    seen: defaultdict[tuple[str, int], list[_Glyph]] = defaultdict(list)
    last, dropped = None, False
    for glyph in glyphs:
        reach, strip = _OVERPRINT * glyph.size, int(glyph.left // 8)
        # The letters of a ligature, such as ff, share one place.
        ligature = last and (last.left, last.baseline) == (glyph.left, glyph.baseline) and not dropped
        near = (other for step in (-1, 0, 1) for other in seen.get((glyph.text, strip + step), ()))
        if not ligature and any(hypot(o.left - glyph.left, o.baseline - glyph.baseline) < reach for o in near):
            dropped = True
            continue
        seen[glyph.text, strip].append(glyph)
        yield glyph._replace(spaced=None) if dropped else glyph
        last, dropped = glyph, False


def _gap(first: _Glyph, second: _Glyph) -> float:
    """Either may be on the left, as some scripts run from right to left."""
    return max(second.left - first.right, first.left - second.right) / max(first.size, second.size)


def _runs(glyphs: list[_Glyph]) -> list[list[_Glyph]]:
    """Characters that follow each other closely on a line."""
    runs: list[list[_Glyph]] = []
    for glyph in glyphs:
        last = runs[-1][-1] if runs else None
        level = last and abs(last.baseline - glyph.baseline) < 0.7 * max(last.size, glyph.size)
        if last and level and last.angle == glyph.angle and _gap(last, glyph) < WIDE_GAP:
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    return runs


def _words(run: list[_Glyph], angle: int) -> Iterator[PageText]:
    size = max(glyph.size for glyph in run)
    # Of two baselines that are equally common, the first is the line's own.
    baseline = mode(round(glyph.baseline, 1) for glyph in run if glyph.size > 0.95 * size)

    def shift(glyph: _Glyph) -> int:
        rise = (baseline - glyph.baseline) / size
        return 0 if glyph.size < 0.4 * size else 1 if rise > 0.22 else -(rise < -0.08 and glyph.size < 0.9 * size)

    words: list[list[tuple[_Glyph, int]]] = []
    for side, together in groupby(run, shift):
        stretch = list(together)
        for glyph in stretch:
            gap = _gap(words[-1][-1][0], glyph) if words else 0
            if not words or glyph.spaced or gap > (_SPACE if glyph.spaced is None else 0.5):
                words.append([])
            words[-1].append((glyph, side if len(stretch) <= _LONGEST_SHIFTED else 0))

    def placed(text: str, glyphs: list[_Glyph]) -> PageText:
        xs = min(glyph.left for glyph in glyphs), max(glyph.right for glyph in glyphs)
        # Turning is its own inverse, so the first turn leads back to PDF's coordinates.
        corners = (turned(x, y, run[0].angle) for x in xs for y in (baseline - 0.8 * size, baseline + 0.2 * size))
        return PageText(text, Box.around(turned(x, y, angle) for x, y in corners), size)

    if run[0].angle == angle:
        yield from (placed(_spelled(word), [glyph for glyph, _ in word]) for word in words)
    else:
        yield placed(" ".join(map(_spelled, words)), run)


def _spelled(word: list[tuple[_Glyph, int]]) -> str:
    text = ""
    for side, part in groupby(word, lambda entry: entry[1]):
        letters = "".join(glyph.text for glyph, _ in part)
        text += raised(letters) if side > 0 else lowered(letters) if side else letters
    # PDFium gives a character outside the basic plane as two surrogates.
    return with_pairs_joined(text)
