"""What a tool is: a typed function with a docstring.

    @tool("DrawBox", backend="Pillow")
    def draw_box(image: InputFile, bbox: Box, output: Output, annotation: Annotated[str, "a label"] = "") -> Path:
        '''Draw a box on an image.'''

A string in `Annotated` describes an argument. Parameters of type `Context`, `Output` and `NamedOutput` are supplied.
A plain function runs in a thread of its own, and an async one on the event loop.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from mcp_tools.core.arguments import Box, InputFile, InputFiles, Json
from mcp_tools.core.schema import Signature
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.workspace import NamedOutput, Output, Workspace

__all__ = ["Box", "Context", "InputFile", "InputFiles", "Json", "MadeFile", "NamedOutput", "Output", "tool"]

Backend = str | Callable[[ToolSettings], str]
"""A backend's name, or a cheap function that gives it and may raise `Unavailable` or `SettingsError`."""

Work = Literal["light", "heavy", "sandboxed", "mixed"]
"""How a tool spends its time, which decides whether it queues for a core and what it is charged.

light: computes for a moment. It is charged its thread's processor time.
heavy: computes for longer. It is charged the same, and queues.
sandboxed: computes in another process, which reports its time. It queues.
mixed: may wait for a service. It is charged the time that passes, less its waits for a core.
"""


@dataclass(frozen=True)
class Context:
    settings: ToolSettings
    workspace: Workspace
    corpus: Path | None = None
    """The task's own folder to search."""


@dataclass(frozen=True)
class MadeFile:
    """A file that a tool made, with a remark for the line after its path. A tool with no remark returns the `Path`."""

    path: Path
    note: str = ""


@dataclass(frozen=True)
class BuiltInTool:
    name: str
    function: Callable[..., Any]
    backend: Backend
    cached: bool = False
    """Whether equal calls on equal files run once in a run. `cache_key` adds whatever else the result depends on."""
    cache_key: Callable[[Context], str] | None = None
    uses_corpus: bool = False
    """Whether a task's own corpus makes the tool available, whatever the backend."""
    timeout: float = 120
    """Seconds, not counting `waiting()` or waits for a core."""
    addition: bool = False
    """Whether GTA has no such tool."""
    work: Work = "mixed"
    on_request: bool = False
    """Whether it is offered only where a task or an arm names it."""

    @property
    def category(self) -> str:
        return self.function.__module__.split(".")[1]

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.function, supplied=(Context, Output, NamedOutput))


def tool(name: str, **fields: Any) -> Callable[[Callable[..., Any]], BuiltInTool]:
    """Make a tool of a function that returns text, the `Path` of the file it made, or `MadeFile`."""
    return partial(BuiltInTool, name, **fields)
