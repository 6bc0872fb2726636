"""Measures the time that work loses to other work on the machine.

Linux counts how long each thread has run, and how long it has been ready and waiting for a core. It adds a wait only
when that wait ends. Other systems count neither, and there every wait reads as zero.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

SAMPLE_SECONDS = 0.1
"""How often work in progress is measured."""

_STALLED_SECONDS = 5


def cores() -> list[int]:
    """The cores that this process may use."""
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))


def thread_wait(native_id: int) -> float:
    """All the seconds that a thread of this process has waited for a core."""
    return _run_and_wait(f"/proc/self/task/{native_id}")[1]


def unloaded_time() -> Callable[[], float]:
    """A clock that stands still while the calling thread waits for a core. Any thread may read it."""
    thread = threading.get_native_id()
    return lambda: time.monotonic() - thread_wait(thread)


def processor_time() -> Callable[[], float]:
    """A clock that runs only while the calling thread does, so that waits for Python's own lock are left out too.

    It also counts long stretches in which the thread never ran, or a thread that hangs would meet no time limit.
    """
    if not hasattr(time, "pthread_getcpuclockid"):
        return time.monotonic
    clock = time.pthread_getcpuclockid(threading.get_ident())
    used = stalled = 0.0
    last_ran = time.monotonic()

    def read() -> float:
        nonlocal used, stalled, last_ran
        before, used, now = used, time.clock_gettime(clock), time.monotonic()
        if used > before:
            last_ran = now
        elif now - last_ran > _STALLED_SECONDS:
            stalled, last_ran = stalled + now - last_ran, now
        return used + stalled

    return read


class TreeWait:
    """The time that a process and its descendants wait for cores that other processes hold.

    Waits that they cause each other do not count.
    """

    def __init__(self, pid: int, *, with_root: bool = True) -> None:
        self.active = True
        """Whether any thread ran between the last two samples."""
        self._pid = pid
        self._with_root = with_root
        self._cores = len(cores())
        self._threads: dict[str, tuple[float, float]] = {}
        self._sampled = time.monotonic()
        self._unclaimed = 0.0

    def sample(self, also: float = 0) -> float:
        """Seconds lost since the last sample. What a thread waited after its own last sample is missed.

        `also` is a wait that held the work up from outside the tree.
        """
        before, since = self._threads, self._sampled
        self._threads = {thread: _run_and_wait(thread) for thread in _threads_under(self._pid, self._with_root)}
        self._sampled = time.monotonic()
        runs, waits, span = [0.0], also, self._sampled - since
        for thread, (run, wait) in self._threads.items():
            ran_before, waited_before = before.get(thread, (0, 0))
            run, wait = max(0, run - ran_before), max(0, wait - waited_before)
            runs.append(run)
            waits += wait
            span = max(span, run + wait)  # A wait that has just ended may have begun several samples ago.
        self.active = any(runs)
        least_needed = max(max(runs), sum(runs) / self._cores)
        room = min(self._unclaimed + self._sampled - since, span) - least_needed
        lost = max(0, min(waits, room))
        self._unclaimed = room - lost
        return lost


def _threads_under(pid: int, with_root: bool) -> Iterator[str]:
    with suppress(OSError):
        for thread in os.scandir(f"/proc/{pid}/task"):
            if with_root:
                yield thread.path
            for child in _numbers(f"{thread.path}/children"):
                yield from _threads_under(child, True)


def _run_and_wait(thread: str) -> tuple[float, float]:
    run, wait, *_ = _numbers(f"{thread}/schedstat") or (0, 0)
    return run / 1e9, wait / 1e9


def _numbers(path: str) -> list[int]:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path would double the cost)
            return [int(word) for word in file.read().split()]
    except OSError:
        return []
