"""Numbers with their units, and whether two of them are the same amount."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from math import isclose
from typing import TYPE_CHECKING, Any, NamedTuple

from tasks.matching.numbers import UNIT, Reading, figures, uses_decimal_commas
from tasks.matching.phrases import SIGNS, sign_of
from tasks.matching.wording import FUNCTION_WORDS, Span

if TYPE_CHECKING:
    from pint import UnitRegistry

_UNIT = re.compile(
    rf"""[ -]?(?: (?:°\ ?|degrees?\ )(?P<degrees>[CF])(?:elsius|ahrenheit|entigrade)?\b | °
    | (?!(?:{FUNCTION_WORDS}|x)\b) (?:(?:square|cubic|sq)\ )? [a-zμ]+ (?:\^?[23]\b)?
      (?:(?:/|\ per\ )(?:h|hr|hour|s|sec|second|min|minute|l|kg|km|m)\b)? (?![a-z]) )""",
    re.IGNORECASE | re.VERBOSE,
)
_SPELLED_SIGN = re.compile(rf" ?(?:{'|'.join(SIGNS.values())})", re.IGNORECASE)
_NO_UNIT = re.compile(rf"(?!{UNIT})[A-Za-zπ]")
_ENDLESS = 99
_LARGEST_ROUNDED = 1e10
"""Above this, the tolerance for floating point would pass a neighbouring whole number."""
_SMALLER = {"h": "m", "m": "s", "f": "i"}
_COMPOUND = re.compile(r"h|hrs?|hours?|mins?|minutes?|ft|feet|foot")


class StatedQuantity(NamedTuple):
    span: Span
    """With the unit."""
    readings: tuple[float, ...]
    unit: str
    """A currency's sign, `%`, the word after the number, or nothing."""
    decimals: int
    """How many it is written with. A fraction has `_ENDLESS`."""
    value: Reading
    """Its one meaning as a key, where `7/10` is no score."""


@lru_cache(maxsize=256)
def quantities(text: str) -> Sequence[StatedQuantity]:
    """`1 hour 30 minutes` is one quantity. A name such as `4th` or `3D` is none."""
    found: list[StatedQuantity] = []
    for each in _simple_quantities(text):
        if found and (whole := _joined(text, found[-1], each)):
            found[-1] = whole
        else:
            found.append(each)
    return found


def _simple_quantities(text: str) -> Iterator[StatedQuantity]:
    for figure in figures(text, decimal_commas=uses_decimal_commas(text)):
        start, end = figure.span
        if not figure.readings or _NO_UNIT.match(text, end):
            continue
        readings, typed = figure.readings, text[start:end]
        word = _UNIT.match(text, end)
        unit = sign_of(text, figure)
        if unit and (spelled := _SPELLED_SIGN.match(text, end)):
            end = spelled.end()
        elif not unit and re.search(r"\d ?m$", typed):
            # Only money comes in millions as `5m`.
            readings, word = readings[len(readings) // 2 :], _UNIT.match(text, end - 1)
        if not unit and word:
            unit, end = f"°{word['degrees'].upper()}" if word["degrees"] else word[0].strip(" -"), word.end()
        if re.search(r"\b(?:minus|negative) \Z", text[max(start - 9, 0) : start]) and not re.search(
            r"\d", text[:start]
        ):
            readings = tuple(-each for each in readings)
        # The other readings of `3/4`, `(5)` and `2 million` are their parts, which an answer does not give.
        if re.search(r"[(/]|\d \d|[a-zA-Z]", typed):
            readings = readings[:1]
        if over := re.match(r"/\d+", text[end : end + 12]):
            end += over.end()
        value = readings[-1 if over else 0]
        decimals = -int(value.as_tuple().exponent) if isinstance(value, Decimal) else _ENDLESS
        span = (start + typed.startswith("("), end - text.endswith(")", 0, end))
        yield StatedQuantity(span, tuple(map(float, readings)), unit, decimals, value)


def _joined(text: str, large: StatedQuantity, small: StatedQuantity) -> StatedQuantity | None:
    is_next = re.fullmatch(r",? (?:and )?|", text[large.span[1] : small.span[0]])
    if not (is_next and _COMPOUND.fullmatch(large.unit) and small.unit.startswith(_SMALLER[large.unit[0]])):
        return None
    if (amount := _converted(large.readings[0], large.unit, small.unit)) is None:
        return None
    amount += float(small.value)
    return small._replace(span=(large.span[0], small.span[1]), readings=(amount,), value=Decimal(amount))


def is_same(given: StatedQuantity, key: StatedQuantity) -> bool:
    """A unit may be left out or converted. More decimals than the key's two or more may round to it."""
    wanted = float(key.value)
    if abs(wanted) > _LARGEST_ROUNDED and (given.unit == key.unit or not (given.unit and key.unit)):
        return given.value == key.value
    for amount in (each for reading in given.readings for each in _in_unit(reading, given.unit, key.unit)):
        if isclose(amount, wanted, rel_tol=1e-12, abs_tol=1e-12 * (not wanted)):
            return True
        # A fraction has endless decimals, so three of them are enough for it.
        decimals = min(key.decimals, given.decimals)
        may_round = 2 <= key.decimals < given.decimals or (key.decimals == _ENDLESS and given.decimals >= 3)
        if may_round and abs(wanted) >= 10 ** (1 - decimals) and abs(amount - wanted) < 0.5 * 10**-decimals:
            return True
    return False


def _in_unit(amount: float, unit: str, wanted: str) -> list[float]:
    if "%" in (unit, wanted) and not (unit and wanted):
        return [amount, amount / 100 if unit else amount * 100]
    if not unit or not wanted or unit == wanted or (unit[:3] in ("deg", "°") and wanted.startswith(("deg", "°"))):
        return [amount]
    if (converted := _converted(amount, unit, wanted)) is not None:
        return [converted]
    # Other words say what is counted, and one thing has many names: 12 staff are 12 people.
    return [] if all(each in SIGNS or _measure(each) for each in (unit, wanted)) else [amount]


def _converted(amount: float, unit: str, wanted: str) -> float | None:
    one, other = _measure(unit), _measure(wanted)
    if not (one and other and one.is_compatible_with(other)):
        return None
    return float(_registry().Quantity(amount, one).to(other).magnitude)


@lru_cache(maxsize=4096)
def _measure(unit: str) -> Any:
    from pint import PintError

    unit = "lb" if unit == "£" else re.sub(r"(?<=[a-z])(?=[23]$)", "^", unit)
    # People write `KM` and `gb`, which in symbols would be other units.
    for spelling in (unit.upper(),) if re.fullmatch("[kmgt]b", unit) else (unit, unit.lower()):
        try:
            return None if unit in SIGNS else _registry().Unit(spelling)
        except (PintError, ValueError):
            continue
    return None


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    return UnitRegistry()
