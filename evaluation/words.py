"""Counts, lists and groups as a sentence gives them."""

from collections.abc import Iterable
from typing import TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def grouped(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """The items of each key, both in the order in which they come."""
    groups: dict[Key, list[Item]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


def by_reason(names: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """From pairs of a name and a reason to the names of each reason."""
    return grouped((reason, name) for name, reason in names)


def shortened(error: str, most: int = 300) -> str:
    """An error as one sentence. An exception's name is at its start, and a program's last words are at its end."""
    error = " ".join(error.split())
    return (error if len(error) <= most else f"{error[: most // 3]} ... {error[-most // 2 :]}").rstrip(".") + "."
