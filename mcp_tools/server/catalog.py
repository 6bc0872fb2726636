"""Finds the tools: every `BuiltInTool` in a module of one of the category packages."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from mcp_tools.core.settings import CATEGORIES
from mcp_tools.core.tool import BuiltInTool


@cache
def all_tools() -> Mapping[str, BuiltInTool]:
    """By category and then by name, so that every prompt lists them in one order."""
    found: dict[str, BuiltInTool] = {}
    for category in CATEGORIES:
        package = import_module(f"mcp_tools.{category}")
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            members = vars(import_module(module.name)).values()
            found |= {member.name: member for member in members if isinstance(member, BuiltInTool)}
    return dict(sorted(found.items(), key=lambda item: (CATEGORIES.index(item[1].category), item[0])))


def on_request() -> tuple[str, ...]:
    """The tools that are offered only where a task or an arm names them."""
    return tuple(name for name, tool in all_tools().items() if tool.on_request)
