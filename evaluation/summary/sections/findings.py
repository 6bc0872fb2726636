"""What the sections are built from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from evaluation.records.audit import Audit
from evaluation.records.trial import TrialRecord
from evaluation.statistics import ALPHA, Interval
from evaluation.summary.blocks import MODEL, Names, Quantity, Row
from evaluation.summary.schema import Cell, Comparison, Mean, Progress, Robustness, Summary
from evaluation.summary.units import SCORE
from evaluation.words import grouped

OnModel = TypeVar("OnModel", Cell, Comparison, Progress, Robustness)


@dataclass(frozen=True)
class Findings:
    summary: Summary
    trials: Sequence[TrialRecord] = ()
    audit: Audit | None = None
    judge: str | None = None
    """The name of the judge that scored the run."""

    @cached_property
    def models(self) -> list[str]:
        return self.summary.models

    @cached_property
    def harnesses(self) -> list[str]:
        return list(dict.fromkeys(cell.harness for cell in self.summary.cells))

    @cached_property
    def scored(self) -> list[Cell]:
        return [cell for cell in self.summary.cells if cell.shown_score is not None]

    @cached_property
    def stops_early(self) -> bool:
        """Then a cell's interval is at the level of the look that stopped it."""
        return any(each.stop for each in self.summary.comparisons)

    @property
    def intervals(self) -> str:
        return "intervals of at least 95%" if self.stops_early else "95% intervals"

    def by_model(self, items: Iterable[OnModel]) -> dict[str, list[OnModel]]:
        """In the order of the run's models, without those that have none."""
        found = grouped((each.model, each) for each in items)
        return {model: found[model] for model in self.models if model in found}

    def on(self, model: str) -> str:
        return f" on {model}" if len(self.models) > 1 else ""

    def short(self, model: str) -> str:
        """A model's label without its provider, where that still tells it from the others."""
        short = {each: each.rpartition("/")[2] or each for each in self.models}
        return short[model] if len(set(short.values())) == len(short) else model

    def group(self, model: str) -> Row:
        """The start of a row, which names the model where there are several."""
        return {MODEL: model if len(self.models) > 1 else None}

    def row(self, cell: Cell | Progress) -> Row:
        return {**self.group(cell.model), "Harness": Names(cell.harness)}

    def score(self, cell: Cell, mean: Mean | None) -> Quantity:
        if mean is None or cell.mostly_unscored:
            return Quantity(None, SCORE)
        return self.share(mean.score, mean.ci, cell.harness)

    def share(self, value: float | None, ci: Interval | None, bar: str | None = None) -> Quantity:
        return Quantity(value, SCORE, ci, None if self.stops_early else 1 - ALPHA, bar=bar)
