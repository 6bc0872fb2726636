"""Whether a rota keeps a shop's rules. Any rota that does is right."""

import re
from collections import Counter
from itertools import product
from typing import Any, NamedTuple

from tasks.suites.workflows.checks import Deliverable

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
SHIFTS = ("Early", "Late")
_COLUMNS = ("day", "shift", "name")


class Duty(NamedTuple):
    name: str
    day: int
    shift: int


def keeps(deliverable: Deliverable, rule: str, shop: dict[str, Any]) -> tuple[bool, str | None]:
    rota = _duties([row for table in deliverable.tables for row in table], list(shop["staff"]))
    # An empty rota breaks few rules, and one with everybody on it always has a keyholder.
    if not 0.85 <= len(rota) / sum(map(sum, shop["needed"])) <= 1.15:
        return False, "There is no table of Day, Shift and Name with about as many duties as the week needs."
    return rules_kept(rota, shop)[rule], None


def rules_kept(rota: set[Duty], shop: dict[str, Any]) -> dict[str, bool]:
    staff = shop["staff"]
    crews = {slot: {duty.name for duty in rota if duty[1:] == slot} for slot in product(range(7), range(2))}
    hours = {name: sum(shop["hours"][duty.shift] for duty in rota if duty.name == name) for name in staff}
    kept = {
        "cover": all(len(crew) == shop["needed"][day][shift] for (day, shift), crew in crews.items()),
        "keys": all(any(staff[name]["key"] for name in crew) for crew in crews.values()),
        "absences": not any([duty.day, duty.shift] in staff[duty.name]["away"] for duty in rota),
        "hours": all(person["least"] <= hours[name] <= person["most"] for name, person in staff.items()),
        "rest": max(Counter(duty[:2] for duty in rota).values()) == 1
        and not any(crews[day, 1] & crews[day + 1, 0] for day in range(6)),
        "apart": not any(set(shop["apart"]) <= crew for crew in crews.values()),
    }
    wages = sum(staff[name]["rate"] * shop["hours"][shift] * shop["premium"][day] for name, day, shift in rota)
    return kept | {"cheapest": all(kept.values()) and wages < shop["bill"] + 0.005}


def _duties(rows: list[tuple[str, ...]], names: list[str]) -> set[Duty]:
    """A row may hold several names, and may leave blank a day or a shift that is the same as above."""
    duties: set[Duty] = set()
    columns: list[int] = []
    day = shift = None
    for row in rows:
        if len(header := _header(row)) == len(_COLUMNS):
            columns = header
        elif columns and len(row) > max(columns):
            in_day, in_shift, in_name = (row[column] for column in columns)
            day = _which(in_day, DAYS) if in_day else day
            shift = _which(in_shift, SHIFTS) if in_shift else shift
            if day is not None and shift is not None:
                duties |= {Duty(name, day, shift) for name in names if name.lower() in _words(in_name)}
    return duties


def _header(row: tuple[str, ...]) -> list[int]:
    found = (next((at for at, cell in enumerate(row) if title in _words(cell)), None) for title in _COLUMNS)
    return [at for at in found if at is not None]


def _which(cell: str, known: tuple[str, ...]) -> int | None:
    starts = tuple(word for word in _words(cell) if len(word) > 2)
    return next((number for number, name in enumerate(known) if name.lower().startswith(starts)), None)


def _words(cell: str) -> list[str]:
    return re.findall(r"[a-z]+", cell.lower())
