"""Which of a task's choices its answer names."""

import re
from collections.abc import Sequence
from string import ascii_uppercase


def right_letter(key: str, choices: Sequence[str]) -> str:
    """Raises ValueError unless the key, a letter or a choice's text, names exactly one choice."""
    if not 2 <= len(choices) <= len(ascii_uppercase):
        raise ValueError(f"choices: give 2 to {len(ascii_uppercase)} of them, not {len(choices)}")
    letters = {*letters_by_text(key, choices), *letters_by_label(key, choices)}
    if not letters:
        last = ascii_uppercase[len(choices) - 1]
        raise ValueError(f"answer: {key!r} is neither a letter from A to {last} nor one of the choices")
    if len(letters) > 1:
        either = " or ".join(f"({letter})" for letter in sorted(letters))
        raise ValueError(f"answer: {key!r} could name more than one of the choices: write {either}, in brackets")
    return letters.pop()


def letters_by_text(key: str, choices: Sequence[str]) -> list[str]:
    """Case counts only where it tells choices apart, as in `Co` and `CO`."""
    lettered = list(zip(ascii_uppercase, choices, strict=False))
    exact = [letter for letter, choice in lettered if choice == key]
    return exact or [letter for letter, choice in lettered if choice.casefold() == key.casefold()]


def letters_by_label(key: str, choices: Sequence[str]) -> list[str]:
    """The letter in `B`, `b`, `(B)` or `B.`, and in `B. Bern` if that is choice B."""
    if not (found := re.fullmatch(r"\(?([A-Za-z])(?:[.):]\s*(.*))?", key, re.DOTALL)):
        return []
    letter, text = found[1].upper(), found[2]
    is_offered = letter in ascii_uppercase[: len(choices)]
    return [letter] if is_offered and (not text or letter in letters_by_text(text, choices)) else []
