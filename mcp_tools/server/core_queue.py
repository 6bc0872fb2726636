"""Lets as many heavy calls run at once as the machine has cores, over all of this user's processes.

The queue saves memory and switching. A call is charged the same with or without it, so it may let one more through.
"""

import asyncio
import fcntl
import os
import socket
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from weakref import WeakKeyDictionary

from platformdirs import user_cache_path

from mcp_tools.core.load import cores

TURN_SECONDS = 10
"""How long a call keeps others from its core, and the longest that the first in line waits for one."""

_lines: WeakKeyDictionary[asyncio.AbstractEventLoop, defaultdict[str | None, asyncio.Lock]] = WeakKeyDictionary()


@asynccontextmanager
async def core_taken(group: str | None = None) -> AsyncIterator[Callable[[], None]]:
    """Wait for a free core. Yields a function that gives it back early.

    Calls of one `group` cannot run side by side in a process, so they take only one core between them.
    """
    loop = asyncio.get_running_loop()
    lines = _lines.setdefault(loop, defaultdict(asyncio.Lock))
    with ExitStack() as held:
        if group:
            await lines[group].acquire()
            held.callback(lines[group].release)
        async with lines[None]:
            pause, give_up = 0.001, time.monotonic() + TURN_SECONDS
            with suppress(OSError):  # With no folder for the locks, calls run unqueued.
                while not _take_core(held) and time.monotonic() < give_up:
                    await asyncio.sleep(pause := min(2 * pause, 0.02))
        held.callback(loop.call_later(TURN_SECONDS, held.close).cancel)
        yield held.close


def _take_core(held: ExitStack) -> bool:
    folder = user_cache_path("gta-harness") / "cores" / socket.gethostname()
    folder.mkdir(parents=True, exist_ok=True)
    for core in cores():
        with ExitStack() as attempt, suppress(BlockingIOError):
            lock = os.open(folder / str(core), os.O_RDWR | os.O_CREAT, 0o600)
            attempt.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            attempt.callback(fcntl.flock, lock, fcntl.LOCK_UN)  # Closing is not enough once a harness has forked.
            held.push(attempt.pop_all())
            return True
    return False
