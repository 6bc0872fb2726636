"""The tools that these settings make available, and the one way to call them."""

import asyncio
import errno
import logging
import re
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Collection, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Self

from mcp import types

from mcp_tools.core.cache import Cache, FolderCache
from mcp_tools.core.clock import ToolClock
from mcp_tools.core.errors import BackendError, InvalidCall, SettingsError, ToolError, Unavailable
from mcp_tools.core.outcome import Outcome, cut
from mcp_tools.core.schema import as_object
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.text import well_formed
from mcp_tools.core.tool import Context
from mcp_tools.core.workspace import Workspace
from mcp_tools.server.catalog import all_tools, on_request
from mcp_tools.server.execution import execute
from mcp_tools.server.user.address import given_addresses, task_addresses
from mcp_tools.server.user.server import UserServer
from mcp_tools.server.user.sources import source_hashes

__all__ = ["Outcome", "Toolbox"]

logger = logging.getLogger(__name__)

_MACHINE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EROFS}
_LEFT_OUT = "left out by --without-tool"


class Toolbox:
    """One for each process. The tools of the user's own servers are known once it is entered."""

    def __init__(self, settings: ToolSettings, cache: Cache | None = None) -> None:
        self.settings = settings
        self.backends: dict[str, str] = {}
        self.unavailable: dict[str, str] = {}
        """For each tool that is not offered, the reason and the remedy."""
        self.task_tools: tuple[str, ...] = ()
        """The tools of a task's own servers. Set only on the toolbox that `for_trial` yields."""
        self.later_tools: tuple[str, ...] = ()
        """Those that servers have added during the trial."""
        self.changes = 0
        """How often a call has changed a server's tools."""
        self._cache = cache or FolderCache()
        self._servers = [UserServer(*given, shared=True) for given in given_addresses(settings.mcp_server)]
        self._server_of: dict[str, UserServer] = {}
        self._stack = AsyncExitStack()
        for name, tool in all_tools().items():
            if tool.on_request and name not in settings.requested:
                continue
            if name in settings.without_tool:
                self.unavailable[name] = _LEFT_OUT
                continue
            try:
                self.backends[name] = tool.backend if isinstance(tool.backend, str) else tool.backend(settings)
            except Unavailable as reason:
                self.unavailable[name] = str(reason)
        cached = {name for name, tool in all_tools().items() if tool.cached and name not in settings.without_tool}
        recorded = {name: had for name, had in settings.recorded if name in cached and self.backends.get(name) != had}
        self._recorded_only = set(recorded)
        """Tools that a recording had with a backend which this machine lacks. Only the cache answers for them."""
        self.backends = {name: backend for name in all_tools() if (backend := (self.backends | recorded).get(name))}
        self.unavailable = {name: why for name, why in self.unavailable.items() if name not in recorded}
        if not self._servers:
            self._check_left_out(all_tools())

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            theirs = []
            for server in self._servers:
                stack.push_async_callback(server.close)
                try:
                    await server.start()
                except BackendError as error:
                    raise SettingsError(f"{error} Check --mcp-server.") from error
                if self.settings.mcp_server_per_trial:
                    await server.close()
                self._adopt(server)
                theirs += list(server.tools)
            self._check_left_out([*all_tools(), *theirs])
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @asynccontextmanager
    async def for_trial(
        self, servers: Mapping[str, object] = {}, state: Path = Path(), variables: Mapping[str, str] = {}
    ) -> AsyncIterator["Toolbox"]:
        """These tools, with the servers that one trial has to itself. Those end with the context, children and all.

        `servers` are a task's, as in an MCP client's config. They start in `state`, and get `variables` in their
        environment and for `${NAME}`. Their tools take the place of others of the same name. Raises SettingsError for a
        wrong entry, and BackendError for a server that does not start.
        """
        if not servers and not (self._servers and self.settings.mcp_server_per_trial):
            yield self
            return
        copies = {server: server.private_copy() for server in self._servers if self.settings.mcp_server_per_trial}
        own = [UserServer(*given, shared=False) for given in task_addresses(servers, state, variables)]
        try:
            await _all_of(server.start() for server in own)
            trial = copy(self)
            trial.task_tools = tuple(name for server in own for name in server.tools)
            if twice := [name for name, count in Counter(trial.task_tools).items() if count > 1]:
                raise SettingsError(f"Two of the task's servers have a tool {twice[0]}. Rename one.")
            trial._server_of = {name: copies.get(server, server) for name, server in self._server_of.items()}
            trial._server_of |= {name: server for server in own for name in server.tools}
            trial.backends = self.backends | {name: trial._server_of[name].backend for name in trial.task_tools}
            yield trial
        finally:
            await _all_of(server.close() for server in (*copies.values(), *own))

    def server_sources(self) -> dict[str, str]:
        """For each tool of the user's servers, the scripts and programs that its command names, with their hashes."""
        sources = {server: ", ".join(source_hashes(server.address)) for server in set(self._server_of.values())}
        return {name: sources[server] for name, server in self._server_of.items()}

    def was_disturbed(self, workspace: Path) -> bool:
        """Whether a trial may have lost a call because it shared a server. Ask once, when its calls are over."""
        root = workspace.resolve() if self._servers else workspace
        servers = [server for server in self._servers if root in server.disturbed]
        for server in servers:
            server.disturbed.remove(root)
        return bool(servers)

    def is_built_in(self, name: str) -> bool:
        return name not in self._server_of

    def for_corpus(self) -> dict[str, str]:
        """`backends` as they are for a task that has its own corpus."""
        searchers = [name for name, tool in all_tools().items() if tool.uses_corpus]
        others = {*self.settings.without_tool, *self._server_of}
        return self.backends | {name: "the task's corpus" for name in searchers if name not in others}

    def listing(self, names: Collection[str] | None = None) -> list[types.Tool]:
        """The available tools, or those of `names` that are or that a corpus makes so. The order is always the same."""
        offered = self.backends.keys() if names is None else self.for_corpus().keys() & set(names)
        ours = [
            types.Tool(name=name, description=tool.description, input_schema=tool.signature.schema)
            for name, tool in all_tools().items()
            if name in offered and name not in self._server_of
        ]
        theirs = (server.tools.get(name) for name, server in self._server_of.items() if name in offered)
        return [*ours, *filter(None, theirs)]

    def instructions(self, names: Collection[str]) -> list[str]:
        """What the servers of these tools say about their use."""
        tools: dict[UserServer, list[str]] = {}
        for name, server in self._server_of.items():
            if server.instructions and name in names:
                tools.setdefault(server, []).append(name)
        return [
            f"Instructions from the server of the tools {', '.join(own)}:\n{cut(server.instructions)}"
            for server, own in tools.items()
        ]

    async def call(
        self,
        name: str,
        arguments: object,
        *,
        workspace: Path,
        corpus: Path | None = None,
        clock: ToolClock | None = None,
    ) -> Outcome:
        """A call that fails comes back as an `Outcome` too. `arguments` may still be JSON text."""
        context = Context(self.settings, Workspace(workspace), corpus)
        try:
            outcome = await self._call(name, arguments, context, clock)
        except Exception as error:
            outcome = _failure(name, error)
            # Where the workspace lies differs between trials, and must not reach a prompt.
            outcome = replace(outcome, text=outcome.text.replace(f"{context.workspace.root}/", ""))
        is_verbatim = name in self._server_of and self._server_of[name].is_verbatim
        return replace(outcome, text=(well_formed if is_verbatim else cut)(outcome.text))

    async def _call(self, name: str, arguments: object, context: Context, clock: ToolClock | None) -> Outcome:
        backends = self.for_corpus() if context.corpus else self.backends
        if name not in backends:
            if name in self.unavailable:
                raise InvalidCall(f"{name} is unavailable: {self.unavailable[name]}")
            raise InvalidCall(no_such_tool(name, backends))
        given = as_object(arguments)
        if server := self._server_of.get(name):
            before = server.tools
            outcome = await server.call(name, given, context.workspace.root, clock)
            if server.tools is not before:
                self._follow(server)
            return outcome
        tool, only = all_tools()[name], name in self._recorded_only and not context.corpus
        return await execute(
            tool, given, context, backend=backends[name], cache=self._cache, clock=clock, recorded_only=only
        )

    def _follow(self, server: UserServer) -> None:
        """Only a trial's own servers change their tools. A new one never takes the place of another."""
        new = tuple(name for name in server.tools if name not in self.backends and name not in self.unavailable)
        self._server_of = self._server_of | dict.fromkeys(new, server)
        self.backends = self.backends | dict.fromkeys(new, server.backend)
        self.later_tools += new
        self.changes += 1

    def _adopt(self, server: UserServer) -> None:
        for name in server.tools:
            if name in self._server_of or (name in self.backends and name not in on_request()):
                raise SettingsError(
                    f"The MCP server {server.label} has a tool {name}, and there is one already. "
                    f"Rename it, or pass --without-tool {name} to use it in place of the built-in one."
                )
            if name in all_tools() or name not in self.settings.without_tool:
                self.backends[name] = server.backend
                self.unavailable.pop(name, None)
                self._server_of[name] = server
            else:
                self.unavailable[name] = _LEFT_OUT

    def _check_left_out(self, known: Collection[str]) -> None:
        for name in self.settings.without_tool:
            if name not in known:
                raise SettingsError(f"--without-tool: {no_such_tool(name, known)}")


async def _all_of(steps: Iterable[Awaitable[None]]) -> None:
    """Awaits all the steps at once. The first error is raised only after every step has ended."""
    for error in await asyncio.gather(*steps, return_exceptions=True):
        if error:
            raise error


def no_such_tool(name: str, known: Iterable[str]) -> str:
    by_lowercase = {tool.lower(): tool for tool in known}
    words = dict.fromkeys(re.findall(r"\w+", name.lower()))
    if len(named := [by_lowercase[word] for word in words if word in by_lowercase]) > 1:
        return f"There is no tool {name}. A call names one tool: {' or '.join(named)}."
    if close := get_close_matches(name.lower(), by_lowercase, n=1):
        return f"There is no tool {name}. Did you mean {by_lowercase[close[0]]}?"
    return f"There is no tool {name}. The tools are: {', '.join(by_lowercase.values())}."


def _failure(name: str, error: Exception) -> Outcome:
    if isinstance(error, ToolError):
        return Outcome(str(error), "invalid" if isinstance(error, InvalidCall) else "failed")
    if isinstance(error, BackendError | Unavailable | SettingsError):
        return Outcome(str(error), "backend")
    logger.debug("%s raised", name, exc_info=error)
    ours = isinstance(error, ImportError) or (isinstance(error, OSError) and error.errno in _MACHINE_FAULTS)
    return Outcome(f"{name} failed: {type(error).__name__}: {error}", "backend" if ours else "failed")
