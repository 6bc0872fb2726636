"""When a value in a state is the one that is wanted."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from typing import Any

# A leading zero or an exponent marks a code, such as 007 or 12e4.
_AMOUNT = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def same(found: Any, wanted: Any, *, exact_text: bool = True) -> bool:
    """A number equals its amount as text. Two texts are compared as amounts only without `exact_text`."""
    if found is wanted or found == wanted:
        return True
    if isinstance(found, dict) and isinstance(wanted, dict):
        return found.keys() == wanted.keys() and all(same(found[k], wanted[k], exact_text=exact_text) for k in found)
    if isinstance(found, list) and isinstance(wanted, list):
        pairs = zip(found, wanted, strict=False)
        return len(found) == len(wanted) and all(same(*pair, exact_text=exact_text) for pair in pairs)
    if isinstance(found, bool) or isinstance(wanted, bool):
        return str(found) == str(wanted)
    if exact_text and isinstance(found, str) and isinstance(wanted, str):
        return False
    if (one := _amount(found)) is None or (other := _amount(wanted)) is None:
        return False
    if one == one.to_integral_value() and other == other.to_integral_value():
        return one == other
    # A balance that a server has added up may be off in its last digits.
    return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-9)


def _amount(value: Any) -> Decimal | None:
    is_amount = _AMOUNT.fullmatch(value) if isinstance(value, str) else isinstance(value, int | float)
    return Decimal(value) if is_amount else None


def same_in_any_order(found: list[Any], wanted: Any, equal: Callable[[Any, Any], bool]) -> bool:
    """Whether each row has a partner of its own among the wanted ones."""
    if not isinstance(wanted, list) or len(found) != len(wanted):
        return False
    # Identical rows pair off by look-up, so that a large table takes linear time.
    waiting = defaultdict(list)
    for row in wanted:
        waiting[repr(row)].append(row)
    unpaired = []
    for row in found:
        if twins := waiting[repr(row)]:
            twins.pop()
        else:
            unpaired.append(row)
    rest = [row for twins in waiting.values() for row in twins]
    for row in unpaired:
        partner = next((at for at, other in enumerate(rest) if equal(row, other)), None)
        if partner is None:
            return False
        del rest[partner]
    return True
