"""Checks on which of many candidates a document picks."""

import re

from tasks.suites.workflows.checks import Deliverable

_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")


def names_few(deliverable: Deliverable, codes: list[str], most: int) -> tuple[bool, str | None]:
    """So that copying out every candidate earns nothing."""
    few = len(set(codes) & set(re.findall(r"\w+", deliverable.text.upper()))) <= most
    return few, None if few else "It lists far more than was asked for."


def selects(deliverable: Deliverable, wanted: list[str], unwanted: list[str]) -> bool:
    listed = set(_ADDRESS.findall(deliverable.text.lower()))
    return listed >= set(wanted) and listed.isdisjoint(unwanted)


def lists_once(deliverable: Deliverable, wanted: list[str]) -> bool:
    """It must also be roughly the right list: a single address has no duplicate either."""
    listed = _ADDRESS.findall(deliverable.text.lower())
    return len(listed) == len(set(listed)) and _overlap(set(listed), set(wanted)) > 0.5


def gives(deliverable: Deliverable, column: str, amounts: dict[str, int]) -> bool:
    """Of these addresses most are there, and each that is has its amount in that column."""
    right: list[bool] = []
    for rows in deliverable.tables:
        at = next((at for at, name in enumerate(rows[0]) if column in name.lower()), None)
        for row in rows if at is not None else ():
            for address in set(_ADDRESS.findall(" ".join(row).lower())) & set(amounts):
                stated = re.findall(r"\d+(?:[.,]\d+)?", row[at or 0])
                right.append([float(number.replace(",", ".")) for number in stated] == [amounts[address]])
    return all(right) and len(right) > len(amounts) / 2


def _overlap(some: set[str], others: set[str]) -> float:
    return len(some & others) / len(some | others)
