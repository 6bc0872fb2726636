"""The trials of one cell, by task. Every mean here is a mean over tasks of the mean over a task's repeats."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from math import fsum
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluation.records.manifest import HarnessEntry, Manifest, TaskEntry
from evaluation.records.table_plan import TablePlan
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.statistics import ALPHA
from evaluation.statistics.clusters import Clusters, Floats, cluster_numbers
from evaluation.summary.schema import Spend
from evaluation.words import grouped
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
    return grouped((trial.task, trial) for trial in trials)


def task_means(tasks: Collection[Sequence[TrialRecord]], measure: Measure) -> Floats:
    """NaN for a task of which a trial lacks the measure: a mean of the rest could mislead."""
    values = np.array([measure(trial) for repeats in tasks for trial in repeats], dtype=float)
    counts = np.fromiter(map(len, tasks), np.intp, len(tasks))
    return np.bincount(np.repeat(np.arange(len(tasks)), counts), values) / counts


def task_mean(tasks: Collection[Sequence[TrialRecord]], measure: Measure) -> float | None:
    return _known_mean(task_means(tasks, measure))


def _known_mean(means: Floats) -> float | None:
    return fmean(means.tolist()) if len(means) and not np.isnan(means).any() else None


def on_tasks(values: Mapping[str, float], tasks: Collection[str], otherwise: float) -> Floats:
    return np.fromiter(map(values.get, tasks, repeat(otherwise)), float, len(tasks))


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
        self.trials = sorted(trials, key=attrgetter("task", "repeat"))
        self.eligible = [trial for trial in self.trials if count_similarity or trial.kind != "similarity"]
        self.scored = by_task(trial for trial in self.eligible if trial.score is not None)
        self.scores = {task: fsum([t.score or 0 for t in each]) / len(each) for task, each in self.scored.items()}
        self.tasks = list(self.scored)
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
    def ranges(self) -> tuple[dict[str, float], dict[str, float]]:
        """Each task's score if its missing, unscored and spoiled trials all got 0, and if they all got 1."""
        ended, low, high = Counter(trial.task for trial in self.eligible), {}, {}
        for task in self.task_clusters:
            known = [trial.score or 0 for trial in self.scored.get(task, ()) if self._is_valid(trial)]
            trials = max(ended[task], self.asked.repeats)
            low[task], high[task] = fsum(known) / trials, (fsum(known) + (trials - len(known))) / trials
        return low, high

    @cached_property
    def due(self) -> int:
        """How many trials count, the missing ones among them."""
        if not self.asked.repeats:
            return len(self.eligible)
        ended = Counter(trial.task for trial in self.eligible)
        return sum(max(ended[task], self.asked.repeats) for task in self.task_clusters)

    @cached_property
    def unknown(self) -> int:
        """How many of the trials that count are missing, unscored or spoiled."""
        return self.due - sum(map(self._is_valid, self.eligible))

    def _is_valid(self, trial: TrialRecord) -> bool:
        return trial.score is not None and not (self.spoiled and trial.key in self.spoiled)

    @cached_property
    def revisions(self) -> set[tuple[int, int]]:
        return {(trial.reader_revision, trial.scorer_revision) for trial in self.eligible if trial.score is not None}

    @cached_property
    def has_loose_answers(self) -> bool:
        """Whether an answer passed that the strict rule refuses."""
        return any(t.grade and t.grade.strict is not None and t.grade.strict != t.score for t in self.eligible)

    @cached_property
    def unusual(self) -> list[TrialRecord]:
        """The trials that count, less those of which no remark on a comparison could speak."""
        signs = attrgetter("own_tool_calls", "own_tools_offered", "images_sent", "dropped", "reviews")
        return [
            trial
            for trial in self.eligible
            if trial.status != "completed"
            or trial.cause not in (None, "answered")
            or trial.replayed_calls
            or any(signs(trial.conduct))
        ]

    def cluster_names(self, tasks: Iterable[str]) -> list[str]:
        return [self.scored[task][0].cluster for task in tasks]

    def clusters(self, tasks: Sequence[str]) -> Clusters:
        return Clusters.of([self.scores[task] for task in tasks], self.cluster_names(tasks))

    @cached_property
    def means(self) -> dict[str, Floats]:
        """The score and each measure on each scored task, which every comparison of this cell uses again."""
        spent = {name: task_means(self.scored.values(), measure) for name, measure in self.measures.items()}
        return {"score": np.array(list(self.scores.values()), dtype=float), **spent}

    @cached_property
    def numbers(self) -> NDArray[np.intp]:
        """The cluster of each scored task."""
        return cluster_numbers(self.cluster_names(self.scored))


class SharedTasks:
    """Two cells on the tasks that both scored."""

    def __init__(self, a: CellTrials, b: CellTrials) -> None:
        self.a, self.b = a, b
        same = a.tasks == b.tasks
        # Both have their tasks in sorted order, so what each keeps lines up.
        self._kept = {
            side: slice(None) if same else np.fromiter(map(other.scores.__contains__, side.tasks), bool)
            for side, other in ((a, b), (b, a))
        }
        self.tasks = a.tasks if same else list(filter(b.scores.__contains__, a.tasks))
        self._numbers = a.numbers if same else cluster_numbers(a.numbers[self._kept[a]].tolist())
        self.differences = a.means["score"][self._kept[a]] - b.means["score"][self._kept[b]]
        self.clusters = Clusters.numbered(self.differences, self._numbers)

    def spent(self, side: CellTrials, name: str) -> Clusters | None:
        """The mean spend on each task, in clusters. None unless every trial has the figure."""
        if name not in side.measures or np.isnan(means := side.means[name][self._kept[side]]).any():
            return None
        return Clusters.numbered(means, self._numbers)

    def spend(self, side: CellTrials) -> Spend:
        return Spend(**{name: _known_mean(side.means[name][self._kept[side]]) for name in side.measures})


Grid = Mapping[tuple[str, str], CellTrials]
"""By harness and model."""
