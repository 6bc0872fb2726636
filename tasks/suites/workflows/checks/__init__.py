"""The checks that the declarative ones cannot express. A task's hash covers the file of each check that it uses."""

from pathlib import Path
from typing import Protocol


class Deliverable(Protocol):
    """The part of `evaluation.checks.Deliverable` that is used here."""

    @property
    def path(self) -> Path: ...
    @property
    def text(self) -> str: ...
    @property
    def tables(self) -> list[tuple[tuple[str, ...], ...]]: ...
