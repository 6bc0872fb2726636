"""What a harness loses to injected faults: its clean arm less its faulted one."""

from collections.abc import Iterator, Mapping, Sequence

from evaluation.records.faults import FAULTED
from evaluation.records.trial import TrialRecord
from evaluation.statistics.paired import PairedTest
from evaluation.summary.sample import CellTrials, SharedTasks, task_mean
from evaluation.summary.schema import Robustness
from evaluation.summary.validity import MANY_UNKNOWN, WorstCase

Attempt = tuple[str, int]
"""A task and a repeat."""


def losses(samples: Sequence[CellTrials]) -> Iterator[Robustness]:
    sides = {sample.harness: sample for sample in samples}
    for clean in samples:
        if faulted := sides.get(clean.harness + FAULTED):
            yield _loss(clean, faulted)


def _loss(clean: CellTrials, faulted: CellTrials) -> Robustness:
    """Trials that meet a fault may be the very ones that lack a score, so the interval covers any score of those."""
    pair, case = SharedTasks(clean, faulted), WorstCase(clean, faulted)
    shared, lost = pair.tasks, pair.clusters
    if not shared or case.share_unknown >= MANY_UNKNOWN:
        return Robustness(harness=clean.harness, model=clean.model, tasks=len(shared))
    ends = [end for test in (PairedTest(lost), *(() if case.is_whole else case.tests)) for end in test.interval()]
    trials = [faulted.scored[task] for task in shared]
    return Robustness(
        harness=clean.harness,
        model=clean.model,
        tasks=len(shared),
        clean=clean.clusters(shared).mean,
        faulted=faulted.clusters(shared).mean,
        loss=lost.mean,
        ci=(min(ends), max(ends)),
        faults=task_mean(trials, lambda trial: trial.faults) if faulted.entry else None,
        tool_calls=pair.spend(faulted).tool_calls,
    )


def kept_scores(sides: Mapping[str, CellTrials], a: str, b: str) -> tuple[CellTrials, CellTrials]:
    """Two faulted arms on the attempts that both solved clean. Each score is 1 less what the trial lost.

    An attempt that may be among them, since a clean trial has no valid score, is unknown on both sides.
    """
    clean = [sides[a], sides[b]]
    before = [_by_attempt(side) for side in clean]
    clusters = clean[0].task_clusters | clean[1].task_clusters
    planned = {(task, repeat) for task in clusters for repeat in range(clean[0].asked.repeats)}
    attempts = {
        attempt: [trials.get(attempt) for trials in before]
        for attempt in sorted(planned.union(*before))
        if all(trials[attempt].solved or trials[attempt].score is None for trials in before if attempt in trials)
    }

    def kept(place: int, side: CellTrials) -> CellTrials:
        after, trials = _by_attempt(side), []
        for (task, repeat), starts in attempts.items():
            start, end = starts[place], after.get((task, repeat))
            if start and end and end.score is not None and all(each and each.solved for each in starts):
                trials.append(end.model_copy(update={"score": min(1, 1 - (start.score or 0) + end.score)}))
            else:
                error = next((each.error for each in (end, *starts) if each and each.score is None), None)
                key = {"task": task, "harness": side.harness, "model": side.model, "repeat": repeat}
                unknown = {"cluster": clusters[task], "status": "infra_error", "error": error, "score": None, "dir": ""}
                trials.append(TrialRecord.model_validate(key | unknown))
        return CellTrials(side.harness, side.model, side.entry, trials, True, side.asked._replace(repeats=0), {})

    return kept(0, sides[a + FAULTED]), kept(1, sides[b + FAULTED])


def _by_attempt(side: CellTrials) -> dict[Attempt, TrialRecord]:
    """A spoiled trial is given no score."""
    return {
        (trial.task, trial.repeat): trial.model_copy(update={"score": None, "solved": None, "error": reason})
        if (reason := side.spoiled.get(trial.key))
        else trial
        for trial in side.eligible
    }
