"""The numbers in a text, in the formats that people write them in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tasks.text import ALPHANUMERIC, FRACTION_SLASH, LETTER

_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF)"

_FIGURE = re.compile(
    rf"""(?P<other> \d{{4}}-\d\d(?:-\d\d)?(?!\d) | \d{{1,4}}([/.-])\d{{1,2}}\2\d{{2,4}}(?!\d) | \d+(?::\d\d)+
        | {_MONTH}\.?\ \d{{1,2}}(?:st|nd|rd|th)?,\ \d{{4}}(?!\d) | (?<![\d.,])\d{{1,2}}\ {_MONTH}\ \d{{4}}
        | (?<!{ALPHANUMERIC})(?<!_)(?!{_CURRENCY}|(?i:x|ext)\d{{3,5}}\b){LETTER}+(?:-(?=\d{{2}}))?\d[\d.]* | \^-?\d+ )
    | (?P<bracket>\()? (?P<minus>(?<!{ALPHANUMERIC})(?<![_)%–-])[-–])? (?:{_CURRENCY}\ ?(?P<late_minus>-)?)?
      (?: (?:(?P<whole>\d{{1,9}})\ )? (?P<top>\d{{1,9}}){FRACTION_SLASH}(?P<bottom>[1-9]\d{{0,8}})
        | (?:(?P<factor>\d{{1,9}}(?:\.\d+)?)\ ?[×x*·]\ ?)? 10\^(?P<power>-\d\d?|[2-9]|[1-9]\d)(?!\d)
        | (?P<spaced> (?<!\d\ )[1-9]\d{{0,2}}(?:\ \d{{3}})+(?:[.,]\d{{1,2}})?(?![.,\ ]?\d) )
        | (?P<commas> [1-9]\d{{0,2}}(?:(?:,\d\d)*(?:[,']\d{{3}})+)(?:\.\d+)?(?!\d) )
        | (?P<points> [1-9]\d{{0,2}}(?:(?:\.\d{{3}})+,\d+|(?:\.\d{{3}}){{2,}})(?!\d) | (?<!\d,)\d+,\d+(?![.,]?\d) )
        | (?P<bare> \d+(?:\.\d+)?(?:[eE][-+]?\d{{1,2}}\b)? | (?<![\w.])\.\d+ ) )
      (?: \ ?(?P<percent>%|(?i:per\ ?cent)) | \ ?(?P<scale>(?i:{"|".join(_SCALES)}))\b )? (?(bracket)(?P<closed>\))?)
    | (?<![\w-])(?P<word>(?i:{"|".join(_WORDS)}))(?![\w-])""",
    re.VERBOSE,
)
_OVER = re.compile(r"/([1-9]\d?)(?![./]?\d)")
_COMMA_DECIMAL = re.compile(r"\d\.\d{3},\d|(?<![\d,])\d+,\d{1,2}(?![,.]?\d)|\d\.\d{3}(?:\.\d{3}| ?€)")


@dataclass(frozen=True)
class Figure:
    span: tuple[int, int]
    readings: tuple[float, ...]
    """What it may mean, likeliest first: `(40)` is 40 or an accountant's -40, and `5m` may be metres."""
    percent: bool = False


def uses_decimal_commas(text: str) -> bool:
    return _COMMA_DECIMAL.search(text) is not None


def figures(text: str, decimal_commas: bool = False) -> Iterator[Figure]:
    """Dates, times and codes such as `Q3` hold none. With `decimal_commas`, `1.234` and `1,234` are read both ways."""
    for match in _FIGURE.finditer(text):
        if match["word"]:
            yield Figure(match.span(), (_WORDS.index(match["word"].lower()),))
        elif not match["other"]:
            readings = _unsigned(match, decimal_commas)
            if match["scale"]:
                scaled = [reading * _SCALES[match["scale"].lower()] for reading in readings]
                readings = scaled + readings
            if match["minus"] or match["late_minus"]:
                readings = [-reading for reading in readings]
            elif match["closed"]:
                readings += [-reading for reading in readings]
            yield Figure(match.span(), tuple(readings), bool(match["percent"]))


def _unsigned(match: re.Match[str], decimal_commas: bool) -> list[float]:
    if match["top"]:
        return [int(match["whole"] or 0) + int(match["top"]) / int(match["bottom"])]
    if match["power"]:
        return [float(f"{match['factor'] or 1}e{match['power']}")]
    if spaced := match["spaced"]:
        # Or two numbers side by side, as in a table that lost its rules.
        parts = spaced.replace(",", ".").split()
        return [float("".join(parts)), *map(float, parts if len(parts) == 2 else ())]
    if points := match["points"]:
        return [float(points.replace(".", "").replace(",", "."))]
    digits = match["commas"] or match["bare"]
    readings = [float(re.sub("[,']", "", digits))]
    if decimal_commas and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        readings.append(float(digits.replace(".", "").replace(",", ".")))
    if over := _OVER.match(match.string, match.end()):
        readings.append(readings[0] / int(over[1]))
    return readings
