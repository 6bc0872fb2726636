"""API keys, which stay usable here after they have been removed from the process's environment."""

import os
from collections.abc import Iterable

withheld: dict[str, str] = {}


def key(variable: str) -> str:
    return (withheld.get(variable) or os.environ.get(variable, "")).strip()


def withhold(variables: Iterable[str]) -> None:
    """Moves keys out of the environment, so that a harness's own SDK client cannot spend money uncounted."""
    withheld.update({variable: os.environ.pop(variable) for variable in set(variables) if variable in os.environ})
