"""The hash of a function that no importable file holds, such as one from a notebook's cell."""

import copyreg
import dis
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from enum import Enum
from functools import reduce
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from harnesses.loading.source_hash import is_framework, is_installed, module_files, source_hash
from mcp_tools.core.hashes import hash_of

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes)
_MACHINERY = ("__pydantic_", "_abc_", "__dataclass_", "__doc__", "__firstlineno__", "__module__", "__slotnames__")
"""Members of a class that are derived from the others, or that say only where it was written."""


def is_importable(value: Any) -> bool:
    """Whether another process would get this function or class by importing it."""
    module = sys.modules.get(value.__module__)
    found = reduce(lambda owner, name: getattr(owner, name, None), value.__qualname__.split("."), module)
    return module is not None and found is value and _is_on_path(module)


def _is_on_path(module: ModuleType) -> bool:
    if module.__name__ == "__main__" or module.__spec__ is None:
        return False
    if not module.__spec__.has_location or _is_library(module):
        return True
    path, origin = None, None
    for part in module.__name__.split("."):
        if not (spec := PathFinder.find_spec(part, path)):
            return False
        path, origin = list(spec.submodule_search_locations or ()), spec.origin
    return origin == module.__spec__.origin


def _is_library(module: ModuleType) -> bool:
    if not (file := getattr(module, "__file__", None)):
        return module.__name__ != "__main__" and module.__spec__ is not None
    path = Path(file).resolve()
    return module.__name__ != "__main__" and (
        is_installed(path) or is_framework(path) or path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    )


class CodeHash:
    """Covers the bytecode, and the helpers, classes and values that it uses. Comments and line numbers do not count.

    A module of the user's own counts by its files, and an installed one by its name.
    """

    def __init__(self, function: object) -> None:
        self.unimportable_modules: set[ModuleType] = set()
        self._open: list[int] = []
        self._known: dict[int, tuple[object, object]] = {}
        self.digest = hashlib.sha256(ascii(self._describe(function)).encode()).digest()

    def _describe(self, value: Any) -> object:
        if type(value) in _PLAIN:
            return value
        if id(value) in self._open:
            return "itself", self._open[::-1].index(id(value))
        if id(value) not in self._known:
            self._open.append(id(value))
            # The value is kept, so that no other takes its id.
            self._known[id(value)] = value, hash_of(ascii(self._contents(value)))
            self._open.pop()
        return self._known[id(value)][1]

    def _contents(self, value: Any) -> object:
        if type(value) in (list, tuple):
            return type(value).__name__, [self._describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(ascii(self._describe(item)) for item in value)
        if isinstance(value, dict) or type(value) is type(vars(type)):
            return self._describe(list(value.items()))
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, CodeType):
            return (
                value.co_code,
                value.co_exceptiontable,
                value.co_names,
                value.co_varnames,
                self._describe(value.co_consts),
            )
        if isinstance(value, FunctionType | type):
            return self._definition(value)
        if isinstance(value, Enum):
            return self._describe([type(value), value.name, value.value])
        if isinstance(value, property):
            return self._describe([value.fget, value.fset])
        if wrapped := getattr(value, "__wrapped__", None) or getattr(value, "__func__", None):
            return self._describe([wrapped, getattr(value, "__self__", None)])
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            recipe = reducer(value) if reducer else value.__reduce_ex__(4)
        except TypeError:
            return self._describe(type(value))
        return (
            recipe
            if isinstance(recipe, str)
            else [self._describe(list(p) if isinstance(p, Iterator) else p) for p in recipe]
        )

    def _module(self, module: ModuleType) -> object:
        if _is_library(module):
            return module.__name__
        if not _is_on_path(module):
            self.unimportable_modules.add(module)
        return module.__name__, source_hash(module_files(module))

    def _definition(self, value: FunctionType | type) -> object:
        module = sys.modules.get(value.__module__)
        if module and (is_importable(value) or (isinstance(value, type) and _is_library(module))):
            return value.__qualname__, self._describe(module)
        if module and module.__name__ != "__main__" and not _is_on_path(module):
            self.unimportable_modules.add(module)
        if isinstance(value, type):
            members = {name: member for name, member in vars(value).items() if not name.startswith(_MACHINERY)}
            return value.__name__, self._describe([value.__bases__, members, getattr(value, "model_fields", None)])
        closure = [cell.cell_contents for cell in value.__closure__ or ()]
        if module and _is_library(module):
            return value.__qualname__, self._describe(closure)
        used = {name: value.__globals__[name] for name in _global_names(value.__code__) if name in value.__globals__}
        return self._describe([value.__code__, value.__defaults__, value.__kwdefaults__, closure, used])


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
