"""What each part of a harness adds: the whole harness less the arm that lacks the part."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from evaluation.records.conditions import Analysis
from evaluation.records.uses import added_by
from evaluation.statistics import Interval
from evaluation.summary.sample import CellTrials
from evaluation.summary.schema import Ablation, Comparison, Part, TokenDifference
from evaluation.summary.wording import in_points, interval_name, points

_COURSE = attrgetter("model_calls", "tool_calls", "input_tokens", "output_tokens", "answer", "deliverables", "score")


def ablations(
    comparisons: Sequence[Comparison], grid: Mapping[tuple[str, str], CellTrials], analysis: Analysis
) -> Iterator[Ablation]:
    """A part's figures are its comparison's, so that the two cannot disagree."""
    found = {(each.model, each.a, each.b): each for each in comparisons}
    for model in dict.fromkeys(each.model for each in comparisons):
        for whole, arms in analysis.ablations.items():
            if parts := [
                _part(name, found[key], _never_acted(name, grid[whole, model], grid[arm, model]))
                for name, arm in arms.items()
                if (key := (model, arm, whole)) in found
            ]:
                yield Ablation(harness=whole, model=model, parts=tuple(parts))


def _never_acted(part: str, whole: CellTrials, arm: CellTrials) -> bool:
    """None of its skills or tools was used, or every trial without it asked the same and ended the same."""
    if whole.entry and (added := added_by(whole.entry).get(part)):
        return not any(name in trial.uses for trial in whole.trials for name in added)
    theirs = {(trial.task, trial.repeat): _COURSE(trial) for trial in whole.trials}
    return all(
        trial.replayed_calls == trial.model_calls > 0 and _COURSE(trial) == theirs.get((trial.task, trial.repeat))
        for trial in arm.trials
    )


def _part(name: str, without: Comparison, idle: bool) -> Part:
    tokens = without.token_difference
    part = Part(
        name=name,
        arm=without.a,
        tasks=without.tasks,
        diff=None if without.diff is None else 0 - without.diff,
        ci=negated(without.ci),
        ci_level=without.ci_level,
        tokens=tokens and TokenDifference(diff=0 - tokens.diff, ci=negated(tokens.ci)),
        finding=_finding(without, idle),
    )
    text = f"{name}: verdict withheld, since {without.withheld}" if without.withheld else _in_words(part)
    return part.model_copy(update={"text": text})


def _finding(without: Comparison, idle: bool) -> str:
    if without.withheld:
        return "withheld"
    if without.winner:
        return "helps" if without.winner == without.b else "hurts"
    if idle and without.tasks:
        return "never acted"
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
