"""A task's own world: the servers that start for each trial, and the state that they start in."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from tasks.fields import Frozen, Typed, Words, as_list


class Server(Frozen):
    """An entry of `mcpServers`, as MCP clients write it."""

    command: Words
    args: Annotated[tuple[Typed, ...], BeforeValidator(as_list)] = ()
    env: dict[str, Typed] = {}
    cwd: Words | None = None
    type: Literal["stdio"] = "stdio"

    @model_validator(mode="before")
    @classmethod
    def _is_started(cls, given: Any) -> Any:
        if isinstance(given, dict) and "url" in given:
            raise ValueError("a server at a URL cannot start afresh for a trial: give a command, or use --mcp-server")
        return given


class SuiteServer(Frozen):
    """The server of an outside suite that runs its own code: see `tasks/outside/`."""

    name: str
    options: dict[str, str]
    task: str = ""
    release: str = ""
    """Tells one install's tools and data from another's."""
    python: str | None = Field(default=None, exclude=True)
    """None is the one that runs the trials."""
    local_options: dict[str, str] = Field(default={}, exclude=True)
    """Those that make no task another one, such as where its data lie. Like `python`, they are not hashed."""


class Environment(Frozen):
    folder: Path
    """The task file's folder, which `${TASK_DIR}` stands for."""
    state: Path | None = None
    """The folder that each trial gets a copy of. Without one, a trial starts in an empty folder."""
    servers: dict[str, Server] = {}
    suite: SuiteServer | None = None

    @property
    def server_names(self) -> list[str]:
        return [*self.servers, *([self.suite.name] if self.suite else [])]

    def state_entries(self) -> list[Path]:
        """Every path in the state, each folder before its content. Git needs hidden files and empty folders too."""
        return sorted(self.state.rglob("*")) if self.state else []

    def has_lost(self, kept: Path) -> bool:
        """Whether a trial's state is gone. One that began empty does not count, since Git drops empty folders."""
        return not kept.is_dir() and any(map(Path.is_file, self.state_entries()))
