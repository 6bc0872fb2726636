"""Keys from the environment, which a process can go on using after it has taken them out of there."""

import os
from collections.abc import Iterable

withheld: dict[str, str] = {}


def key(variable: str) -> str:
    return (withheld.get(variable) or os.environ.get(variable, "")).strip()


def withhold(variables: Iterable[str]) -> None:
    """An SDK that other code makes then finds no key, and cannot spend money that nobody counts."""
    withheld.update({variable: os.environ.pop(variable) for variable in set(variables) if variable in os.environ})
