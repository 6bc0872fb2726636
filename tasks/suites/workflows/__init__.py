"""Everyday requests with generated inputs and exact checks. They are this project's own, model-written, not GTA's."""

import re
from collections.abc import Mapping

from tasks.errors import InputError, suggest
from tasks.suites.generated import seeds
from tasks.suites.workflows.cache import task_for
from tasks.suites.workflows.templates import TEMPLATES
from tasks.task import Task

_LEVELS = ("easy", "hard")


def load(options: Mapping[str, str]) -> list[Task]:
    """An instance of each chosen template for the first seed, then for the next: a limit keeps the variety."""
    numbers = seeds("workflows", options, "level", "templates")
    names = _chosen(options.get("level"), options.get("templates"))
    return [task_for(TEMPLATES[name], seed) for seed in numbers for name in names]


def _chosen(level: str | None, listed: str | None) -> list[str]:
    if level is not None and level not in _LEVELS:
        raise InputError(f"workflows: there is no level {level!r}. {suggest(level, _LEVELS)}")
    names = [name for name, template in TEMPLATES.items() if level in (None, template.level)]
    if listed is None:
        return names
    wanted = re.split(r"[+,\s]+", listed)
    for name in wanted:
        if name not in TEMPLATES:
            raise InputError(f"workflows: there is no template {name!r}. {suggest(name, TEMPLATES)}")
        if name not in names:
            raise InputError(f"workflows: {name} is not {level}. Leave out level= or that template.")
    return [name for name in names if name in wanted]
