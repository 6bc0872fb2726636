"""What a trial's work earned, in the detail that GTA's metrics need."""

from pydantic import BaseModel, ConfigDict


class Grade(BaseModel):
    model_config = ConfigDict(frozen=True)

    score: float
    solved: bool | None
    leaves: dict[str, float] = {}
    """Each leaf checkpoint's score, from 0 to 10."""


class ScoredCheckpoint(BaseModel):
    """A node of `checkpoints.json` in a trial's folder, which holds the root."""

    model_config = ConfigDict(frozen=True)

    id: str
    requirements: str
    weight: float
    score: float | None
    """From 0 to 10; None when it, or a leaf below it, could not be scored."""
    reason: str = ""
    sub_tasks: tuple["ScoredCheckpoint", ...] = ()
