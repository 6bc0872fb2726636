"""Harnesses that are given from Python as functions, and how they reach a worker."""

import inspect
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from harnesses.loading.code_hash import CodeHash, is_importable
from harnesses.loading.find import check_harness, option_type
from tasks.errors import InputError


@dataclass(frozen=True)
class GivenFunction:
    pickled: bytes = field(repr=False)
    digest: bytes | None
    """None for a function that a worker imports, which is known by its files as any other harness is."""
    search_path: tuple[str, ...]
    """The caller's `sys.path`, on which the function's imports are found."""

    def load(self) -> Callable[..., Any]:
        sys.path += [entry for entry in self.search_path if entry not in sys.path]
        unpickled: tuple[Callable[..., Any], dict[str, Any]] = pickle.loads(self.pickled)
        function, types = unpickled
        # The copy lacks the globals that only its annotations name.
        getattr(function, "func", function).__annotations__.update(types)
        return function

    def moved(self, there: Callable[[Path], Path]) -> "GivenFunction":
        return replace(self, search_path=tuple(str(there(Path(entry))) for entry in self.search_path))


class GivenFunctions:
    def __init__(self) -> None:
        self.by_name: dict[str, GivenFunction] = {}

    def add(self, function: Callable[..., Any]) -> str:
        """Returns the name by which a spec refers to it."""
        plain = function.func if isinstance(function, partial) else function
        name = getattr(plain, "__name__", type(plain).__name__)
        check_harness(function, name, name)
        if isinstance(function, partial):
            name += f"({' '.join(f'{key}={value}' for key, value in function.keywords.items())})"
        try:
            given = _packed(function, plain)
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{name} cannot be sent to a worker process: {error}. Make clients, locks and open files inside the "
                "function, or put it in a module of its own."
            ) from None
        if self.by_name.setdefault(name, given).digest != given.digest:
            raise InputError(f"Two functions of one harness are named {name}: rename one.")
        return name


def _packed(function: Callable[..., Any], plain: Callable[..., Any]) -> GivenFunction:
    import cloudpickle

    search_path = tuple(str(Path(entry).absolute()) for entry in sys.path)
    if function is plain and is_importable(function):
        return GivenFunction(pickle.dumps((function, {})), None, search_path)
    options = list(inspect.signature(function).parameters.values())[1:]
    types = {each.name: option_type(function, each) for each in options if isinstance(each.annotation, str)}
    code = CodeHash(function)
    with ExitStack() as stack:
        for module in code.unimportable_modules:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return GivenFunction(cloudpickle.dumps((function, types)), code.digest, search_path)
