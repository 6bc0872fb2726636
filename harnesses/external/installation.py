"""The files that a program needs in order to run: its own and its interpreter's."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from mcp_tools.sandbox.system import CODE_FOLDERS
from tasks.errors import InputError


def program_files(program: Path) -> Iterator[Path]:
    """The program's own folder is left out, since it may hold the tasks too."""
    real = program.resolve()
    yield next((folder for folder in reversed(real.parents) if folder.name == "node_modules"), real)
    if runner := interpreter(program):
        yield from interpreter_files(runner)


def interpreter_files(program: Path) -> Iterator[Path]:
    for place in (program, program.resolve()):
        prefix = place.parent.parent
        if place.parent.name == "shims":  # Of pyenv, rbenv or asdf, which keep every version beside them.
            yield prefix
        elif place.parent.name == "bin":
            yield from (prefix / name for name in (*CODE_FOLDERS, "pyvenv.cfg"))
    yield program.resolve()
    venv = program.parent.parent / "pyvenv.cfg"
    if venv.is_file() and (home := re.search(r"^home *= *(.+)$", venv.read_text(errors="replace"), re.MULTILINE)):
        yield from (Path(home[1]).parent / name for name in CODE_FOLDERS)


def interpreter(program: Path) -> Path | None:
    """What its #! line names. None for a compiled program. Raises InputError if it could not be started."""
    if not program.is_file():
        raise InputError(f"There is no program at {program}. Give the path of one file, without arguments.")
    if not os.access(program, os.R_OK | os.X_OK):
        raise InputError(f"{program} is not executable: run chmod +x on it.")
    with program.open("rb") as file:
        head = file.read(1024)
    if not head.startswith(b"#!"):
        if b"\0" in head:
            return None
        raise InputError(f"{program} does not say what runs it: start it with a line such as #!/bin/sh.")
    line = os.fsdecode(head[2:].partition(b"\n")[0])
    if line.endswith("\r"):
        raise InputError(f"{program} has Windows line endings, which break its #! line: save it with Unix ones.")
    name, *arguments = line.split() or [""]
    if Path(name).name == "env":
        name = next((word for word in arguments if not word.startswith("-") and "=" not in word), name)
    if not (found := shutil.which(name)):
        raise InputError(f"{program} is run by {name}, which is not installed: install it, or change the #! line.")
    return Path(found).absolute()
