"""A stored number with its format's currency, unit and separators. Nothing is rounded away."""

import operator
import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)|[eE][+-]|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    """A format has up to three for numbers: by default for positive, negative and zero."""

    before: str
    digits: tuple[str, ...]
    after: str
    condition: tuple[str, float] | None
    power: int
    """Of ten: a percentage is shown times 100, and each comma after the digits divides by 1000."""
    decimals: int | None
    """How many are shown at most. None where the format does not say."""


def shown(stored: str, code: str, from_1904: bool = False, *, rounded: bool = False) -> str:
    """Dates and times come in ISO form. With `rounded`, a number has only the decimals that the format shows."""
    try:
        number = Decimal(f"{float(stored):.15g}")  # Spreadsheets keep 15 digits.
        if not number.is_finite():
            return stored
        if _is_date(code):
            epoch = MAC_EPOCH if from_1904 else WINDOWS_EPOCH
            return moment(from_excel(float(stored), epoch, timedelta=bool(is_timedelta_format(code))), code)
    except (ValueError, OverflowError):
        return stored
    section = _section_for(float(number), code)
    plain = f"{float(number):.15g}"
    if not section.digits:
        word = (section.before + section.after).strip()
        return f"{word} ({plain})" if any(map(str.isalpha, word)) else plain
    size = abs(number).scaleb(section.power)
    if rounded and section.decimals is not None:
        size = _EXACT.quantize(size, Decimal(1).scaleb(-section.decimals))
    before, after = section.before, section.after
    if number < 0:
        # Brackets, red type and a trailing minus all become a leading minus.
        before, after = (re.sub(r"[()−-]", "", text) for text in (before, after))
    digits = f"{float(size):.15g}" if section.decimals is None else _digits(size, section.digits)
    return "-" * (number < 0) + f"{before}{digits}{after}".strip()


def moment(when: datetime | time | timedelta, code: str) -> str:
    if isinstance(when, timedelta):
        minutes, seconds = divmod(round(abs(when.total_seconds())), 60)
        return f"{'-' * (when.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(when, time):
        return when.isoformat()
    text = when.date().isoformat() if when.time() == time() else when.isoformat(" ", "seconds")
    # A cell that shows only "March" or "Monday" must be found by that word.
    letters = "".join(token for token in _TOKEN.findall(code.partition(";")[0].lower()) if len(token) == 1)
    if re.search(r"(?<!d)dd?(?!d)", letters):
        return text
    names = {"dddd": "%A", "ddd": "%a", "mmmm": "%B", "mmm": "%b"}
    words = " ".join(when.strftime(names[name]) for name in re.findall("|".join(names), letters))
    return f"{text} ({words})" if words else text


@lru_cache(maxsize=1024)
def _is_date(code: str) -> bool:
    return bool(is_date_format(re.sub(r"(?i:general)", "", code)))


def _section_for(number: float, code: str) -> _Section:
    sections = _sections(code)
    if any(section.condition for section in sections):
        fitting = (s for s in sections if not s.condition or _COMPARE[s.condition[0]](number, s.condition[1]))
        return next(fitting, sections[-1])
    place = 0 if number > 0 else 1 if number < 0 else 2
    return sections[place if place < len(sections) else 0]


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [_section(tokens) for tokens in groups[:3]]


def _section(tokens: list[str]) -> _Section:
    condition = next(((found[1], float(found[2])) for found in map(_CONDITION.match, tokens) if found), None)
    places = [at for at, token in enumerate(tokens) if token in _DIGITS or token.lower() in ("general", "@")]
    if not places or {tokens[at] for at in places} == {"?"}:
        return _Section(_literal(tokens).replace("?", ""), (), "", condition, 0, None)
    start, end = places[0], places[-1] + 1
    start -= tokens[start - 1 : start] == ["."]
    rest = "".join(token for token in tokens[end:] if len(token) == 1)
    power = 2 * tokens.count("%") - 3 * (len(rest) - len(rest.lstrip(",")))
    digits = tuple(tokens[start:end])
    is_fraction = "/" in digits or rest.startswith("/")
    is_free = is_fraction or any(token.lower() in ("general", "@", "e+", "e-") for token in digits)
    decimals = None if is_free else sum(token in _DIGITS for token in digits[(*digits, ".").index(".") :])
    after = "" if is_fraction else _literal([token for token in tokens[end:] if token not in (",", ".")])
    return _Section(_literal(tokens[:start]), digits, after, condition, power, decimals)


def _literal(tokens: list[str]) -> str:
    def text(token: str) -> str:
        if token.startswith("["):
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""  # A currency, or else a colour.
        if len(token) > 1 and token[0] in "_*":
            return ""  # Padding.
        return token[1:] if token[0] == "\\" else token.strip('"')

    return "".join(map(text, tokens))


def _digits(size: Decimal, pattern: tuple[str, ...]) -> str:
    point = (*pattern, ".").index(".")
    whole, _, fraction = f"{size.normalize():f}".partition(".")
    padded = "".join(token for token in pattern[:point] if token in _DIGITS).lstrip("#?")
    whole, fraction = whole.zfill(len(padded)), fraction.ljust(pattern[point:].count("0"), "0")
    if "," in pattern[:point]:
        whole = f"{int(whole):,}"
    else:
        # A mask such as 000-00-0000 is filled from the right.
        left, whole = whole, ""
        for token in reversed(pattern[:point]):
            left, whole = (left[:-1], left[-1:] + whole) if token in _DIGITS else (left, _literal([token]) + whole)
        whole = left + whole
    return f"{whole}.{fraction}" if fraction else whole
