"""Models that load once in a process, and take turns."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

from mcp_tools.core.clock import stop_if_abandoned, waiting
from mcp_tools.core.errors import BackendError, ToolError

P = ParamSpec("P")
T = TypeVar("T")


def load_once(load: Callable[P, T]) -> Callable[P, T]:
    """Keep what `load` returns for each set of arguments. Loading is off the clock, and fails as the backend."""
    loaded: dict[Hashable, T] = {}
    lock = threading.Lock()

    @wraps(load)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        key = (args, tuple(kwargs.items()))
        if key not in loaded:
            with waiting(), lock:
                try:
                    if key not in loaded:
                        loaded[key] = load(*args, **kwargs)
                except (BackendError, ToolError):
                    raise
                except Exception as error:
                    raise BackendError(f"The tool's backend did not load: {error}") from error
        return loaded[key]

    return cached


@contextmanager
def turn(lock: "threading.Lock | threading.Semaphore") -> Iterator[None]:
    """Hold a lock, queueing for it off the clock. A call that was given up meanwhile does not take its turn."""
    with waiting():
        lock.acquire()
    try:
        stop_if_abandoned()
        yield
    finally:
        lock.release()
