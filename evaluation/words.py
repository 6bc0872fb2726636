"""Counts and lists as a sentence gives them."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def by_reason(names: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """From pairs of a name and a reason to the names of each reason."""
    grouped: dict[str, list[str]] = {}
    for name, reason in names:
        grouped.setdefault(reason, []).append(name)
    return grouped
