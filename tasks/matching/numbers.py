"""The numbers in a text, in the formats that people write them in."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from tasks.matching.wording import Span
from tasks.text import ALPHANUMERIC, FRACTION_SLASH, LETTER

Reading = Decimal | Fraction

DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
# Letters that are no unit make a name of the number: `4th`, `3D`, `40HX`, `2x`.
UNIT = (
    r"(?:[mgsh]|[WVLNJ]|(?i:[kcmnμ]m|[kmμ]g|[mcd]?l|lbs?|oz|ft|in|mi|yd|[kmgt]i?b|[kmg]?hz|[km]?wh|[km]w|mah|[km]?pa|psi"
    r"|ms|secs?|mins?|hrs?|mph|kph|rpm|fps|[kmg]bps|k?cal|kj|px|pts?|pcs|db|mol|[ap]m|usd|eur|gbp|deg"
    rf"|(?:second|minute|hour|day|week|month|year|dollar|euro|gram|mile|degree)s?))(?!{LETTER})"
)
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"

_WORD = (
    "(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)"
)
_LARGE_WORD = "(?:hundred|thousand|million|billion)"
_WORDS = (
    rf"(?:{_WORD}|a(?=[ ]{_LARGE_WORD}))"
    rf"(?:[ ]{_LARGE_WORD}(?:[ ]and(?=[ ]{_WORD}))?|(?:(?<=ty)[ -]|(?<=ed|nd|on)[ ]){_WORD}\b){{0,12}}"
)
_MOST_DIGITS = 20
"""Arithmetic on a longer number could be slow, or overflow."""
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9}
_SCALE_WORD = re.compile(r" ?(thousand|million|billion)\b", re.IGNORECASE)
_OVER = re.compile(rf"[/{FRACTION_SLASH}]([1-9]\d{{0,8}})(?![./]?\d)")
_SPACED = re.compile(r"(?<!\d )[1-9]\d{0,2}(?: \d{3})+(?:\.\d+)?(?! ?\d)")
_ENDS_NUMBER = re.compile(rf"(?!{ALPHANUMERIC})|{UNIT}")
_ENDS_OTHER_TOKEN = re.compile(rf"(?:{ALPHANUMERIC}|[\^_]|\^-|sqrt\()\Z")
_COMMA_DECIMAL = re.compile(r"\d\.\d{3},\d|(?<![\d,])\d+,\d{1,2}(?![,.]?\d)|\d\.\d{3}(?:\.\d{3}| ?€)")


class Figure(NamedTuple):
    span: Span
    readings: tuple[Reading, ...]
    """What it may mean, likeliest first: `(40)` is 40 or an accountant's -40, and `5m` may be metres."""
    currency: str = ""
    percent: bool = False


@cache
def _pattern(literal: bool) -> re.Pattern[str]:
    """A dash is a minus sign unless it follows an operand, as in `3-4`. A typed `3/4` is a fraction, but `8/10` and
    `4/5` may be scores, so there each part is a number too. Digits match atomically, so that `4.5x` yields no `4`."""
    free = "(?!)" if literal else ""  # It opens each branch that a literal reading leaves out.
    currency = rf"[$€£¥]|(?<!{LETTER})(?:USD|EUR|GBP)|{free}(?:[A-Z]{{1,2}}[$€£¥]|₹|CHF)"
    points = r"[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,})(?!\d)"
    points += r"|(?<!\d,)(?![1-9]\d{0,2},\d{3}(?!\d))\d++,\d+(?![.,]?\d)"
    return re.compile(
        rf"""(?P<time> \d++(?::\d\d)+(?!\d) | (?!{free}(?:{points}))\d++(?:\.\d+){{2,}} )
        | {free}(?P<other> \d{{4}}-\d\d(?:-\d\d)?(?!\d) | \d{{1,4}}(?P<mark>[/-])\d{{1,2}}(?P=mark)\d{{2,4}}(?!\d)
            | {MONTH}\.?\ \d{{1,2}}(?:st|nd|rd|th)?,\ \d{{4}}(?!\d) | (?<![\d.,])\d{{1,2}}\ {MONTH}\ \d{{4}} | \^-?\d+
            | (?<!{ALPHANUMERIC})(?<!_)(?!{currency}|(?i:x|ext)\d{{3,5}}\b){LETTER}+(?:-(?=\d{{2}}))?\d[\d.]* )
        | (?P<bracket>{free}\()? (?P<minus>(?<!{ALPHANUMERIC})(?<![)\]%\-–])[-–])?
          (?:(?P<currency>{currency})\ ?)? (?P<late_minus>(?<=[$€£¥])[-–])?
          (?P<body> (?:(?P<whole>\d{{1,9}})\ (?=\d\d?[/{FRACTION_SLASH}]))? (?<!/)
              (?P<top>\d{{1,9}}(?={FRACTION_SLASH})|\d\d?(?=/[2346-9](?![\d/]))) . (?P<bottom>[1-9]\d{{0,8}})(?!\.?\d)
            | 10\^(?P<power>-\d\d?|[2-9]|[1-9]\d)(?!\d)
            | {free}(?P<spaced> (?<!\d\ )[1-9]\d{{0,2}}(?:\ \d{{3}})+(?:[.,]\d{{1,2}})?(?![.,\ ]?\d) )
            | {free}(?P<points>{points})
            | (?P<digits> {free}[1-9]\d{{0,2}}(?:,\d\d)*(?:[,']\d{{3}})+(?:\.\d+)?(?!\d) | (?!(?<=[\w.])\.)(?>{DIGITS}))
              (?:(?:[eE]|\ ?[×x*·]\ ?10\^)(?P<exponent>[-+]?\d\d?)(?!{ALPHANUMERIC}))? )
          (?:{free}\ ?(?: (?P<percent>%|(?i:per\ ?cent)) | (?P<scale>(?i:{"|".join(_SCALES)}))\b ))?
          (?(bracket)(?P<closed>\))?)
        | {free}(?<![\w-])(?P<word>(?i:{_WORDS}))(?![\w-])""",
        re.VERBOSE,
    )


def uses_decimal_commas(text: str) -> bool:
    return _COMMA_DECIMAL.search(text) is not None


def figures(text: str, *, literal: bool = False, decimal_commas: bool = False) -> Iterator[Figure]:
    """A time or a version is a figure with no reading. Codes such as `Q3` hold none, and nor do dates, read freely.

    With `decimal_commas`, `1.234` and `1,234` are read both ways.
    """
    for match in _pattern(literal).finditer(text):
        if match["time"]:
            yield Figure(match.span(), ())
        elif match["word"]:
            yield Figure(match.span(), _from_words(match["word"]))
        elif match["body"] and (not literal or _stands_alone(match)):
            readings, end = _unsigned(match, literal, decimal_commas), match.end()
            scale = match["scale"] or (word[1] if (word := _SCALE_WORD.match(text, end)) else "")
            if scale and len(match["body"]) < _MOST_DIGITS:
                readings = [reading * 10 ** _SCALES[scale.lower()] for reading in readings] + readings
            if literal and (spaced := _SPACED.match(text, match.start("body"))):
                readings, end = [*readings, Decimal(spaced[0].replace(" ", ""))], spaced.end()
            negated = [each.copy_negate() if isinstance(each, Decimal) else -each for each in readings]
            if match["minus"] or match["late_minus"]:
                readings = negated
            elif match["closed"]:
                readings += negated
            yield Figure((match.start(), end), tuple(readings), match["currency"] or "", bool(match["percent"]))


@lru_cache(maxsize=4096)
def _from_words(words: str) -> tuple[Reading, ...]:
    from text_to_num import text2num

    try:
        return (Decimal(text2num(words.lower().replace("a ", "one ", 1), "en")),)
    except ValueError:
        return ()


def _stands_alone(match: re.Match[str]) -> bool:
    """The 4 of `Q4`, `4th` or `x^4` does not."""
    start, end = match.span("body")
    touched = not match["currency"] and _ENDS_OTHER_TOKEN.search(match.string, max(start - 5, 0), start)
    return not touched and _ENDS_NUMBER.match(match.string, end) is not None


def _unsigned(match: re.Match[str], literal: bool, decimal_commas: bool) -> list[Reading]:
    if match["top"]:
        fraction = int(match["whole"] or 0) + Fraction(int(match["top"]), int(match["bottom"]))
        return [fraction] if literal or match["whole"] or "/" not in match[0] else [fraction, Decimal(match["top"])]
    if spaced := match["spaced"]:
        # Or two numbers side by side, as in a table that lost its rules.
        parts = spaced.replace(",", ".").split()
        return [Decimal("".join(parts)), *map(Decimal, parts if len(parts) == 2 else ())]
    if points := match["points"]:
        return [Decimal(points.replace(".", "").replace(",", "."))]
    digits = match["digits"] or "1"
    value = Decimal(re.sub("[,']", "", digits) + f"e{match['exponent'] or match['power'] or 0}")
    readings: list[Reading] = [value]
    if decimal_commas and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        readings.append(Decimal(digits.replace(".", "").replace(",", ".")))
    if len(digits) < _MOST_DIGITS and (over := _OVER.match(match.string, match.end("body"))):
        readings.append(Fraction(value) / int(over[1]))
    return readings
