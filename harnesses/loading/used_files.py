"""The files that a Python harness opens on its own, such as a prompt beside it. They are part of what it is."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from evaluation.records.requests import TRIAL_FOLDER
from harnesses.loading.bind import BoundHarness, HarnessChoice
from harnesses.loading.find import BUILT_IN
from harnesses.loading.named_paths import content_digest
from harnesses.loading.source_hash import is_framework, is_installed
from harnesses.trial import Harness, Trial
from mcp_tools.core.hashes import once_a_version

WRITTEN = "written"
"""In place of a digest, for a file that the harness itself changes, such as a log."""

_EVENTS = {"open": 1, "exec": 1, "os.rename": 2, "os.remove": 1}
"""Audit events, each with how many of its arguments are paths or code."""
_OF_THE_SYSTEM = ("/usr", "/lib", "/run", "/var/lib", "/var/run")


_FOUND: ContextVar[dict[Path, str] | None] = ContextVar("used_files", default=None)
"""The digest of each file as it was first read, or WRITTEN."""
_listen_once = cache(sys.addaudithook)


class FileWatch:
    """Loads a worker's harnesses, and tells which files each uses when it is imported and in a trial."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._on_import: dict[str, dict[Path, str]] = {}
        self._places: dict[str, list[Path]] = {}
        self._hashed: dict[str, set[Path]] = {}
        self._began = time.time()
        self._elsewhere: set[Path] = set()

    def bind(self, choice: HarnessChoice) -> BoundHarness:
        names = {choice.spec.name, *(name for key, name in choice.spec.options.items() if key.endswith("inner"))}
        if names <= BUILT_IN.keys():
            return choice.bind()
        _listen_once(_audit)
        with _noting(found := dict[Path, str]()):
            harness = choice.bind()
        for _, each in harness.nested():
            self._on_import.setdefault(each.function.__module__, found)
        named = (path for paths in harness.named_paths(choice.base).values() for path in paths)
        self._places[choice.label] = [harness.home(choice.base), choice.base, *named]
        self._hashed[choice.label] = {f for _, each in harness.nested() for f in each.files() if f.suffix == ".py"}
        return harness

    def watched(self, label: str, harness: BoundHarness) -> tuple[Harness, Callable[[], dict[str, str]]]:
        """The harness for one trial, and a function that gives `HarnessEntry.used_files` once that is over."""
        if not (places := self._places.get(label)):
            return harness, dict
        modules = (each.function.__module__ for _, each in harness.nested() if not each.built_in)
        found = {file: digest for module in modules for file, digest in self._on_import[module].items()}

        async def run(trial: Trial) -> str:
            with _noting(found):
                return await harness(trial)

        def used() -> dict[str, str]:
            return {
                Path(os.path.relpath(file, places[0])).as_posix(): digest
                for file, digest in list(found.items())
                if not (file.is_relative_to(self._scratch) or file.resolve() in self._hashed[label])
                and (any(map(file.is_relative_to, places)) or self._stood_elsewhere(file))
            }

        return run, used

    def _stood_elsewhere(self, file: Path) -> bool:
        """Outside the harness's folders, a file that was not there before the trials is a temporary one."""
        with suppress(OSError):
            if file.stat().st_ctime < self._began and not any(map(file.is_relative_to, _OF_THE_SYSTEM)):
                self._elsewhere.add(file)
        return file in self._elsewhere


@contextmanager
def _noting(found: dict[Path, str] | None) -> Iterator[None]:
    token = _FOUND.set(found)
    try:
        yield
    finally:
        _FOUND.reset(token)


def as_they_are_now(used: Mapping[str, str], home: Path) -> dict[str, str]:
    """A file from outside the harness's folder may have been another machine's, and then cannot be compared."""
    absent = {name for name in used if name.startswith("../") and not (home / name).exists()}
    return {
        name: digest if digest == WRITTEN or name in absent else content_digest([home / name])
        for name, digest in used.items()
    }


@once_a_version
def _digest(file: Path) -> str:
    return content_digest([file])


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (found := _FOUND.get()) is None:
        return
    with _noting(None), suppress(OSError, TypeError, ValueError, IndexError):
        for given in arguments[: _EVENTS[event]]:
            path = os.fsdecode(getattr(given, "co_filename", given))
            file = Path(os.path.abspath(path))  # noqa: PTH100  # It drops "..", and follows no link.
            writes = event.startswith("os.") or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
            # Code counts once it runs: a traceback opens source too.
            if (file.suffix == ".py" and event == "open" and not writes) or not _is_content(file) or _by_a_tool():
                continue
            if writes:
                found[file] = WRITTEN
            elif file not in found and file.is_file():
                found[file] = _digest(file)


def _is_content(file: Path) -> bool:
    """Hidden files hold keys and caches, which may change."""
    if (
        "__pycache__" in file.parts
        or file.suffix == ".pyc"
        or file.name.startswith("<")
        or TRIAL_FOLDER.match(str(file))
    ):
        return False
    hidden = file.name.startswith(".") or not {".cache", ".config", ".git"}.isdisjoint(file.parts)
    system = file.is_relative_to(sys.base_prefix) or file.parts[1] in ("dev", "etc", "proc", "sys")
    return not (hidden or system or is_installed(file) or is_framework(file))


def _by_a_tool() -> bool:
    """A tool that the harness calls runs in the harness's context."""
    return any(frame.f_globals.get("__name__", "").startswith("mcp_tools.") for frame, _ in traceback.walk_stack(None))
