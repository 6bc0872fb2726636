"""The one folder that a call may read and write."""

import os
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath

from mcp_tools.core.errors import ToolError
from mcp_tools.core.text import to_utf8

MAX_FILE_BYTES = 1 << 30
MAX_NAME_BYTES = 255
SKILLS, SKILL_FILE = ".skills", "SKILL.md"
"""The folder of a workspace that holds an arm's Agent Skills, and the file that makes a folder one."""


class Workspace:
    def __init__(self, root: Path) -> None:
        self._given = root

    @cached_property
    def root(self) -> Path:
        return self._given.resolve()

    def resolve(self, name: str) -> Path:
        """Where a name leads once links are followed, whether or not anything is there."""
        if "\0" in name:
            raise ToolError("A path cannot hold a NUL character.")
        given = PurePath(name.replace("\\", "/"))
        if any(len(to_utf8(part)) > MAX_NAME_BYTES for part in given.parts):
            raise ToolError(f"{name[:60]}... is too long for a file's name: the limit is {MAX_NAME_BYTES} bytes.")
        path = Path(os.path.realpath(self.root / given))
        if ".." in given.parts or not path.is_relative_to(self.root):
            raise ToolError(f"{name} is outside the workspace. Use a relative path without '..'.")
        return path

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def file(self, name: str) -> Path:
        """An existing file. Its extension may be left out where only one file fits."""
        path = self.resolve(name)
        if path.is_dir():
            raise ToolError(f"{name or '.'} is a folder, not a file. {self._offer(name)}")
        if not path.exists() and path.parent.is_dir():
            namesakes = [other for other in path.parent.iterdir() if other.stem == path.name]
            if len(namesakes) == 1:
                path = self.resolve(self.relative(namesakes[0]))
        if not path.is_file():
            raise ToolError(f"There is no file {name}. {self._offer(name)}")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ToolError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 30} GB.")
        return path

    def _offer(self, name: str) -> str:
        found = (Path(folder, file) for folder, _, files in os.walk(self.root) for file in files)
        names = sorted(islice((name for name in map(self.relative, found) if not name.startswith(f"{SKILLS}/")), 1000))
        if not names:
            return "The workspace is empty."
        nearest = get_close_matches(name, names, n=8, cutoff=0) if len(names) > 8 else names
        return f"The workspace has: {', '.join(nearest)}{', ...' if len(names) > 8 else ''}"


@dataclass(frozen=True)
class Output:
    """Where a call asked for its file. A parameter of this type gives a tool `filename` and `output_dir`."""

    workspace: Workspace
    default_stem: str
    """Made from the call alone, so that the order of parallel calls does not change a name."""
    filename: str | None = None
    output_dir: str | None = None

    def path(self, suffix: str, *others: str) -> Path:
        """The path to write, with its folder made. The name gains `suffix` unless it has that or one of `others`."""
        name = (self.filename or "").strip().replace("\\", "/")
        if not name or name.endswith("/"):
            name += self.default_stem
        if PurePath(name).suffix.lower() not in (suffix, *others):
            name += suffix
        folder = PurePath((self.output_dir or "").strip())
        # Models often give the folder twice: output_dir="out", filename="out/report.pdf".
        path = self.workspace.resolve(name if PurePath(name).is_relative_to(folder) else str(folder / name))
        if path.exists() and not path.is_file():
            raise ToolError(f"{self.workspace.relative(path)} exists and is not a file. Choose another filename.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise ToolError(f"{self.workspace.relative(path.parent)} is a file, not a folder.") from None
        return path


class NamedOutput(Output):
    """An `Output` whose `filename` is required."""
