"""`audit.json`: what the last audit of a judge found. Shares run from 0 to 1, and a leaf's score from 0 to 10."""

from pathlib import Path
from typing import Literal

from evaluation.messages import Usage
from evaluation.records.conditions import ModelEntry
from evaluation.records.trial import Record
from tasks.errors import note

AUDIT = "audit.json"
FORMAT = 1


class Miss(Record):
    """A verdict that a probe counts as wrong."""

    task: str
    checkpoint: str
    dir: str
    """The folder of the trial that the probe was made from."""
    score: float | None
    """None when the judge's replies held no verdict."""
    reason: str


class ProbeResult(Record):
    name: str
    shown: str
    """What the judge was shown, in words."""
    expected: str
    """The right answer, in words."""
    leaves: int
    wrong: int
    unanswered: int
    """Those of the wrong leaves for which the judge gave no verdict."""
    allowed: int
    """How many may be wrong."""
    passed: bool | None
    """None when the run holds nothing to make this probe from."""
    misses: tuple[Miss, ...] = ()


class Agreement(Record):
    """The judge's passes and fails against another rater's, over the leaves that both rated."""

    source: Literal["checks", "labels", "judge"]
    leaves: int
    clusters: int
    unanswered: int
    """Further leaves, left out because a judge gave no verdict on them."""
    share: float | None = None
    """The share of leaves on which the two agree. Against the checks, this is the judge's accuracy."""
    share_ci: tuple[float, float] | None = None
    kappa: float | None = None
    kappa_ci: tuple[float, float] | None = None
    too_kind: int = 0
    """Leaves that only the judge passes."""
    too_harsh: int = 0
    """Leaves that only the judge fails."""


class JudgedComparison(Record):
    """A comparison of two harnesses, under one judge."""

    tasks: int
    diff: float | None
    winner: str | None
    verdict: str


class Survival(Record):
    model: str
    a: str
    b: str
    before: JudgedComparison
    after: JudgedComparison
    survives: bool | None
    """Whether the winner, or the lack of one, is the same. None when trials of it have no valid score."""


class AuditedModel(ModelEntry):
    label: str
    usage: Usage


class Audit(Record):
    format: int = FORMAT
    created: str
    judge: AuditedModel
    against: AuditedModel | None = None
    passed: bool
    """Whether the judge failed no probe."""
    trials: int
    """How many were sampled."""
    threshold: float
    probes: tuple[ProbeResult, ...]
    agreements: tuple[Agreement, ...] = ()
    rescored_by: str | None = None
    """The label of the judge that `verdicts` were made again with."""
    verdicts: tuple[Survival, ...] = ()
    notes: tuple[str, ...] = ()


def read_audit(folder: Path) -> Audit | None:
    if not (path := folder / AUDIT).exists():
        return None
    try:
        return Audit.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        note(f"{path} is damaged, so the report leaves out the audit.")
        return None
