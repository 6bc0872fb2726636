"""What every reader of outside results gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from evaluation.records.conditions import Mode
from tasks.task import Step


@dataclass(frozen=True)
class Result:
    answer: str
    files: Mapping[str, Path] = field(default_factory=dict)
    """By the path that each takes in the workspace."""
    steps: tuple[Step, ...] | None = None
    """The tool calls, or in step mode the predictions. None when the layout does not hold them."""
    doubts: tuple[str, ...] = ()
    """Warnings that the result may have been misread."""


@dataclass(frozen=True)
class ImportedResults:
    layout: str
    by_task: Mapping[str, Result]
    mode: Mode = "end-to-end"
