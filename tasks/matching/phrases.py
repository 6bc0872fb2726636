"""Where an alias stands in a text: a number, date or time by its value, and a phrase as whole words."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from tasks.matching.dates import dates, is_same_day, times
from tasks.matching.numbers import DIGITS, UNIT, Figure, Reading, figures
from tasks.matching.wording import Span
from tasks.text import ALPHANUMERIC, FRACTION_SLASH, LETTER, plain

SIGNS = {
    "%": r"%|per ?cent\b",
    "$": r"\$|dollars?\b|USD\b|美元",
    "€": r"€|euros?\b|EUR\b",
    "£": r"£|pounds?\b|GBP\b",
    "¥": "¥|元|円",
}
_SPELLED_SIGNS = {sign: re.compile(rf"(?i)\s?(?:[A-Z]{{1,2}}(?=\$$))?(?:{ways})") for sign, ways in SIGNS.items()}
_NUMERIC = re.compile(
    rf"-?(?P<currency>[$€£¥])?(?!0\d)(?:{DIGITS}|(?:\d+ )?\d+{FRACTION_SLASH}\d+|[1-9]/[2-9])(?P<percent>%)?"
)
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)*|{LETTER}+|(?<!{LETTER})-|-(?!{LETTER})|[^\s-]")


def spans(text: str, aliases: Iterable[str], *, literal: bool = False) -> Iterator[Span]:
    for typed in aliases:
        alias = plain(typed).strip() or ("" if literal else typed)
        if number := _as_number(alias):
            wanted, sign = number
            for figure in figures(text, literal=literal):
                if wanted in figure.readings and (not sign or sign_of(text, figure) == sign):
                    yield figure.span
        elif not literal and re.fullmatch(r"\d{4}-\d\d-\d\d", alias) and (day := next(dates(alias), None)):
            yield from (each.span for each in dates(text) if is_same_day(each, day))
        elif not literal and re.fullmatch(r"\d\d?:\d\d", alias) and (time := next(times(alias), None)):
            yield from (each.span for each in times(text) if each.readings[0] == time.readings[0])
        elif alias:
            yield from (match.span() for match in _pattern(alias, literal).finditer(text))


@lru_cache(maxsize=256)
def _as_number(alias: str) -> tuple[Reading, str | None] | None:
    """Its value, and its currency or `%`."""
    if (numeric := _NUMERIC.fullmatch(alias)) and (figure := next(figures(alias, literal=True), None)):
        return figure.readings[0], numeric["currency"] or numeric["percent"]
    return None


def has(text: str, aliases: Iterable[str], *, literal: bool = False) -> bool:
    return any(spans(text, aliases, literal=literal))


def is_only(text: str, aliases: Iterable[str]) -> bool:
    """Whether an alias is all that the text says."""
    return any(not re.search(r"\w", text[:start] + text[end:]) for start, end in spans(text, aliases))


def sign_of(text: str, figure: Figure) -> str:
    """Its currency or `%`, whether that is written before it or after, as a symbol or a word."""
    for said in (figure.currency, "%" * figure.percent, text[figure.span[1] : figure.span[1] + 12]):
        for sign, spelled in _SPELLED_SIGNS.items() if said else ():
            if spelled.match(said):
                return sign
    return ""


@lru_cache(maxsize=4096)
def _pattern(alias: str, literal: bool) -> re.Pattern[str]:
    stem = alias if literal else alias.removesuffix("*") or alias
    tokens = list(_TOKEN.finditer(stem if literal else re.sub(r"(?<=\w)[\s_–-]+(?=\w)", " ", stem)))
    body = _token(tokens[0][0], literal)
    body += "".join(_gap(left, right, literal) + _token(right[0], literal) for left, right in pairwise(tokens))
    if stem != alias:
        body += r"[^\W_]*"
    elif not literal and len(alias) > 2 and alias[-1].isalpha():
        body += "(?:e?s)?"
    word = rf"(?:{ALPHANUMERIC}|_)" if literal else ALPHANUMERIC
    # A word of a script without spaces may touch the next. So may a symbol, read freely.
    may_touch = rf"(?!{word})\w" if literal else rf"(?!{word})"
    before = "" if re.match(may_touch, stem[0]) else f"(?<!{word})"
    after = "" if re.match(may_touch, stem[-1]) else f"(?!{word})"
    # A number at either end must be whole too: `500 g` is not in `1,500 g`, nor `Python 3` in `Python 3.5`.
    if alias[0].isdigit():
        before += r"(?<!\d[.:])(?!(?<=\d,)\d{3}(?!\d))"
    if alias[-1].isdigit():
        after = rf"(?!\.\d|,\d{{3}}(?!\d))(?:{after}|(?=(?-i:{UNIT})))"
    # Plan `A` is not the article.
    return re.compile(f"{before}(?:{body}){after}", re.IGNORECASE if literal or len(alias) > 1 else 0)


def _token(token: str, literal: bool) -> str:
    if token in ("/", FRACTION_SLASH):
        return f"[/{FRACTION_SLASH}]"
    if token in ("&", "and") and not literal:
        return "(?:&|and)"
    return "[-–—]" if token in "-–—" else re.escape(token)


def _gap(left: re.Match[str], right: re.Match[str], literal: bool) -> str:
    """What may stand between two tokens: `24GB` is `24 GB`, `x=5` is `x = 5`, and `Wi-Fi` is `Wi Fi`."""
    apart = left.end() < right.start()
    if apart and not literal:
        return r"[\s_–-]*"
    if left[0][0].isdigit() and right[0].isalpha():
        return r"[\s-]*"
    if all(re.match(ALPHANUMERIC, token[0]) for token in (left, right)):
        return "" if not apart else r"[\s–-]+" if left[0].isalpha() and right[0].isalpha() else r"\s+"
    is_operator = (left.start() and left[0] in "-–—=+×/°") or right[0] in "-–—=+×/°%"
    return r"\s*" if apart or is_operator else ""
