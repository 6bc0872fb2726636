"""What passes between a tool and the process that supervises its job."""

from dataclasses import dataclass, field
from typing import Literal

from mcp_tools.sandbox.confinement import Confinement


@dataclass(frozen=True)
class Limits:
    seconds: float = 60
    memory_mb: int = 2048
    threads: int = 64
    written_mb: int = 256
    printed_mb: int = 1
    result_mb: int = 32


@dataclass(frozen=True)
class SandboxJob:
    arguments: dict[str, str]
    workspace: str
    confinement: Confinement | None
    """The supervisor adds a scratch folder."""
    limits: Limits = field(default_factory=Limits)
    programs: bool = False
    """Whether it starts other processes. The limits then hold for all of them together."""


@dataclass(frozen=True)
class JobProgress:
    """Sent again and again before the `JobResult`."""

    seconds: float
    """The job's own time since the last one, without its waits for a core."""
    asleep: bool


@dataclass(frozen=True)
class JobResult:
    status: Literal["done", "failed", "broken"]
    """The job gave `content`; it failed, by its own fault; the sandbox could not start it."""
    content: bytes
    printed: str = ""
