"""What `--tasks` names when it names a file or a folder: a path, and options after commas."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from tasks.errors import InputError
from tasks.spec import Spec

FILE_OPTIONS = frozenset({"encoding", "folder"})
"""Those that a task file takes, as well as a table."""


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

    @property
    def anchor(self) -> Path:
        """The file, as if it lay in the folder in which its relative paths start."""
        if "folder" not in self.options:
            return self.path
        if not (folder := (self.path.parent / Path(self.options["folder"]).expanduser()).resolve()).is_dir():
            raise InputError(f"{self.path}: folder: there is no folder {folder}.")
        return folder / self.path.name

    def __str__(self) -> str:
        return f"{self.path}{Spec('', self.options)}"
