"""Where a whitelist's alias stands in an answer: a number by its value, and a phrase as whole words."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tasks.text import ALPHANUMERIC, FRACTION_SLASH, LETTER, plain

Span = tuple[int, int]

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMERIC_ALIAS = re.compile(
    rf"-?(?P<currency>[$€£¥])?(?!0\d)(?:{_DIGITS}|(?:\d+ )?\d+{FRACTION_SLASH}\d+|[1-9]/[2-9])(?P<percent>%)?"
)
# A dash is a minus sign unless it follows an operand, as in `3-4`. The match is atomic, so that `4.5x` yields no `4`.
# A typed `3/4` is a fraction, but `8/10` and `4/5` may be scores, so there each part is a number too.
_NUMBER = re.compile(
    rf"""(?P<time>\d+(?::\d\d)+(?!\d)|\d+(?:\.\d+){{2,}})
    | (?P<minus>(?<!{ALPHANUMERIC})(?<![)\]%\-–])[-–])? (?P<currency>[$€£¥]\ ?|(?<!{LETTER})(?:USD|EUR|GBP)\ ?)?
      (?P<late_minus>(?<=[$€£¥])[-–])?
      (?P<body> (?:(?P<whole>\d{{1,9}})\ (?=\d\d?[/{FRACTION_SLASH}]))? (?<!/)
                (?P<top>\d{{1,9}}(?={FRACTION_SLASH})|\d\d?(?=/[2346-9](?![\d/]))) . (?P<bottom>[1-9]\d{{0,8}})(?!\.?\d)
        | 10\^(?P<power>-\d\d?|[2-9]|[1-9]\d)(?!\d)
        | (?P<digits>(?!(?<=[\w.])\.)(?>{_DIGITS}))
          (?:(?:[eE]|\ ?[×x*·]\ ?10\^)(?P<exponent>[-+]?\d\d?)(?!{ALPHANUMERIC}))? )""",
    re.VERBOSE,
)
_OVER = re.compile(rf"[/{FRACTION_SLASH}]([1-9]\d{{0,8}})(?![./]?\d)")
_SPACED = re.compile(r"(?<!\d )[1-9]\d{0,2}(?: \d{3})+(?:\.\d+)?(?! ?\d)")
_SCALE = re.compile(r" ?(?:(thousand)|(million)|(billion))\b", re.IGNORECASE)
# Letters that are no unit make a name of the number: `4th`, `3D`, `40HX`, `2x`.
_UNIT = (
    r"(?:[mgsh]|[WVLNJ]|(?i:[kcmnμ]m|[kmμ]g|[mcd]?l|lbs?|oz|ft|in|mi|yd|[kmgt]i?b|[kmg]?hz|[km]?wh|[km]w|mah|[km]?pa|psi"
    r"|ms|secs?|mins?|hrs?|mph|kph|rpm|fps|[kmg]bps|k?cal|kj|px|pts?|pcs|db|mol|[ap]m|usd|eur|gbp|deg"
    rf"|(?:second|minute|hour|day|week|month|year|dollar|euro|gram|mile|degree)s?))(?!{LETTER})"
)
_ENDS_NUMBER = re.compile(rf"(?!{ALPHANUMERIC})|{_UNIT}")
_ENDS_OTHER_TOKEN = re.compile(rf"(?:{ALPHANUMERIC}|[\^_]|\^-|sqrt\()\Z")
_SIGNS = {
    "%": r"%|per ?cent\b",
    "$": r"\$|dollars?\b|USD\b|美元",
    "€": r"€|euros?\b|EUR\b",
    "£": r"£|pounds?\b|GBP\b",
    "¥": "¥|元|円",
}


class Number(NamedTuple):
    span: Span
    values: tuple[Decimal | Fraction, ...]
    """What it may mean: `48 million` holds 48 as well. A time or a version has no value."""
    currency: str = ""


def numbers(text: str) -> Iterator[Number]:
    """The numbers in a `plain` text that stand by themselves: not the 4 of `Q4`, `4th` or `x^4`."""
    for match in _NUMBER.finditer(text):
        if match["time"]:
            yield Number(match.span(), ())
            continue
        start, end = match.span("body")
        touched = not match["currency"] and _ENDS_OTHER_TOKEN.search(text, max(start - 5, 0), start)
        if not touched and _ENDS_NUMBER.match(text, end):
            values = _unsigned(match)
            if match["minus"] or match["late_minus"]:
                values = [value.copy_negate() if isinstance(value, Decimal) else -value for value in values]
            spaced = _SPACED.match(text, start)
            yield Number((match.start(), (spaced or match).end()), tuple(values), (match["currency"] or "").strip())


def _unsigned(match: re.Match[str]) -> list[Decimal | Fraction]:
    if match["top"]:
        return [int(match["whole"] or 0) + Fraction(int(match["top"]), int(match["bottom"]))]
    digits = (match["digits"] or "1").replace(",", "")
    value = Decimal(f"{digits}e{match['exponent'] or match['power'] or 0}")
    values: list[Decimal | Fraction] = [value]
    text, (start, end) = match.string, match.span("body")
    if len(digits) < 10 and (over := _OVER.match(text, end)):
        values.append(Fraction(value) / int(over[1]))
    if spaced := _SPACED.match(text, start):
        values.append(Decimal(spaced[0].replace(" ", "")))
    if scale := _SCALE.match(text, end):
        values.append(Decimal(f"{digits}e{3 * (scale.lastindex or 0)}"))
    return values


def alias_spans(text: str, alias: str) -> Iterator[Span]:
    """Where the alias stands in a `plain` text."""
    alias = plain(alias).strip()
    if (numeric := _NUMERIC_ALIAS.fullmatch(alias)) and (wanted := next(numbers(alias), None)):
        sign = numeric["currency"] or numeric["percent"]
        for number in numbers(text):
            if wanted.values[0] in number.values and (not sign or _has_sign(text, number, sign)):
                yield number.span
    elif alias:
        yield from (match.span() for match in _phrase(alias).finditer(text))


def _has_sign(text: str, number: Number, sign: str) -> bool:
    spelled = re.compile(rf"\s?(?:{_SIGNS[sign]})", re.IGNORECASE)
    return bool(spelled.match(number.currency) or spelled.match(text, number.span[1]))


@lru_cache(maxsize=4096)
def _phrase(alias: str) -> re.Pattern[str]:
    tokens = list(re.finditer(rf"\d+(?:[.,:]\d+)*|{LETTER}+|(?<!{LETTER})-|-(?!{LETTER})|[^\s-]", alias))
    body = _token(tokens[0][0]) + "".join(_gap(left, right) + _token(right[0]) for left, right in pairwise(tokens))
    word = rf"(?:{ALPHANUMERIC}|_)"
    before, after = ("" if re.match(rf"(?!{word})\w", edge) else word for edge in (alias[0], alias[-1]))
    before, after = before and f"(?<!{before})", after and f"(?!{after})"
    # A number at either end must be whole too: `500 g` is not in `1,500 g`, nor `Python 3` in `Python 3.5`.
    if alias[0].isdigit():
        before += r"(?<!\d[.:])(?!(?<=\d,)\d{3}(?!\d))"
    if alias[-1].isdigit():
        after = rf"(?!\.\d|,\d{{3}}(?!\d))(?:{after}|(?=(?-i:{_UNIT})))"
    return re.compile(before + body + after, re.IGNORECASE)


def _token(token: str) -> str:
    if token in ("/", FRACTION_SLASH):
        return f"[/{FRACTION_SLASH}]"
    return "[-–—]" if token in "-–—" else re.escape(token)


def _gap(left: re.Match[str], right: re.Match[str]) -> str:
    """What may stand between two tokens: `24GB` is `24 GB`, `x=5` is `x = 5`, and `Wi-Fi` is `Wi Fi`."""
    apart = left.end() < right.start()
    if left[0][0].isdigit() and right[0].isalpha():
        return r"[\s-]*"
    if all(re.match(ALPHANUMERIC, token[0]) for token in (left, right)):
        return "" if not apart else r"[\s–-]+" if left[0].isalpha() and right[0].isalpha() else r"\s+"
    is_operator = (left.start() and left[0] in "-–—=+×/°") or right[0] in "-–—=+×/°%"
    return r"\s*" if apart or is_operator else ""
