"""The files that a task's servers are made of. They are hashed with the task, and travel with it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from mcp_tools.core.imports import imports_in
from tasks.environment import Environment, Server
from tasks.suite import files_under

SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".sh", ".rb", ".pl", ".php", ".lua")
_TASK_DIR = re.compile(r"\$(?:TASK_DIR\b|\{TASK_DIR\})")
_INSTALLED = {"__pycache__", "node_modules", "site-packages"}
_QUOTED_PATH = re.compile(r"""["']((?:\.\.?/)*\w[\w./ -]{0,200})["']""")


def server_files(environment: Environment) -> list[Path]:
    """What the servers' entries name, and whatever those scripts import or name in turn."""
    found: set[Path] = set()
    for server in environment.servers.values():
        named = [_normal(path) for path in _paths(server, environment.folder) if os.path.exists(path)]  # noqa: PTH110
        folders = [path for path in named if path.is_dir()]
        # As in `python -m shop` and `uv --directory ${TASK_DIR} run shop.py`.
        waiting = [file for folder in folders for word in server.args for file in _modules(folder, word)]
        waiting += [folder / word for folder in folders for word in server.args if word.endswith(SCRIPTS)]
        # The task file's own folder also holds what is no part of a server, such as runs.
        waiting += [file for path in named if not environment.folder.is_relative_to(path) for file in files_under(path)]
        roots = [*folders, *{path.parent for path in named if path.suffix == ".py"}]
        while waiting:
            file = _normal(waiting.pop())
            if file not in found and _is_source(file, environment.folder):
                found.add(file)
                waiting += _used_by(file, roots)
    return sorted(found)


def check_scripts(environment: Environment) -> None:
    """Raises ValueError for a script that its server would not find."""
    folder, state = environment.folder, environment.state
    for name, server in environment.servers.items():
        words = [word for word in (server.command, *server.args) if word.endswith(SCRIPTS) and " " not in word]
        stays_in_state = not server.cwd and not any(map(_TASK_DIR.search, server.args))
        for word in words:
            if (start := _TASK_DIR.match(word)) and not (path := Path(f"{folder}{word[start.end() :]}")).exists():
                raise ValueError(f"servers: {name}: there is no file {path}")
            is_beside = not word.startswith("/") and (folder / word).is_file()
            if stays_in_state and is_beside and not (state and (state / word).exists()):
                raise ValueError(f"servers: {name}: it starts in the trial's state, so write ${{TASK_DIR}}/{word}")


def _paths(server: Server, folder: Path) -> Iterator[Path]:
    for text in (server.command, *server.args, *server.env.values(), server.cwd or ""):
        if text.startswith("/") and text.endswith(SCRIPTS):
            yield Path(text)
        for start in _TASK_DIR.finditer(text):
            # A path ends with its argument, or within a list of paths or a shell's command line.
            rest = text[start.end() :]
            yield from {Path(f"{folder}{end}") for end in (rest, re.split(r"""[\s:;,"']""", rest)[0])}


def _normal(path: Path) -> Path:
    """The path without `..`. Links are not resolved, since the server will look for the file by this path."""
    return Path(os.path.normpath(path))


def _is_source(file: Path, folder: Path) -> bool:
    installed = _INSTALLED.intersection(Path(os.path.relpath(file, folder)).parts)
    return not installed and file.suffix != ".log" and os.path.isfile(file)  # noqa: PTH113  # It may be no path at all.


def _used_by(file: Path, roots: list[Path]) -> Iterator[Path]:
    if file.suffix not in SCRIPTS:
        return
    for name in _QUOTED_PATH.findall(file.read_bytes().decode(errors="replace")):
        # JavaScript may leave out the ending of `./orders.js`.
        endings = ("", file.suffix, f"/index{file.suffix}") if name.startswith(".") else ("",)
        yield from (file.parent / f"{name}{ending}" for ending in endings)
    for level, name in imports_in(file) if file.suffix == ".py" else ():
        for root in file.parents[level - 1 : level] if level else roots:
            yield from _modules(root, name)


def _modules(root: Path, name: str) -> Iterator[Path]:
    """The files that importing or running a dotted name may read."""
    if re.fullmatch(r"[\w.]+\*?", name):
        for part in filter(None, name.split(".")):
            root /= part
            yield from (root.with_suffix(".py"), root / "__init__.py", root / "__main__.py")
