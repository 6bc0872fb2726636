"""`--fail-if-worse`: whether any harness has fallen behind the baseline."""

from collections.abc import Collection, Iterator

from evaluation.records.faults import clean_label
from evaluation.statistics import ALPHA
from evaluation.statistics.paired import TIE, PairedTest
from evaluation.summary.sample import CellTrials, Grid
from evaluation.summary.schema import Comparison, Gate, Summary
from evaluation.summary.wording import in_points
from evaluation.words import counted, listed


def gate(summary: Summary, grid: Grid, limit: float, harnesses: Collection[str]) -> Gate:
    """`limit` is on the scale of scores, and `harnesses` are all that the run asks for."""
    baseline, most = summary.baseline or "", in_points(limit, exactly=True)

    # The baseline, or its faulted arm, is `a` in each of these, so `diff` is what `b` loses.
    against = [
        each.seen_from(sides[0])
        for each in summary.comparisons
        if (sides := [side for side in (each.a, each.b) if clean_label(side) == clean_label(baseline)])
    ]
    several = len({each.model for each in against}) > 1

    def name(each: Comparison) -> str:
        return f"{each.b} on {each.model}" if several else each.b

    def obstacles() -> Iterator[str]:
        for gap in _gaps(summary, against, harnesses):
            yield f"{gap}, so a loss could be hidden."
        for each in against:
            if (loss := each.diff or 0) > limit + TIE:
                yield f"{name(each)} is {in_points(loss)} behind {each.a}, with no verdict. Add tasks."
            elif each.winner != each.b and not _can_fail(each, grid[each.a, each.model], limit):
                yield (
                    f"the gate could not have failed, even if {name(each)} had scored 0 on all "
                    f"{counted(each.tasks, 'task')}. Add tasks that {each.a} solves."
                )

    if worse := [each for each in against if each.winner == each.a and (each.diff or 0) > limit + TIE]:
        losses = listed(f"{name(each)} loses {in_points(each.diff or 0)}" for each in worse)
        text = f"Failed: {losses} against {listed(dict.fromkeys(each.a for each in worse))}, which is more than {most}."
        return Gate(result="failed", limit=limit, worse=tuple(map(name, worse)), text=text)
    if obstacle := next(obstacles(), None):
        return Gate(result="undecided", limit=limit, text=f"Not passed: {obstacle}")
    missed = max(0, *(each.ci[1] if each.ci else 1 for each in against))
    rules_out = f"a loss of more than {in_points(missed)}" if missed else "any loss"
    text = f"Passed: no harness is more than {most} behind {baseline}. The intervals rule out {rules_out}."
    return Gate(result="passed", limit=limit, could_miss=missed, text=text)


def _can_fail(comparison: Comparison, baseline: CellTrials, limit: float) -> bool:
    """Whether a harness that earned nothing would have failed."""
    losses = baseline.clusters(list(baseline.scores))
    return losses.mean > limit + TIE and PairedTest(losses).p <= 1 - (comparison.ci_level or 1 - ALPHA)


def _gaps(summary: Summary, against: list[Comparison], harnesses: Collection[str]) -> Iterator[str]:
    if lacking := sum(cell.unscored + cell.spoiled + cell.missing for cell in summary.cells):
        yield f"no valid score for {counted(lacking, 'trial')}"
    compared = {(side, each.model) for each in summary.comparisons if each.tasks for side in (each.a, each.b)}
    alone = {cell.harness for cell in summary.cells if (cell.harness, cell.model) not in compared}
    if left_out := (alone | set(harnesses) - {cell.harness for cell in summary.cells}) - {summary.baseline}:
        yield f"{listed(sorted(left_out))} could not be compared with {summary.baseline}"
    if not against:
        yield f"no harness was compared with {summary.baseline}"
    if summary.withholds:
        yield "a verdict is withheld"
    tasks = {(cell.harness, cell.model): cell.tasks for cell in summary.cells}
    if any(each.tasks < tasks[side, each.model] for each in against if not each.stop for side in (each.a, each.b)):
        yield "some tasks have a score on one side only"
