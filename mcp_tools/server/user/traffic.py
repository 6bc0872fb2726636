"""Decides which trial is charged for the time, when several have calls in flight on one server.

A server that works on one call at a time makes the others wait, and they must not be charged for that. So while
another trial has a call in flight, a call's time is only noted. It is charged when the call ends, or when the server
answers a probe and so shows that it is not blocked. If a call ends while the probe is unanswered, the server was busy
with that call, and the others' noted time is dropped.
"""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mcp_tools.core.clock import Stopwatch, ToolClock
from mcp_tools.core.load import TreeWait
from mcp_tools.server.user.connection import Connection

_PROBE_AFTER_SECONDS = 0.3


class CallTime:
    def __init__(self, workspace: Path, clock: ToolClock | None, connection: Connection) -> None:
        self.workspace = workspace
        self.noted = self.charged = 0.0
        self._stopwatch = Stopwatch(clock)
        self._wait = TreeWait(connection.pid) if connection.pid else None
        self._http = connection.http
        self._sampled = self._now()
        self.note()
        self.noted = 0.0  # The first sample covers the server's whole life.

    def _now(self) -> float:
        """By a clock that stands still while the server throttles."""
        return time.monotonic() - (self._http.seconds_throttled if self._http else 0)

    def note(self) -> None:
        since, self._sampled = self._sampled, self._now()
        self.noted += self._sampled - since - (self._wait.sample() if self._wait else 0)

    def charge(self) -> None:
        self._stopwatch.add(self.noted)
        self.noted = 0
        self.charged = self._stopwatch.charge()


class Traffic:
    """The calls of one connection."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.abandoned: set[Path] = set()
        """The workspaces of calls that were given up, which the server may still be working on."""
        self.idle = asyncio.Event()
        self.idle.set()
        self._calls: set[CallTime] = set()
        self._probe: asyncio.Task[None] | None = None

    @contextmanager
    def call(self, workspace: Path, clock: ToolClock | None) -> Iterator[CallTime]:
        self._calls.add(call := CallTime(workspace, clock, self.connection))
        self.idle.clear()
        try:
            yield call
        finally:
            if not self.abandoned - {workspace}:  # Or it may have waited behind a call whose end nobody sees.
                call.note()
                call.charge()
            self._calls.remove(call)
            if self._probe:
                for other in self._calls:
                    other.note()
                    other.noted = 0
            if not self._calls:
                self.idle.set()

    def in_company(self, call: CallTime) -> bool:
        return bool({*self.abandoned, *(other.workspace for other in self._calls)} - {call.workspace})

    def update(self, call: CallTime) -> None:
        call.note()
        if not self.in_company(call):
            call.charge()
        elif call.noted > _PROBE_AFTER_SECONDS and not self._probe and not self.abandoned:
            self._probe = asyncio.create_task(self._charge_if_answering())

    async def _charge_if_answering(self) -> None:
        if await self.connection.answers():
            for call in self._calls:
                call.charge()
        self._probe = None
