"""A table's choices, and how its answers name them. The column as a whole decides what one cell leaves open."""

import re
from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import Any, NamedTuple

from tasks.choices import letters_by_label, letters_by_text
from tasks.tables.cells import cell_text, is_given, unpacked


class Offered(NamedTuple):
    texts: list[str]
    labels: list[str]
    """The table's own, where it has any. They need not be A, B, C."""


def separator(cells: Sequence[Any]) -> str | None:
    """What parts the choices in every cell that is plain text. A comma only if it gives each row equally many."""
    texts = [cell.strip() for cell in cells if isinstance(cell, str) and unpacked(cell) is cell]
    for mark in ("\n", " | ", "|", ";", ", ", ","):
        counts = {text.count(mark) for text in texts}
        if 0 not in counts and (len(counts) == 1 or "," not in mark):
            return mark
    return None


def offered(cells: Sequence[Any], mark: str | None) -> Offered:
    """From a cell that lists them all, or from a cell for each. Raises ValueError."""
    listed = unpacked(cells[0]) if len(cells) == 1 else list(cells)
    labels: list[Any] = []
    match listed:
        case {"text": list(texts), "label": list(labels)}:
            listed = texts
        case dict():
            labels, listed = list(listed), list(listed.values())
        case str() if mark:
            listed = [part for part in cell_text(listed).split(mark) if part.strip()]
        case str() | int() | float():
            raise ValueError('part them by | in every row, or write a list such as ["Oslo", "Bern"]')
    given = list(listed or ())
    while given and not is_given(given[-1]):
        given.pop()
    if gap := next((at for at, each in enumerate(given, 1) if not is_given(each)), None):
        raise ValueError(f"choice {gap} is empty, and a later one is not. pandas reads None and NA as empty")
    return Offered(_without_labels([cell_text(each) for each in given]), [cell_text(each) for each in labels])


def _without_labels(texts: list[str]) -> list[str]:
    """`A. Oslo` would be shown as `A. A. Oslo`."""
    pairs = zip(ascii_uppercase, texts, strict=False)
    found = [re.fullmatch(rf"\(?{letter}(?:\)|[.:] ) *(.+)", text, re.DOTALL | re.IGNORECASE) for letter, text in pairs]
    bare = [each[1] for each in found if each]
    return bare if len(bare) == len(texts) else texts


def _by_label(key: str, choices: Offered) -> list[str]:
    if key in choices.labels:
        return _at(choices.labels.index(key), choices)
    return letters_by_label(key, choices.texts)


def _by_number(first: int) -> Callable[[str, Offered], list[str]]:
    return lambda key, choices: _at(int(n[1]) - first, choices) if (n := re.fullmatch(r"(\d\d?)(\.0)?", key)) else []


def _at(place: int, choices: Offered) -> list[str]:
    return [ascii_uppercase[place]] if 0 <= place < min(len(choices.texts), len(ascii_uppercase)) else []


READINGS: dict[str, Callable[[str, Offered], list[str]]] = {
    "letter": _by_label,
    "text": lambda key, choices: letters_by_text(key, choices.texts),
    "index": _by_number(0),
    "position": _by_number(1),
}
"""The letters that an answer names, for each way in which a column may be meant."""


def reading_of(keyed: Sequence[tuple[str, Offered]]) -> str | None:
    """The reading that fits every answer. None when none does; ValueError when that leaves a doubt."""
    letters = {name: [read(*pair) for pair in keyed] for name, read in READINGS.items()}
    by_name = [name for name in ("letter", "text") if all(letters[name])]
    if not (fitting := by_name or [name for name in ("index", "position") if all(letters[name])]):
        return None
    # Where every choice is a number, a number that is not among them may as well be a slip.
    is_plain = by_name or any(re.search(r"[^\d.,\s-]", text) for _, choices in keyed for text in choices.texts)
    if is_plain and letters[fitting[0]] == letters[fitting[-1]]:
        return fitting[0]
    ways = " or ".join(f",answer_is={name}" for name in fitting)
    counting = "" if by_name else " (an index counts from 0, and a position from 1)"
    raise ValueError(f"it is not clear which choices the answers name. Write their letters, or add {ways}{counting}")
