"""Stopping a run cleanly: by Ctrl-C, by a scheduler's SIGTERM, or from another thread."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")


class Interruption:
    def __init__(self) -> None:
        self._asked = False
        self._task: asyncio.Future[Any] | None = None

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        """`asyncio.run`, which raises KeyboardInterrupt whichever way the work was stopped."""

        async def watched() -> Result:
            task = asyncio.create_task(work)
            self._task = task
            if self._asked:
                task.cancel()
            is_ours = threading.current_thread() is threading.main_thread()
            if is_ours and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
            return await task

        try:
            return asyncio.run(watched())
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            self._task = None

    def ask(self) -> None:
        """Safe from any thread. A step that blocks, such as a download, ends first."""
        self._asked = True
        if task := self._task:
            with suppress(RuntimeError):  # Its loop has closed.
                task.get_loop().call_soon_threadsafe(task.cancel)


def in_foreground(work: Callable[[Interruption], Result]) -> Result:
    """Do work that runs event loops of its own. Where this thread already has one, as in Jupyter, another does it."""
    interruption = Interruption()
    if asyncio._get_running_loop() is None:
        return work(interruption)
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(work, interruption).result()
        finally:
            interruption.ask()


async def in_background(work: Callable[[Interruption], Result]) -> Result:
    """When it is cancelled, it waits until the work has cleaned up."""
    interruption, thread = Interruption(), ThreadPoolExecutor(1)
    running = thread.submit(work, interruption)
    try:
        return await asyncio.wrap_future(running)
    finally:
        interruption.ask()
        await asyncio.to_thread(thread.shutdown)
