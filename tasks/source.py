"""What `--tasks` names when it names a file or a folder: a path, and options after commas."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tasks.spec import Spec


class TaskSource(NamedTuple):
    path: Path
    options: Mapping[str, str]

    @classmethod
    def parse(cls, text: str) -> "TaskSource":
        """A path may hold commas as they are: the options start after the longest part that is a path."""
        ends = [len(text), *(at for at in reversed(range(1, len(text))) if text[at] == ",")]
        for end in ends:
            if os.path.exists(path := Path(text[:end]).expanduser()):  # noqa: PTH110  # It may be too long for a path.
                return cls(path, Spec.parse(f"tasks{text[end:]}").options if end < len(text) else {})
        return cls(Path(text.partition(",")[0] if "=" in text else text).expanduser(), {})

    def __str__(self) -> str:
        return f"{self.path}{Spec('', self.options)}"
