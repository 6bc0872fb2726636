"""The two rules that hold an answer against a whitelist: GTA's own, and the corrected one."""

import re
from collections.abc import Callable
from decimal import Decimal

from tasks.task import Whitelist

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMERIC_ALIAS = re.compile(rf"(?P<minus>[-−])?(?P<currency>[$€£¥])?(?!0\d)(?P<digits>{_DIGITS})(?P<percent>%)?")

# A dash is a minus sign unless it follows an operand, as in `3-4`. The match is atomic, so that `4.5kg` yields no `4`.
_NUMBER = re.compile(
    rf"""(?P<time>\d+(?::\d\d)+(?!\d)|\d+(?:\.\d+){{2,}})
    | (?P<minus>(?<![\w)\]%\-−–])[-−–])? (?P<currency>[$€£¥]\ ?)? (?P<late_minus>(?<=[$€£¥])[-−–])?
      (?P<digits>(?!(?<=[\w.])\.)(?>{_DIGITS}))""",
    re.VERBOSE,
)
_UNITS = {
    "%": r"%|per ?cent\b",
    "$": r"\$|dollars?\b|USD\b",
    "€": r"€|euros?\b|EUR\b",
    "£": r"£|pounds?\b|GBP\b",
    "¥": "¥",
}


def passes_official(text: str, answer: Whitelist) -> bool:
    """Each alias between regex word boundaries, flaws and all, so that figures compare with the leaderboard."""
    return _passes(answer, lambda alias: re.search(rf"\b{re.escape(alias)}\b", text, re.IGNORECASE) is not None)


def passes_corrected(text: str, answer: Whitelist) -> bool:
    """An alias must not touch a word character, and a numeric alias matches a whole number of equal value."""
    return _passes(answer, lambda alias: _has_alias(text, alias))


def _passes(answer: Whitelist, found: Callable[[str], bool]) -> bool:
    wanted = all(any(map(found, group)) for group in answer.whitelist)
    return wanted and not any(found(alias) for group in answer.blacklist for alias in group)


def _has_alias(text: str, alias: str) -> bool:
    if numeric := _NUMERIC_ALIAS.fullmatch(alias):
        unit = numeric["currency"] or numeric["percent"]
        return any(_is_number(match, _value(numeric), unit) for match in _NUMBER.finditer(text))
    # A number at either end must be whole too: `500 g` is not in `1,500 g`, nor `Python 3` in `Python 3.5`.
    before = r"(?<!\d\.)(?!(?<=\d,)\d{3}(?!\d))" if alias[0].isdigit() else ""
    after = r"(?!\.\d|,\d{3}(?!\d))" if alias[-1].isdigit() else ""
    words = r"\s+".join(map(re.escape, alias.split()))
    return re.search(rf"(?<!\w){before}{words}{after}(?!\w)", text, re.IGNORECASE) is not None


def _is_number(match: re.Match[str], value: Decimal, unit: str | None) -> bool:
    if match["time"] or _value(match) != value:
        return False
    start, end = match.span("digits")
    if re.search(r"\w", match.string[start - 1 : start] + match.string[end : end + 1]):
        return False
    if unit is None or (match["currency"] or "").strip() == unit:
        return True
    return re.compile(rf"\s?\\?(?:{_UNITS[unit]})", re.IGNORECASE).match(match.string, end) is not None


def _value(match: re.Match[str]) -> Decimal:
    minus = match["minus"] or match.groupdict().get("late_minus")
    return Decimal(("-" if minus else "") + match["digits"].replace(",", ""))
