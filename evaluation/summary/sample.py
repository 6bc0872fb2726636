"""The trials of one cell, by task. Every mean here is a mean over tasks of the mean over a task's repeats."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from math import fsum
from statistics import fmean
from typing import NamedTuple

from evaluation.records.manifest import HarnessEntry, Manifest, TaskEntry
from evaluation.records.table_plan import TablePlan
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.statistics import ALPHA
from evaluation.statistics.clusters import Clusters
from evaluation.summary.schema import Spend
from tasks.task import TaskKind

Measure = Callable[[TrialRecord], float | None]

UNNAMED = "\0"
"""Starts the name of a stand-in for a task or a cluster that did not run. They come last in the order of a stop."""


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


class PlannedTrials(NamedTuple):
    """The trials that a run asks of a harness."""

    tasks: Mapping[str, TaskEntry]
    repeats: int
    """0 for results from elsewhere, which are all there is."""
    withheld: tuple[tuple[str, str, str, str], ...] = ()
    """See `TablePlan.withheld`."""


def asked_of(harness: str, manifest: Manifest | None) -> PlannedTrials:
    if not manifest:
        return PlannedTrials({}, 0)
    entry = manifest.harnesses.get(harness)
    return PlannedTrials(manifest.tasks, 0 if entry and entry.budget is None else manifest.repeats)


def asked_by(plan: TablePlan, trials: Iterable[TrialRecord]) -> PlannedTrials:
    """The tasks of a run's export, and a stand-in for each that the run did not reach."""

    def entry(cluster: str, kind: TaskKind = "answer") -> TaskEntry:
        return TaskEntry(hash="", prompt="", kind=kind, cluster=cluster)

    tasks = {trial.task: entry(trial.cluster, trial.kind) for trial in trials}
    seen = [task.cluster for task in tasks.values() if plan.analysis.count_similarity or task.kind != "similarity"]
    clusters = max(1, plan.clusters - len(set(seen)))
    tasks |= {f"{UNNAMED}{n}": entry(f"{UNNAMED}{n % clusters}") for n in range(plan.tasks - len(seen))}
    return PlannedTrials(tasks, plan.repeats, plan.withheld)


class ScoreBounds(NamedTuple):
    """A task's score if its missing, unscored and spoiled trials all got 0, and if they all got 1."""

    low: float
    high: float
    trials: int
    unknown: int


UNKNOWN = ScoreBounds(0, 1, trials=1, unknown=1)


class CellTrials:
    def __init__(
        self,
        harness: str,
        model: str,
        entry: HarnessEntry | None,
        trials: Sequence[TrialRecord],
        count_similarity: bool,
        asked: PlannedTrials,
        spoiled: Mapping[TrialKey, str],
    ) -> None:
        """`entry` is None when nothing is known of the harness but its scores. `spoiled` may hold other cells' too."""
        self.asked, self.spoiled = asked, spoiled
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
        part = CellTrials(self.harness, self.model, self.entry, kept, self._count_similarity, self.asked, self.spoiled)
        part.alpha, part.needed, part.unused = alpha, tasks, [trial for trial in self.trials if trial.task not in tasks]
        return part

    @cached_property
    def task_clusters(self) -> dict[str, str]:
        """The cluster of each task that counts, and that the cell has or should have."""
        awaited = {
            name: task.cluster
            for name, task in (self.asked.tasks.items() if self.asked.repeats else ())
            if (self._count_similarity or task.kind != "similarity") and (self.needed is None or name in self.needed)
        }
        return awaited | {trial.task: trial.cluster for trial in self.eligible}

    @cached_property
    def ranges(self) -> dict[str, ScoreBounds]:
        ended, ranges = Counter(trial.task for trial in self.eligible), {}
        for task in self.task_clusters:
            known = [t.score or 0 for t in self.scored.get(task, ()) if not (self.spoiled and t.key in self.spoiled)]
            trials = max(ended[task], self.asked.repeats)
            unknown = trials - len(known)
            ranges[task] = ScoreBounds(fsum(known) / trials, (fsum(known) + unknown) / trials, trials, unknown)
        return ranges

    @cached_property
    def unknown(self) -> int:
        """How many of the trials that count are missing, unscored or spoiled."""
        return sum(each.unknown for each in self.ranges.values())

    @cached_property
    def revisions(self) -> set[tuple[int, int]]:
        return {(trial.reader_revision, trial.scorer_revision) for trial in self.eligible if trial.score is not None}

    @cached_property
    def has_loose_answers(self) -> bool:
        """Whether an answer passed that the strict rule refuses."""
        return any(t.grade and t.grade.strict is not None and t.grade.strict != t.score for t in self.eligible)

    def cluster_names(self, tasks: Iterable[str]) -> list[str]:
        return [self.scored[task][0].cluster for task in tasks]

    def clusters(self, tasks: Sequence[str]) -> Clusters:
        return Clusters.of([self.scores[task] for task in tasks], self.cluster_names(tasks))

    @cached_property
    def spent(self) -> dict[str, dict[str, float | None]]:
        """Each measure's mean on each scored task, which every comparison of this cell uses again."""
        return {
            name: {task: task_mean([repeats], measure) for task, repeats in self.scored.items()}
            for name, measure in self.measures.items()
        }

    def spent_on(self, tasks: Sequence[str], name: str) -> list[float]:
        """Empty unless every trial of these tasks has the figure."""
        means = [mean for task in tasks if (mean := self.spent[name][task]) is not None] if name in self.spent else []
        return means if len(means) == len(tasks) else []

    def spend_on(self, tasks: Sequence[str]) -> Spend:
        return Spend(**{name: fmean(means) for name in self.measures if (means := self.spent_on(tasks, name))})

    def spend(self, tasks: Sequence[Sequence[TrialRecord]]) -> Spend:
        return Spend(**{name: task_mean(tasks, measure) for name, measure in self.measures.items()})


Grid = Mapping[tuple[str, str], CellTrials]
"""By harness and model."""
