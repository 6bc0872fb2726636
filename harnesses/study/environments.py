"""What a plan must know of tasks that bring their own servers or a user."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from evaluation.records.folder import STATE
from harnesses.execution.environment import started
from harnesses.traits import Traits
from mcp_tools.core.errors import BackendError, SettingsError
from mcp_tools.server.toolbox import Toolbox
from tasks.errors import InputError
from tasks.task import ASK_USER, Task

_AT_ONCE = 16


class Served(NamedTuple):
    """What a task's own MCP servers offer."""

    tools: tuple[str, ...] = ()
    servers: tuple[str, ...] = ()
    """The name and version that each server reports."""

    def is_all_offered(self, task: Task) -> bool:
        """A task that names some of its servers' tools offers only those."""
        return bool(self.tools) and set(self.tools).isdisjoint(task.tools or ())

    def own_tools(self, task: Task) -> tuple[str, ...]:
        """The servers' tools that the task offers, and `ASK_USER` if it has a user."""
        offered = (name for name in self.tools if self.is_all_offered(task) or name in (task.tools or ()))
        return (*offered, ASK_USER) if task.user else tuple(offered)


async def try_servers(tasks: Iterable[Task], toolbox: Toolbox) -> defaultdict[str, Served]:
    """By task id. Each different set of servers is started once, so that one which cannot start costs no trial."""
    alike: dict[str, list[Task]] = {}
    for task in tasks:
        if task.environment and task.environment.server_names:
            alike.setdefault(task.environment.model_dump_json(exclude={"state"}), []).append(task)
    places = asyncio.Semaphore(_AT_ONCE)

    async def tried(task: Task) -> Served:
        async with places:
            with tempfile.TemporaryDirectory(prefix="gta-plan-") as scratch:
                try:
                    async with started(task.environment, Path(scratch, STATE), toolbox) as tools:
                        # A backend ends with a hash of the tools' descriptions, and those may name the trial's folder.
                        backends = {tools.backends[name].rpartition(" (")[0] for name in tools.task_tools}
                        return Served(tools.task_tools, tuple(sorted(backends)))
                except (BackendError, SettingsError, OSError) as error:
                    raise InputError(f"Task {task.id}: {error}") from None

    try:
        async with asyncio.TaskGroup() as group:
            tries = [(same, group.create_task(tried(same[0]))) for same in alike.values()]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    found = defaultdict(Served, {task.id: done.result() for same, done in tries for task in same})
    for task in (task for same in alike.values() for task in same):
        if task.user and ASK_USER in found[task.id].tools:
            raise InputError(f"Task {task.id}: its user and one of its servers both offer {ASK_USER}. Rename one.")
    return found


def check_worlds(tasks: Sequence[Task], has_user: bool, traits: Mapping[str, Traits]) -> None:
    if not has_user and (talking := [task.id for task in tasks if task.user]):
        raise InputError(
            f"{len(talking)} of the tasks, such as {talking[0]}, have a user whom a model must play: add --user MODEL."
        )
    for label in (label for label in traits if not traits[label].controlled):
        if own := [task.id for task in tasks if task.user or task.environment or task.system]:
            raise InputError(
                f"{label} runs elsewhere, and cannot reach the servers or the user of task {own[0]}, "
                "or get its system text: leave one out."
            )
