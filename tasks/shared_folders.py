"""Many tasks may share a folder. One pass over the tasks need look through it only once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

Found = TypeVar("Found")

_found: ContextVar[dict[object, Any]] = ContextVar("found")


@contextmanager
def one_pass() -> Iterator[None]:
    token = _found.set({})
    try:
        yield
    finally:
        _found.reset(token)


def once_a_pass(look: Callable[[Path], Found]) -> Callable[[Path], Found]:
    """Outside `one_pass` it looks every time, so that an edit is noticed."""

    def remembered(folder: Path) -> Found:
        found: dict[object, Found] = _found.get({})
        if (look, folder) not in found:
            found[look, folder] = look(folder)
        return found[look, folder]

    return remembered
