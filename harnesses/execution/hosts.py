"""Where a harness's coroutine runs."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from harnesses.execution.closed_files import MAY_READ_ANSWERS
from harnesses.execution.waiting import ThreadWait

Body = Callable[[], Coroutine[Any, Any, None]]


class OnThisLoop:
    """For built-in harnesses, which never block."""

    def __init__(self, body: Body) -> None:
        self.done: asyncio.Future[None] = asyncio.create_task(body())

    def cancel(self) -> None:
        self.done.cancel()


class OnOwnThread:
    """For a user's harness: when it blocks, as a synchronous SDK does, the doors and the other trials go on."""

    def __init__(self, body: Body) -> None:
        self._home = asyncio.get_running_loop()
        self.done: asyncio.Future[None] = self._home.create_future()
        self._loop = asyncio.new_event_loop()
        (context := copy_context()).run(MAY_READ_ANSWERS.set, False)
        self._task = self._loop.create_task(body(), context=context)
        thread = threading.Thread(target=self._run, name="harness", daemon=True)
        thread.start()
        self.waits = ThreadWait(thread.native_id or 0)

    def cancel(self) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._task.cancel)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop):
            asyncio.set_event_loop(self._loop)
            while not self._task.done():
                # sys.exit in a task of the harness stops the loop; that task keeps the exception for its awaiter.
                with suppress(BaseException):
                    self._loop.run_until_complete(self._task)
        with suppress(RuntimeError):
            self._home.call_soon_threadsafe(self.done.set_result, None)
