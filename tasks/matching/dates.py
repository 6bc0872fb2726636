"""The dates and times in a text."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from tasks.matching.wording import Span

if TYPE_CHECKING:
    from dateutil.parser import parserinfo

Parts = tuple[int | None, ...]
"""Year, month and day, or hour, minute and second. A part that is not given is None."""

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTHS = (
    "january jan januar janvier enero gennaio janeiro januari",
    "february feb februar fevrier febrero febbraio fevereiro februari",
    "march mar marz mars marzo marco maart",
    "april apr avril abril aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug aout agosto augustus",
    "september sept sep septembre septiembre settembre setembro",
    "october oct oktober octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember decembre diciembre dicembre dezembro",
)
MONTH_NAME = rf"(?i:{'|'.join(' '.join(_MONTHS).split())})\b"
_NTH = r"\d\d?(?:st|nd|rd|th|er)?\b(?![:.]\d)"
_YEAR = r"\.?(?:[\s,-]+(?:de )?\d{4}(?!\d))"
_DATE = re.compile(
    rf"""(?<![^\W_\u2e80-\ud7ff])(?<!\d[.:/])(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,?\ (?:the\ )?)?(?P<date>
        \d{{4}}(?:[-/.]\d\d?[-/.]\d\d?|-(?:0\d|1[0-2])(?!-)|年\d\d?月(?:\d\d?日)?)
      | (?P<either_order>\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:\d{{4}}|\d\d))
      | {_NTH}[\s.-]+(?:of\s|de\s)?{MONTH_NAME}{_YEAR}?
      | {MONTH_NAME}(?:\.?\s+(?:the\ )?{_NTH}{_YEAR}?|{_YEAR}) )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_HOURS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_HALF_DAY = r"[ap]\.?m\b|in\ the\ (?:morning|afternoon|evening)|at\ night"
_TIME = re.compile(
    rf"""(?:(?<![^\W_\u2e80-\ud7ff])|(?<=\dT))(?<!\d[:.])(?: (?P<noon>noon|midday|midnight)\b
      | (?:(?P<offset>half\ past|quarter\ past|quarter\ to)\ )? (?P<hour>[01]?\d|2[0-3]|{"|".join(_HOURS)})
        (?:(?:[:h]|\.(?=\d\d\ ?(?:{_HALF_DAY}|uhr)))(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)? (?!\d|\.\d)
        (?P<clock>\ o'clock|\ uhr)? (?:\ ?(?P<half>{_HALF_DAY}))? )""",
    re.IGNORECASE | re.VERBOSE,
)
_OFFSETS = {"half past": 30, "quarter past": 15, "quarter to": -15}


class Moment(NamedTuple):
    span: Span
    readings: tuple[Parts, ...]
    """Likeliest first: `3/4/2024` is in March or in April, and `2:30` is at night or in the afternoon."""


def is_same_day(said: Moment, key: Moment) -> bool:
    """The year may go without saying, but the day may not."""
    return any(
        wanted[1] == month and wanted[2] in (None, day) and (year is None or wanted[0] in (None, year))
        for year, month, day in said.readings
        for wanted in key.readings
    )


def dates(text: str) -> Iterator[Moment]:
    for match in _DATE.finditer(text):
        orders = (False, True) if match["either_order"] else (False,)
        if readings := tuple(filter(None, (_date(match["date"], day_first) for day_first in orders))):
            yield Moment(match.span(), readings)


@lru_cache(maxsize=4096)
def _date(text: str, day_first: bool) -> Parts | None:
    from dateutil.parser import parse

    text = re.sub(r"\b(?:de|the)\b|(?<=\d)er\b|[年月日]|\.(?= )", " ", text)
    try:
        # A part that the text leaves out is the one that follows the default.
        one, other = (
            parse(text, _vocabulary(), dayfirst=day_first, default=default).timetuple()[:3]
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except ValueError:
        return None
    return tuple(part if part == again else None for part, again in zip(one, other, strict=True))


@cache
def _vocabulary() -> "parserinfo":
    from dateutil.parser import parserinfo

    class Vocabulary(parserinfo):
        MONTHS = [tuple(names.split()) for names in _MONTHS]  # type: ignore[misc]

    return Vocabulary()


def times(text: str) -> Iterator[Moment]:
    for match in _TIME.finditer(text):
        if match["noon"]:
            yield Moment(match.span(), ((0 if match["noon"].lower() == "midnight" else 12, 0, 0),))
        elif any(match.group("offset", "minute", "clock", "half")):
            typed = match["hour"].lower()
            hour = _HOURS.index(typed) + 1 if typed in _HOURS else int(typed)
            if match["half"] and hour <= 12:
                hours = [hour % 12 + (0 if re.match(r"a\.?m|.*morning", match["half"], re.IGNORECASE) else 12)]
            else:
                hours = [hour] if hour > 12 or typed.startswith("0") else [hour, (hour + 12) % 24]
            minutes = int(match["minute"] or 0) + _OFFSETS.get((match["offset"] or "").lower(), 0)
            second = int(match["second"] or 0)
            yield Moment(match.span(), tuple((*divmod((each * 60 + minutes) % 1440, 60), second) for each in hours))
