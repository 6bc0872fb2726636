"""`--fail-if-worse`: whether any harness has fallen behind the baseline."""

from collections.abc import Collection

from evaluation.statistics.paired import TIE
from evaluation.summary.schema import Comparison, Gate, Summary
from evaluation.summary.wording import in_points
from evaluation.words import counted, listed


def gate(summary: Summary, limit: float, harnesses: Collection[str]) -> Gate:
    """`limit` is on the scale of scores, and `harnesses` are all that the run asks for."""
    baseline, most = summary.baseline, in_points(limit, exactly=True)
    against = [each for each in summary.comparisons if baseline in (each.a, each.b)]
    several = len({each.model for each in against}) > 1

    def name(each: Comparison) -> str:
        return f"{each.b if each.a == baseline else each.a}{f' on {each.model}' if several else ''}"

    def loss(each: Comparison) -> float:
        return (each.diff or 0) * (1 if each.a == baseline else -1)

    def largest_loss(each: Comparison) -> float:
        low, high = each.ci or (-1, 1)
        return max(0, high if each.a == baseline else -low)

    if worse := [each for each in against if each.winner == baseline and loss(each) > limit + TIE]:
        losses = listed(f"{name(each)} loses {in_points(loss(each))}" for each in worse)
        text = f"Failed: {losses} against {baseline}, which is more than {most}."
        return Gate(result="failed", limit=limit, worse=tuple(map(name, worse)), text=text)
    if reason := _incomplete(summary, against, harnesses):
        return Gate(result="undecided", limit=limit, text=f"Not passed: {reason}, so a loss could be hidden.")
    missed = max(map(largest_loss, against))
    could = f"The run could have missed a loss of up to {in_points(missed)}." if missed else "It rules out any loss."
    text = f"Passed: no harness has a verdict of a loss of more than {most} against {baseline}. {could}"
    return Gate(result="passed", limit=limit, could_miss=missed, text=text)


def _incomplete(summary: Summary, against: list[Comparison], harnesses: Collection[str]) -> str | None:
    if lacking := sum(cell.unscored + cell.missing for cell in summary.cells):
        return f"no score for {counted(lacking, 'trial')}"
    compared = {(side, each.model) for each in summary.comparisons if each.tasks for side in (each.a, each.b)}
    alone = {cell.harness for cell in summary.cells if (cell.harness, cell.model) not in compared}
    if left_out := (alone | set(harnesses) - {cell.harness for cell in summary.cells}) - {summary.baseline}:
        return f"{listed(sorted(left_out))} could not be compared with {summary.baseline}"
    if not against:
        return f"no harness was compared with {summary.baseline}"
    if any(caveat.check == "tasks" for each in against for caveat in each.caveats):
        return "some tasks have a score on one side only"
    return None
