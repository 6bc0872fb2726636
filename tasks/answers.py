"""The three rules that hold an answer against a whitelist: GTA's own, the corrected one, and the strict one."""

import re
from collections.abc import Callable

from tasks.matching.phrases import has
from tasks.matching.strict import commits
from tasks.task import Whitelist
from tasks.text import plain


def passes_official(text: str, answer: Whitelist) -> bool:
    """Each alias between regex word boundaries, flaws and all, so that figures compare with the leaderboard."""
    return _passes(answer, lambda alias: re.search(rf"\b{re.escape(alias)}\b", text, re.IGNORECASE) is not None)


def passes_corrected(text: str, answer: Whitelist) -> bool:
    """However it is typeset, a phrase matches as whole words, and a number matches a whole number of equal value."""
    said = plain(text)
    # An alias that is nothing but markup, such as `**`, is looked for as it was typed.
    return _passes(answer, lambda alias: has(said, [alias], literal=True) if plain(alias).strip() else alias in text)


def passes_strict(text: str, answer: Whitelist) -> bool:
    """By the corrected rule, and the text's final statement holds the answer and few rival candidates."""
    # A symbol is no statement, so the corrected rule alone decides a group that has no word or number.
    groups = [group for group in answer.whitelist if any(re.search(r"\w", plain(alias)) for alias in group)]
    return passes_corrected(text, answer) and (not groups or commits(text, groups))


def _passes(answer: Whitelist, found: Callable[[str], bool]) -> bool:
    wanted = all(any(map(found, group)) for group in answer.whitelist)
    return wanted and not any(found(alias) for group in answer.blacklist for alias in group)
