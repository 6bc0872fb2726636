"""A place in a recording, as a tool's argument."""

from typing import Annotated

from pydantic import BeforeValidator, Field


def _seconds(value: object) -> object:
    """Models also write "1:30", "00:01:30.5" and "90s"."""
    if not isinstance(value, str):
        return value
    try:
        parts = [float(part) for part in value.strip().removesuffix("s").split(":", 2)]
    except ValueError:
        raise ValueError("must be seconds, such as 90.5, or minutes:seconds") from None
    return sum(part * 60**place for place, part in enumerate(reversed(parts)))


Seconds = Annotated[float, Field(ge=0), BeforeValidator(_seconds), "seconds"]
