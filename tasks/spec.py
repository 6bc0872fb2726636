"""The `NAME[,key=value...]` notation that names harnesses, models and suites."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mcp_tools.core.text import comma_separated
from tasks.errors import InputError


@dataclass(frozen=True)
class Spec:
    name: str
    options: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Spec":
        """Read the notation, in which `,,` is a literal comma. A `-` in a key is the same as `_`."""
        name, *pairs = comma_separated(text)
        if not name:
            raise InputError(f"{text!r} has no name: write NAME or NAME,key=value.")
        options: dict[str, str] = {}
        for pair in pairs:
            key, equals, value = pair.partition("=")
            key = key.strip().replace("-", "_")
            if not key or not equals:
                raise InputError(
                    f"{text}: expected key=value after the comma, not {pair!r}. "
                    "Separate several names with spaces, and write ,, for a literal comma."
                )
            if key in options:
                raise InputError(f"{text}: {key} is given twice.")
            options[key] = value.strip()
        return cls(name, options)

    def __str__(self) -> str:
        parts = [self.name, *(f"{key}={value}" for key, value in self.options.items())]
        return ",".join(part.replace(",", ",,") for part in parts)
