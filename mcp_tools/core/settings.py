"""The user's choice of backends."""

from typing import Literal

from pydantic import field_validator

from mcp_tools.core.flags import Settings, flag

CATEGORIES = ("perception", "operation", "logic", "creativity")


class ToolSettings(Settings, title="tools"):
    """None leaves the choice to the backend. Keys are never here: backends read them from the environment."""

    sandbox: Literal["auto", "none"] = flag("auto", "none runs the code of Solver, Plot and Shell with your own access")
    vision: str | None = flag(None, "what describes images and video", "BACKEND")
    speech: str | None = flag(None, "what transcribes speech", "BACKEND")
    images: str | None = flag(None, "what makes images", "BACKEND")
    search: str | None = flag(None, "what GoogleSearch searches", "BACKEND")
    mcp_server: tuple[str, ...] = flag(
        (), "add the tools of your own MCP server: a URL, a command line or a JSON file of mcpServers", "SERVER"
    )
    without_tool: tuple[str, ...] = flag((), "do not offer this tool", "NAME")
    mcp_server_per_trial: bool = False
    requested: tuple[str, ...] = ()
    """The tools that tasks or arms name. One that is `on_request` does not exist unless it is here."""
    recorded: tuple[tuple[str, str], ...] = ()
    """Each tool's backend in a recording. If this machine has another backend, only the cache answers for the tool."""

    @field_validator("without_tool")
    @classmethod
    def _split(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(filter(None, (name.strip() for listed in given for name in listed.split(","))))
