"""Takes a task's expected values out of what a review tells the agent."""

import re
from collections.abc import Iterator, Mapping
from string import digits

from tasks.task import Checkpoint, Task

WITHHELD = "[withheld]"

_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+(?:[.,:]\d+)*")


def withhold(text: str, leaf: Checkpoint, task: Task) -> str:
    """A text about a leaf, less what the task's checks expect and the numbers that the request does not give.

    Every such number goes, since a value can be rounded or spelled in many ways and a judged leaf lists none. Only a
    checked leaf keeps single digits that it does not expect, as in "row 2".
    """
    # What the leaf itself expects goes even if the request has it, which may list the candidates.
    expected = expected_by(leaf)
    others = {value for other in task.leaves() for value in expected_by(other) | _headings(other)}
    untold = {value for value in others if not _phrase(value).search(task.request)}
    for value in sorted(expected | untold, key=lambda value: (-len(value), value)):
        if not _NUMBER.fullmatch(value):
            text = _phrase(value).sub(WITHHELD, text)
    kept = {*map(_digits, _NUMBER.findall(task.request)), *(digits if leaf.check else ())} - {*map(_digits, expected)}
    return _NUMBER.sub(lambda number: number[0] if _digits(number[0]) in kept else WITHHELD, text)


def expected_by(leaf: Checkpoint) -> set[str]:
    if not (check := leaf.check):
        return set()
    stated = [part.value for part in (check.number, check.choice, *check.cells) if part]
    held = [(wanted.equals, wanted.where) for wanted in check.state]
    return set(_values([check.text, check.order, stated, held, check.arguments]))


def _headings(leaf: Checkpoint) -> set[str]:
    return set(_values(leaf.check and leaf.check.headings))


def _values(given: object) -> Iterator[str]:
    if isinstance(given, Mapping | list | tuple):
        for item in given.values() if isinstance(given, Mapping) else given:
            yield from _values(item)
    elif given is not None and not isinstance(given, bool) and str(given).strip():
        yield str(given)


def _phrase(value: str) -> re.Pattern[str]:
    """Case counts in a very short value, or the grade A would take every article with it."""
    words = r"\s+".join(map(re.escape, value.split()))
    return re.compile(rf"(?<![A-Za-z\d]){words}(?![A-Za-z\d])", re.IGNORECASE if len(value) > 2 else 0)


def _digits(number: str) -> str:
    """The same for 1,200.50 and 1200.5."""
    plain = number.replace(",", "").removeprefix("-")
    return plain.rstrip("0").rstrip(".") if "." in plain else plain
