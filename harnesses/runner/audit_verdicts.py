"""Whether a run's verdicts on harnesses would stand if another judge had scored it."""

from collections.abc import Mapping

from evaluation.records.audit import JudgedComparison, Survival
from evaluation.records.trial import TrialRecord
from evaluation.scoring.audit.sample import LeafKey, Submission
from evaluation.scoring.checkpoints import Mark, scored_tree
from evaluation.summary.build import keeping_stops, summarize
from evaluation.summary.schema import Comparison
from harnesses.runner.audit_inputs import FinishedRun


def judged_leaves(run: FinishedRun) -> list[LeafKey]:
    """The leaves whose scores in the run are its judge's. Empty if the run compares no harnesses."""
    if len({trial.harness for trial in run.trials}) < 2:
        return []
    scored = (each for each in run.submissions if each.record.grade)
    return [(each.record.key, leaf.id) for each in scored for leaf in each.task.leaves() if not leaf.check]


def survival(run: FinishedRun, marks: Mapping[LeafKey, Mark]) -> tuple[Survival, ...]:
    """`marks` has the other judge's mark for each of `judged_leaves`. The run's own analysis is applied to both."""
    threshold = run.manifest.scoring.threshold
    rescored = {each.record.key: _rescored(each, marks, threshold) for each in run.submissions if each.record.grade}
    gaps = {(key.harness, key.model) for key, trial in rescored.items() if trial.score is None}
    before = summarize(run.trials, run.manifest).comparisons
    trials = [rescored.get(trial.key, trial) for trial in run.trials]
    again = summarize(trials, run.manifest, keeping_stops(run.trials, run.manifest)).comparisons
    after = {(each.model, each.a, each.b): each for each in again}
    return tuple(
        Survival(
            model=old.model,
            a=old.a,
            b=old.b,
            before=_finding(old),
            after=_finding(new := after[old.model, old.a, old.b]),
            survives=None
            if new.withheld or gaps & {(old.a, old.model), (old.b, old.model)}
            else old.winner == new.winner,
        )
        for old in before
    )


def _rescored(submission: Submission, judged: Mapping[LeafKey, Mark], threshold: float) -> TrialRecord:
    record, task = submission.record, submission.task
    assert record.grade
    marks = {
        leaf.id: Mark(record.grade.leaves[leaf.id], "") if leaf.check else judged[record.key, leaf.id]
        for leaf in task.leaves()
    }
    if (root := scored_tree(task, marks).score) is None:
        return record.model_copy(update={"status": "infra_error", "score": None, "solved": None, "grade": None})
    earned = {"score": root / 10, "solved": root > threshold}
    grade = record.grade.model_copy(update={**earned, "leaves": {name: mark.score for name, mark in marks.items()}})
    return record.model_copy(update={**earned, "grade": grade})


def _finding(comparison: Comparison) -> JudgedComparison:
    return JudgedComparison(
        tasks=comparison.tasks, diff=comparison.diff, winner=comparison.winner, verdict=comparison.verdict
    )
