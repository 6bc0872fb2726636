"""A harness as it can be run from a copy of its files, on any machine."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from itertools import islice
from pathlib import Path

from evaluation.records.manifest import SOURCES
from harnesses.loading.bind import BoundHarness, HarnessChoice
from harnesses.loading.find import BUILT_IN, built_in_name
from harnesses.loading.named_paths import files_under, paths_in
from harnesses.loading.source_hash import is_installed, source_files
from mcp_tools.core.imports import imports_in
from tasks.spec import Spec

MOST_FILES = 500
MOST_BYTES = 5 * 2**20
"""Limits on what one option names. Anything larger is taken for data or an installation, and is not copied."""
_distributions = cache(metadata.packages_distributions)


@dataclass(frozen=True)
class Portable:
    spec: str | None
    """With `{sources}` for the folder of the copy. None for a function that no file holds."""
    root: Path
    files: frozenset[Path]


def portable(choice: HarnessChoice, bound: BoundHarness, added: Mapping[str, list[Path]] = {}) -> Portable:
    """`added` has, for each of `choice.additions`, the path that it names and then its files."""
    nested = list(bound.nested())
    files = {file for _, harness in nested for file in _own_sources(harness)}
    named: dict[str, list[Path]] = {}
    for prefix, harness in nested:
        for option, value in harness.options.items():
            # A built-in wrapper's options name installations, which are not copied. `command`'s program is.
            if prefix + option in choice.spec.options and (harness.name not in BUILT_IN or option in ("run", "args")):
                paths = [path.resolve() for path in paths_in(value, choice.base)]
                if (found := _few_files(paths)) is not None:
                    named[prefix + option] = paths
                    files |= found
    for option, paths in added.items():
        # A link is copied as a file under its own name, by which a skill or a server knows it.
        named[option] = [Path(os.path.normpath(paths[0]))]
        files |= {Path(os.path.normpath(path)) for path in paths if path.is_file()}
    packages = {init for file in files for folder in file.parents if (init := folder / "__init__.py").is_file()}
    files |= packages
    places = (
        [file.parent for file in files]
        + [init.parent.parent for init in packages]
        + [path.parent for paths in named.values() for path in paths]
    )
    root = Path(os.path.commonpath(places)) if places else choice.base
    if any(harness.code_digest for _, harness in nested):
        return Portable(None, root, frozenset(files))

    def there(path: Path) -> str:
        return f"{SOURCES}/{path.relative_to(root).as_posix()}"

    def resolved(text: str) -> Path:
        return (choice.base / os.path.expanduser(text)).resolve()  # noqa: PTH111  # Path's raises on "~50 words".

    options = {**choice.spec.options, **choice.additions}
    for option, paths in named.items():
        if option in added:
            options[option] = there(paths[0])
            continue
        # The option is one path, or a list with commas between its items.
        pieces = [options[option]] if resolved(options[option]) in paths else options[option].split(",")
        options[option] = ",".join(there(path) if (path := resolved(piece)) in paths else piece for piece in pieces)
    names = {prefix.removesuffix("."): _name(harness, there) for prefix, harness in nested}
    return Portable(str(Spec(names.pop(""), options | names)), root, frozenset(files))


def imported_versions(harnesses: Iterable[BoundHarness]) -> dict[str, str]:
    """Of the installed packages that the user's harnesses import."""
    names: set[str] = set()
    for harness in (inner for outer in harnesses for _, inner in outer.nested()):
        if harness.is_users:
            names |= {name for file in source_files(harness.function) for level, name in imports_in(file) if not level}
        elif harness.code_digest:
            names |= {
                getattr(value, "__module__", None) or getattr(value, "__name__", "")
                for value in getattr(harness.function, "__globals__", {}).values()
            }
    names = {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"harnesses", "__main__", ""}
    return {package: metadata.version(package) for name in names for package in _distributions().get(name, ())}


def _own_sources(harness: BoundHarness) -> set[Path]:
    files = source_files(harness.function) if harness.is_users else set()
    return {file for file in files if not is_installed(file)}


def _name(harness: BoundHarness, there: Callable[[Path], str]) -> str:
    module, function = sys.modules[harness.function.__module__], harness.function
    attribute = next((name for name, value in vars(module).items() if value is function), function.__name__)
    if not _own_sources(harness):
        return built_in_name(function) or f"{module.__name__}:{attribute}"
    file = Path(module.__file__ or "").resolve()
    if "." not in module.__name__ and file.name != "__init__.py":
        return f"{there(file)}:{attribute}"
    search_path = file.parents[module.__name__.count(".") + (file.name == "__init__.py")]
    return f"{there(search_path)}/{module.__name__}:{attribute}"


def _few_files(paths: list[Path]) -> set[Path] | None:
    found = (file for path in paths for file in (files_under(path) if path.is_dir() else [path]))
    files = {file for file in islice(found, MOST_FILES + 1) if file.is_file() and not file.name.startswith(".")}
    return files if len(files) <= MOST_FILES and sum(file.stat().st_size for file in files) <= MOST_BYTES else None
