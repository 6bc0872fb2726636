"""The trials of one cell, by task. Every mean here is a mean over tasks of the mean over a task's repeats."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from statistics import fmean

from evaluation.records.manifest import HarnessEntry
from evaluation.records.trial import TrialRecord
from evaluation.statistics import ALPHA
from evaluation.statistics.clusters import Clusters
from evaluation.summary.schema import Spend

Measure = Callable[[TrialRecord], float | None]


def tokens(trial: TrialRecord) -> int | None:
    return None if trial.unmetered_calls else trial.input_tokens + trial.output_tokens


SPEND: dict[str, Measure] = {
    "model_calls": lambda trial: trial.model_calls,
    "tool_calls": lambda trial: trial.tool_calls,
    "tokens": tokens,
    "cost_usd": lambda trial: trial.cost_usd,
    "seconds": lambda trial: trial.seconds,
}


def by_task(trials: Iterable[TrialRecord]) -> dict[str, list[TrialRecord]]:
    tasks: dict[str, list[TrialRecord]] = {}
    for trial in trials:
        tasks.setdefault(trial.task, []).append(trial)
    return tasks


def task_mean(tasks: Iterable[Sequence[TrialRecord]], measure: Measure) -> float | None:
    """None when there are no tasks, or when any trial lacks the measure: a mean of the rest could mislead."""
    means = []
    for repeats in tasks:
        values = [value for trial in repeats if (value := measure(trial)) is not None]
        if len(values) < len(repeats):
            return None
        means.append(sum(values) / len(values))
    return fmean(means) if means else None


class CellTrials:
    def __init__(
        self,
        harness: str,
        model: str,
        entry: HarnessEntry | None,
        trials: Sequence[TrialRecord],
        count_similarity: bool,
    ) -> None:
        """`entry` is None when nothing is known of the harness but its scores."""
        self.harness, self.model, self.entry, self._count_similarity = harness, model, entry, count_similarity
        self.alpha = ALPHA
        """The level at which its intervals are made."""
        self.needed: Collection[str] | None = None
        self.unused: Sequence[TrialRecord] = ()
        """After an early stop, `needed` has the tasks before it and `unused` the trials past it, in no score."""
        # Sorted, so that the order in which trials happened to end changes nothing.
        self.trials = sorted(trials, key=lambda trial: (trial.task, trial.repeat))
        self.eligible = [trial for trial in self.trials if count_similarity or trial.kind != "similarity"]
        self.scored = by_task(trial for trial in self.eligible if trial.score is not None)
        self.scores = {task: fmean([trial.score or 0 for trial in repeats]) for task, repeats in self.scored.items()}
        controlled = entry and entry.controlled
        # Work done elsewhere is recorded as zero calls and seconds, which means unknown.
        self.measures = {
            name: measure for name, measure in SPEND.items() if controlled or any(map(measure, self.trials))
        }

    def only(self, tasks: Collection[str], alpha: float = ALPHA) -> "CellTrials":
        kept = [trial for trial in self.trials if trial.task in tasks]
        part = CellTrials(self.harness, self.model, self.entry, kept, self._count_similarity)
        part.alpha, part.needed, part.unused = alpha, tasks, [trial for trial in self.trials if trial.task not in tasks]
        return part

    def cluster_names(self, tasks: Iterable[str]) -> list[str]:
        return [self.scored[task][0].cluster for task in tasks]

    def clusters(self, tasks: Sequence[str]) -> Clusters:
        return Clusters.of([self.scores[task] for task in tasks], self.cluster_names(tasks))

    def spend(self, tasks: Sequence[Sequence[TrialRecord]]) -> Spend:
        return Spend(**{name: task_mean(tasks, measure) for name, measure in self.measures.items()})


Grid = Mapping[tuple[str, str], CellTrials]
"""By harness and model."""
