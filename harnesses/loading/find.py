"""Finds a harness's function: built in, in a file, at an import path or behind an entry point."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from mcp_tools.core.hashes import hash_of
from tasks.errors import InputError, suggest

ENTRY_POINTS = "gta_harness.harnesses"

BUILT_IN = {
    "react": "harnesses.builtin.react:run",
    "langgraph": "harnesses.builtin.langgraph:run",
    "feedback": "harnesses.builtin.feedback:run",
    "reference": "harnesses.builtin.baselines:reference",
    "noop": "harnesses.builtin.baselines:noop",
    "echo": "harnesses.builtin.baselines:echo",
    "command": "harnesses.external.command:run",
    "openclaw": "harnesses.external.openclaw:run",
    "claude-code": "harnesses.external.claude_code:run",
    "codex": "harnesses.external.codex:run",
    "opencode": "harnesses.external.opencode:run",
    "lagent": "harnesses.external.lagent:run",
    "manus": "harnesses.external.manus:run",
    "kortix": "harnesses.external.kortix:run",
}


def find(name: str, base: Path) -> Callable[..., Any]:
    """`base` is the folder from which relative paths, and modules that are not installed, are found."""
    place, colon, attribute = _target(name).rpartition(":")
    if not colon:
        place, attribute = attribute, "run"
    module = import_place(place, base, name)
    function: Callable[..., Any] | None = getattr(module, attribute, None)
    if function is None:
        known = [key for key, value in vars(module).items() if inspect.iscoroutinefunction(value)]
        raise InputError(f"{place} has no async function {attribute}. {suggest(attribute, known)}")
    check_harness(function, name, attribute)
    return function


def check_harness(function: Callable[..., Any], name: str, attribute: str) -> None:
    if not inspect.iscoroutinefunction(function) or not inspect.signature(function).parameters:
        raise InputError(f"{name} is not a harness: write it as `async def {attribute}(trial) -> str`.")


def option_type(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    annotation = parameter.annotation
    if annotation is parameter.empty:
        return type(parameter.default) if isinstance(parameter.default, int | float | Path) else str
    if isinstance(annotation, str):
        # One at a time, so that a name imported only for type checkers does not hide the others.
        try:
            annotation = eval(
                annotation, getattr(inspect.unwrap(getattr(function, "func", function)), "__globals__", {})
            )
        except NameError:
            return str
    return annotation


def built_in_name(function: Callable[..., Any]) -> str | None:
    target = f"{function.__module__}:{getattr(function, '__qualname__', '')}"
    return next((name for name in BUILT_IN if BUILT_IN[name] == target), None)


def _target(name: str) -> str:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if ":" in name or name.endswith(".py"):
        return name
    installed = {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}
    if name in installed:
        return installed[name]
    raise InputError(
        f"There is no harness {name}. {suggest(name, [*BUILT_IN, *installed])} Name your own as my_agent.py:run."
    )


def import_place(place: str, base: Path, name: str) -> ModuleType:
    path = (base / Path(place).expanduser()).resolve() if place.endswith(".py") else None
    if path and not path.is_file():
        raise InputError(f"The file {place} does not exist (looked for {path}).")
    if not path and "/" in place:  # FOLDER/my_package.agents is that module, looked for in FOLDER.
        base, place = (base / place).parent.resolve(), Path(place).name
    # Last on the path, so that a user's own `tasks.py` cannot stand in for this project's package.
    if name not in BUILT_IN and (folder := str(path.parent if path else base)) not in sys.path:
        sys.path.append(folder)
    try:
        return _import_file(path) if path else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise InputError(f"{place} could not be imported: {type(error).__name__}: {error}{_where(error)}") from error


def _import_file(path: Path) -> ModuleType:
    name = f"_harness_{hash_of(bytes(path))[:12]}"
    if name not in sys.modules:
        module = ModuleType(name)
        module.__file__ = str(path)
        sys.modules[name] = module
        try:
            # Compiled from the text, since cached bytecode can hide an edit made within the same second.
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _where(error: BaseException) -> str:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__ and "importlib" not in frame.filename
    ]
    return f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
