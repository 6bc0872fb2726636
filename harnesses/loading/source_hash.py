"""The hash of a harness's code, by which a resumed run knows that it was edited."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from mcp_tools.core.hashes import hash_of
from mcp_tools.core.imports import imports_in


def source_files(function: Callable[..., Any]) -> set[Path]:
    """The function's file, and those of its own project that it imports, directly or not."""
    function = inspect.unwrap(getattr(function, "func", function))
    return module_files(sys.modules[function.__module__])


def module_files(module: ModuleType) -> set[Path]:
    if not (file := getattr(module, "__file__", None)):
        return set()
    start = Path(file).resolve()
    parts = module.__name__.split(".")
    root = start.parents[len(parts) - (start.name != "__init__.py")]
    if len(parts) > 1 or start.name == "__init__.py":
        home = root / parts[0]
    else:
        # An installed single-file module: the other packages in its folder are no part of it.
        home = start if root.name.endswith("-packages") else root
    found, waiting = set[Path](), [start]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += [other for other in _imported(path, root) if other.is_relative_to(home)]
    return found


def source_digest(file: Path) -> str:
    """Of the contents alone, so that it survives a move, and a checkout that changes line endings."""
    return hash_of(file.read_bytes().replace(b"\r\n", b"\n"))


def source_hash(files: Iterable[Path]) -> str:
    return hash_of(b"".join(sorted(bytes.fromhex(source_digest(file)) for file in files)))


def _imported(path: Path, root: Path) -> Iterator[Path]:
    for level, name in imports_in(path):
        folder = path.parents[min(level, len(path.parents)) - 1] if level else root
        stem = folder.joinpath(*name.split("."))
        if stem != root and not is_framework(stem):
            yield from (file for file in (Path(f"{stem}.py"), stem / "__init__.py") if file.is_file())


def is_installed(file: Path) -> bool:
    """Whether it lies in `site-packages` or `dist-packages`."""
    return any(part.endswith("-packages") for part in file.parts)


def is_framework(stem: Path) -> bool:
    """Whether the path is in one of this project's packages. An edit there does not change a user's harness."""
    checkout = Path(__file__).resolve().parents[2]
    packages = [checkout / name for name in ("evaluation", "harnesses", "mcp_tools", "tasks")]
    return any(map(stem.is_relative_to, packages))
