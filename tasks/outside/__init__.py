"""Suites that others publish. Each has a loader: a function from the options of `--tasks` to a list of tasks."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from tasks.errors import InputError
from tasks.task import Task

GROUP = "gta_harness.suites"
ABOUT = {
    "agentdojo": "97 tasks, from the package agentdojo: pip install 'gta-harness[agentdojo]'",
    "tau2": "114 retail and 50 airline tasks, from your install of tau2-bench: tau2,domain=retail,python=PATH",
}


@cache
def outside_suites() -> dict[str, EntryPoint]:
    ours = {name: EntryPoint(name, f"{__name__}.{name}:load", GROUP) for name in ABOUT}
    return ours | {point.name: point for point in entry_points(group=GROUP) if point.name not in ours}


def load_outside(name: str, options: Mapping[str, str]) -> list[Task]:
    point = outside_suites()[name]
    try:
        load: Callable[[dict[str, str]], list[Task]] = point.load()
        tasks = list(load(dict(options)))
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())
        raise InputError(f"The suite {name} ({point.value}) raised {type(error).__name__}: {cause}") from error
    if not tasks or not all(isinstance(task, Task) for task in tasks) or len({task.id for task in tasks}) < len(tasks):
        raise InputError(f"The suite {name} ({point.value}) must return one or more Task, each with its own id.")
    return tasks
