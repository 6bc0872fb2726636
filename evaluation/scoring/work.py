"""What a trial hands in, and what comes back from scoring it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from evaluation.messages import Usage
from evaluation.records.grade import Grade, ScoredCheckpoint
from evaluation.records.talk import Talk
from evaluation.scoring.checkpoints import Mark
from tasks.task import Step

Purpose = Literal["final", "review"]


@dataclass(frozen=True)
class Work:
    answer: str
    workspace: Path
    deliverables: tuple[str, ...] = ()
    """Relative to the workspace."""
    steps: tuple[Step, ...] | None = ()
    """The tool calls. None when they are not known, as for a closed product."""
    verdicts: Mapping[str, Mark] | None = None
    """Those that a judge has already given on this work. They stand, and no judge is asked."""
    state: Path | None = None
    """Where the state of a task's environment was kept. None for work that was done elsewhere."""
    finished: bool = True
    """False when the harness crashed or was stopped before it had returned."""
    talk: Talk = ()
    """The conversation, where the task is one."""


@dataclass(frozen=True)
class Scored:
    grade: Grade | None
    """None when the work could not be scored; `error` then says why."""
    tree: ScoredCheckpoint | None = None
    judge_usage: Usage | None = None
    error: str | None = None


class ScoringError(Exception):
    """The scorer failed, through no fault of the work. The trial stays unscored."""
