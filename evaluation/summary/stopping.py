"""The stop rule, applied to one model's trials. A live run and its summary both ask it, so they cannot disagree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import nan

import numpy as np

from evaluation.records.conditions import Analysis, StopTaken
from evaluation.records.manifest import TaskEntry
from evaluation.records.trial import TrialRecord
from evaluation.statistics import ALPHA
from evaluation.statistics.sequential import Arm, Design, Look, follow, shuffled
from evaluation.summary.pairs import Pair, family
from evaluation.summary.sample import UNNAMED, CellTrials, Grid, on_tasks


class TaskOrder:
    def __init__(self, tasks: Mapping[str, TaskEntry | TrialRecord], analysis: Analysis) -> None:
        self.counted = [name for name, task in tasks.items() if analysis.count_similarity or task.kind != "similarity"]
        counted = {tasks[name].cluster for name in self.counted}
        self.clusters = len(counted)
        found, passed = {}, 0
        clusters = shuffled((task.cluster for task in tasks.values()), analysis.seed)
        for rank, cluster in enumerate(sorted(clusters, key=lambda name: name.startswith(UNNAMED))):
            found[cluster] = rank, min(passed, max(0, self.clusters - 1))
            passed += cluster in counted
        self.ranks = {name: found[task.cluster][0] for name, task in tasks.items()}
        self.places = {name: found[task.cluster][1] for name, task in tasks.items()}
        """The position of each task's cluster among those that count in verdicts. Any other takes the next one's."""

    def first(self, clusters: int) -> set[str]:
        return {task for task, place in self.places.items() if place < clusters}


class StoppingHistory:
    """How far each comparison on one model has come."""

    def __init__(self, samples: Sequence[CellTrials], analysis: Analysis) -> None:
        seen = {trial.task: trial for sample in samples for trial in sample.trials}
        self.order = TaskOrder({**seen, **(samples[0].asked.tasks if samples else {})}, analysis)
        pairs = family([sample.harness for sample in samples], analysis)
        self.design = Design.of(self.order.clusters, len(pairs))
        arms = {sample.harness: self._arm(sample) for sample in samples}
        places = np.array([self.order.places[task] for task in self.order.counted], dtype=np.intp)
        models = {sample.model for sample in samples}
        taken = {frozenset((stop.a, stop.b)): stop.clusters for stop in analysis.stops if stop.model in models}
        stops = {index: size for index, pair in enumerate(pairs) if (size := taken.get(frozenset(pair)))}
        found = follow(self.design, [(arms[a], arms[b]) for a, b in pairs], places, analysis.score_margin, stops)
        self.looks: dict[Pair, list[Look]] = dict(zip(pairs, found, strict=True))

    @property
    def next_size(self) -> int | None:
        """The number of clusters at the next look. None when there will be none."""
        going = [looks for looks in self.looks.values() if not (looks and looks[-1].outcome)]
        return self.design.sizes[len(going[0])] if going and self.design.sizes else None

    def last_look(self, harness: str) -> Look | None:
        """The look at which the last of its comparisons stopped. None while one goes on, or when it is in none."""
        own = [looks for pair, looks in self.looks.items() if harness in pair]
        if not own or not all(looks and looks[-1].outcome for looks in own):
            return None
        return max((looks[-1] for looks in own), key=lambda look: look.number)

    def used(self, sample: CellTrials) -> CellTrials:
        """The cell's trials up to its stop. Intervals use that look's level, since the scores chose when to stop."""
        if not (look := self.last_look(sample.harness)):
            return sample
        return sample.only(self.order.first(look.clusters), self.design.level(look.number, ALPHA))

    def _arm(self, sample: CellTrials) -> Arm:
        tasks, ended = self.order.counted, Counter(trial.task for trial in sample.eligible)
        lacking = (self.order.places[task] for task in tasks if ended[task] < sample.asked.repeats)
        scores, lowest, highest = (on_tasks(each, tasks, nan) for each in (sample.scores, *sample.ranges))
        return Arm(scores, lowest, highest, ended=min(lacking, default=self.order.clusters))


def stops_taken(grid: Grid, analysis: Analysis) -> tuple[StopTaken, ...]:
    """Where each comparison stopped. With these in its `analysis`, a run keeps its stops under other scores."""
    stops = []
    for model in dict.fromkeys(model for _, model in grid):
        course = StoppingHistory([sample for sample in grid.values() if sample.model == model], analysis)
        for (a, b), looks in course.looks.items():
            if looks and looks[-1].outcome:
                stops.append(StopTaken(model=model, a=a, b=b, clusters=looks[-1].clusters))
    return tuple(stops)
