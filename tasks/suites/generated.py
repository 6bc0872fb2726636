"""What generated suites share."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tasks.errors import InputError, suggest

_MAX_INSTANCES = 1000


def seeds(suite: str, options: Mapping[str, str], *own_options: str) -> range:
    """One for each instance of a template. An option that the suite does not have is refused."""

    def whole(key: str, least: int, most: int) -> int:
        given = options.get(key, "1")
        if not re.fullmatch(r"[0-9]{1,19}", given) or not least <= int(given) <= most:
            raise InputError(f"{suite}: {key} must be a whole number from {least} to {most}, not {given!r}.")
        return int(given)

    for key in options:
        if key not in (known := ("seed", "instances", *own_options)):
            raise InputError(f"The {suite} suite has no option {key}. {suggest(key, known)}")
    first = whole("seed", 0, 2**63)
    return range(first, first + whole("instances", 1, _MAX_INSTANCES))


@contextmanager
def keeping_files(suite: str, folder: Path) -> Iterator[None]:
    """Turns a cache that cannot be used into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The {suite} suite cannot keep its files in {folder}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that can be written."
        ) from error
