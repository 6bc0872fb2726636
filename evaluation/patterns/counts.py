"""How often a pattern shows in the trials of one harness on one model."""

from typing import Literal, NamedTuple

from pydantic import Field

from evaluation.records.trial import Record

Outcome = Literal["lost", "neither", "won"]
"""`lost`: on a task that the other harness did better. `won`: not that, and solved or better than the other's."""


class Sighting(NamedTuple):
    task: str
    repeat: int
    step: int
    outcome: Outcome


class PatternCount(Record):
    name: str
    harness: str
    model: str
    against: str | None
    """None where there is no other harness. Then every task that is not solved is lost."""
    trials: int
    lost: int
    won: int
    all_trials: int
    all_lost: int
    all_won: int
    """The same three counts, with the pattern or without."""
    untraced: int
    """How many of `all_trials` have no trace, so that only how they ended is known."""
    points: float
    """Out of 100: what the harness lost in those of the trials that are `lost`."""
    excess: float
    """`points`, less the share that the pattern's rate on won tasks accounts for. Patterns are ranked by it."""
    tasks: tuple[str, ...]
    did: str
    mend: str
    examples: tuple[dict[str, str | int], ...]
    sightings: tuple[Sighting, ...] = Field((), exclude=True)
    """Every trial that shows it, the most costly first."""

    @property
    def stands_out(self) -> bool:
        """Whether it is on lost tasks, at 1.5 times its rate on won ones or more."""
        return self.points > 0 and self.excess / self.points > 1 / 3 - 1e-9
