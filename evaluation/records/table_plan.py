"""The `plan` column of a run's CSV export: what the rows alone do not tell of a run."""

from pydantic import Field

from evaluation.records.conditions import Analysis
from evaluation.records.trial import Record


class TablePlan(Record):
    tasks: int = Field(ge=0, le=10**6)
    clusters: int = Field(ge=0, le=10**6)
    """How many of each the run asked for, of those that count in verdicts. It names none that did not run."""
    repeats: int = Field(ge=1)
    analysis: Analysis = Analysis()
    withheld: tuple[tuple[str, str, str, str], ...] = ()
    """The model, the two harnesses and the reason, for each verdict that is withheld although no trial lacks."""
