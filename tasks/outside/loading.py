"""What the loaders of suites that run their own code share."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcp_tools.core.errors import BackendError
from tasks.check import Check
from tasks.environment import Environment, SuiteServer
from tasks.errors import InputError, suggest
from tasks.outside.host import ask
from tasks.task import Checkpoint, Task

UNLIMITED_CALLS = 1000
"""Stands for no limit on tool calls, which a budget cannot have."""


def hosted_task(server: SuiteServer, about: Mapping[str, Any] = {}, *, judged: bool = False, **fields: Any) -> Task:
    """A task with only the suite's tools, and its reward as the one check. That is given `about`."""
    check = Check(python="tasks.outside.reward:reward", arguments=dict(about), judged=judged)
    return Task(
        id=server.task,
        cluster=server.task,
        tools=(),
        environment=Environment(folder=Path(__file__).parent, suite=server),
        checkpoints=(Checkpoint(id="reward", requirements=f"The work earns {server.name}'s reward.", check=check),),
        **fields,
    )


def describe(server: SuiteServer, install: str) -> Any:
    """What a loader needs to know. `install` says what to do if the suite is not there."""
    python = server.python or sys.executable
    try:
        return ask(server, "describe")
    except OSError as error:
        raise InputError(f"{server.name}: cannot run python={python}: {error.strerror}.") from None
    except (BackendError, ValueError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        if f"No module named '{server.name}" in cause:
            raise InputError(f"{server.name} is not installed in {python}: {install}.") from None
        raise InputError(f"{server.name}: {cause}.") from None


def located(options: Mapping[str, str]) -> dict[str, str]:
    """With absolute paths. Links stay, since a virtual environment's `python` is one."""
    is_path = {"data": True, "python": os.sep in options.get("python", "")}
    return {key: str(Path(text).expanduser().absolute()) if is_path.get(key) else text for key, text in options.items()}


def known_options(suite: str, options: Mapping[str, str], *known: str) -> dict[str, str]:
    for key in options.keys() - set(known):
        raise InputError(f"{suite} has no option {key}. {suggest(key, known)}")
    return located(options)
