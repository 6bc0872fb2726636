"""The error for input that the user can correct, and the warning for input that may not be what they meant."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The command line prints the message as one line and exits with status 2."""


class InputWarning(UserWarning):
    """Input that was used, but perhaps not as meant. The command line prints the message after `note:`."""


def note(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them when none is near."""
    choices = list(known)
    if close := get_close_matches(word, choices, n=1):
        return f"Did you mean {close[0]}?"
    if not choices:
        return "There are none."
    return f"Choose from: {', '.join(choices[:20])}{', ...' if len(choices) > 20 else ''}."
