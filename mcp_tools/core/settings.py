"""The user's choice of backends, and the flags that set it."""

import argparse
from dataclasses import dataclass, fields

from mcp_tools.core.errors import SettingsError

CATEGORIES = ("perception", "operation", "logic", "creativity")
SANDBOXES = ("auto", "none")


@dataclass(frozen=True)
class ToolSettings:
    """None leaves the choice to the backend. Keys are never here: backends read them from the environment."""

    sandbox: str = "auto"
    vision: str | None = None
    speech: str | None = None
    images: str | None = None
    search: str | None = None
    mcp_server: tuple[str, ...] = ()
    without_tool: tuple[str, ...] = ()
    mcp_server_per_trial: bool = False
    recorded: tuple[tuple[str, str], ...] = ()
    """Each tool's backend in a recording. If this machine has another backend, only the cache answers for the tool."""

    def __post_init__(self) -> None:
        if self.sandbox not in SANDBOXES:
            raise SettingsError(f"--sandbox is {self.sandbox!r}. Choose from: {', '.join(SANDBOXES)}.")


def add_tool_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    add = (group := parser.add_argument_group("tools")).add_argument
    add("--sandbox", choices=SANDBOXES, help="none runs the code of Solver and Plot with your own access")
    add("--vision", metavar="BACKEND", help="what describes images and video")
    add("--speech", metavar="BACKEND", help="what transcribes speech")
    add("--images", metavar="BACKEND", help="what makes images")
    add("--search", metavar="BACKEND", help="what GoogleSearch searches")
    add(
        "--mcp-server",
        action="append",
        metavar="SERVER",
        help="add the tools of your own MCP server: a URL, a command line or a JSON file of mcpServers",
    )
    add("--without-tool", action="append", metavar="NAME", help="do not offer this tool")
    return group


def tool_settings(namespace: object) -> ToolSettings:
    """From the attributes that have the names of its fields."""
    names = [field.name for field in fields(ToolSettings)]
    given = {name: value for name in names if (value := getattr(namespace, name, None)) is not None}
    without = [name.strip() for listed in _several(given.pop("without_tool", ())) for name in listed.split(",")]
    servers = _several(given.pop("mcp_server", ()))
    return ToolSettings(**given, mcp_server=servers, without_tool=tuple(filter(None, without)))


def _several(value: str | list[str] | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)
