"""A task, and what its result is held against."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

TaskKind = Literal["answer", "checkpoints", "similarity"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class TaskFile(Frozen):
    path: str
    """Where it lies in the workspace: relative, with forward slashes."""
    source: Path


class Whitelist(Frozen):
    """Right when each `whitelist` group has an alias in the answer, and no `blacklist` alias is there."""

    whitelist: tuple[tuple[str, ...], ...]
    blacklist: tuple[tuple[str, ...], ...] = ()


class Checkpoint(Frozen):
    id: str
    requirements: str
    weight: float = 1
    sub_tasks: tuple["Checkpoint", ...] = ()

    def leaves(self) -> Iterator["Checkpoint"]:
        if not self.sub_tasks:
            yield self
        for child in self.sub_tasks:
            yield from child.leaves()


class Step(Frozen):
    """One assistant step of a chain: a tool call with its result, or the answer when `tool` is None."""

    tool: str | None = None
    arguments: dict[str, Any] = {}
    text: str = ""
    """The tool's result, or the answer."""
    thought: str = ""
    failed: bool = False


class Task(Frozen):
    id: str
    prompt: str
    files: tuple[TaskFile, ...] = ()
    tools: tuple[str, ...] | None = None
    """None offers every tool that is available."""
    cluster: str
    scenario: str | None = None
    corpus: Path | None = None
    answer: Whitelist | None = None
    references: tuple[str, ...] = ()
    checkpoints: tuple[Checkpoint, ...] = ()
    chain: tuple[Step, ...] = ()
    """The reference solution, where there is one."""

    @property
    def kind(self) -> TaskKind:
        if self.checkpoints:
            return "checkpoints"
        return "answer" if self.answer else "similarity"

    @property
    def request(self) -> str:
        """All that a harness is told: the prompt, and the paths of the files."""
        if not self.files:
            return self.prompt
        return f"{self.prompt}\n\nFiles: {', '.join(file.path for file in self.files)}"
