"""What each part of a harness adds: the whole harness less the arm that lacks the part."""

from collections.abc import Iterator, Sequence

from evaluation.records.conditions import Analysis
from evaluation.statistics import Interval
from evaluation.summary.schema import Ablation, Comparison, Part, TokenDifference
from evaluation.summary.wording import in_points, interval_name, points


def ablations(comparisons: Sequence[Comparison], analysis: Analysis) -> Iterator[Ablation]:
    """A part's figures are its comparison's, so that the two cannot disagree."""
    found = {(each.model, each.a, each.b): each for each in comparisons}
    for model in dict.fromkeys(each.model for each in comparisons):
        for whole, arms in analysis.ablations.items():
            if parts := [
                _part(name, found[key]) for name, arm in arms.items() if (key := (model, arm, whole)) in found
            ]:
                yield Ablation(harness=whole, model=model, parts=tuple(parts))


def _part(name: str, without: Comparison) -> Part:
    tokens = without.token_difference
    part = Part(
        name=name,
        arm=without.a,
        tasks=without.tasks,
        diff=None if without.diff is None else 0 - without.diff,
        ci=negated(without.ci),
        ci_level=without.ci_level,
        tokens=tokens and TokenDifference(diff=0 - tokens.diff, ci=negated(tokens.ci)),
        finding=_finding(without),
    )
    text = f"{name}: verdict withheld, since {without.withheld}" if without.withheld else _in_words(part)
    return part.model_copy(update={"text": text})


def _finding(without: Comparison) -> str:
    if without.withheld:
        return "withheld"
    if without.winner:
        return "helps" if without.winner == without.b else "hurts"
    if without.equal:
        return "within margin"
    return "changed no score" if without.tasks and without.ties == without.tasks else "no verdict"


def negated(ci: Interval | None) -> Interval | None:
    return (0 - ci[1], 0 - ci[0]) if ci else None


def _in_words(part: Part) -> str:
    if part.diff is None or part.ci is None:
        return f"{part.name}: no verdict, since no task has been compared with and without it."
    interval = f"{interval_name(part.ci_level)} {points(part.ci[0])} to {points(part.ci[1])}"
    tokens = f" and {part.tokens.diff:,.0f} tokens a trial" if part.tokens else ""
    return f"{part.name}: {part.finding}. It adds {in_points(part.diff)} ({interval}){tokens}."
