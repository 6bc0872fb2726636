"""What each part of a harness adds: the whole harness less the arm that lacks the part."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter

from evaluation.records.conditions import Analysis
from evaluation.records.uses import added_by
from evaluation.summary.sample import CellTrials
from evaluation.summary.schema import Ablation, Comparison, Part
from evaluation.summary.wording import in_points, interval_in_words

_COURSE = attrgetter("model_calls", "tool_calls", "input_tokens", "output_tokens", "answer", "deliverables", "score")


def ablations(
    comparisons: Sequence[Comparison], grid: Mapping[tuple[str, str], CellTrials], analysis: Analysis
) -> Iterator[Ablation]:
    """A part's figures are its comparison's, so that the two cannot disagree."""
    found = {(each.model, each.a, each.b): each for each in comparisons}
    for model in dict.fromkeys(each.model for each in comparisons):
        for whole, arms in analysis.ablations.items():
            if parts := [
                _part(name, found[key].seen_from(whole), _never_acted(name, grid[whole, model], grid[arm, model]))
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


def _part(name: str, added: Comparison, idle: bool) -> Part:
    """`added` is the whole harness less its arm."""
    finding = _finding(added, idle)
    return Part(
        name=name,
        arm=added.b,
        tasks=added.tasks,
        diff=added.diff,
        ci=added.ci,
        ci_level=added.ci_level,
        tokens=added.token_difference,
        finding=finding,
        text=f"{name}: {_in_words(added, finding)}",
    )


def _finding(added: Comparison, idle: bool) -> str:
    if added.withheld:
        return "withheld"
    if added.winner:
        return "helps" if added.winner == added.a else "hurts"
    if idle and added.tasks:
        return "never acted"
    if added.equal:
        return "within margin"
    return "changed no score" if added.tasks and added.ties == added.tasks else "no verdict"


def _in_words(added: Comparison, finding: str) -> str:
    if added.withheld:
        return f"verdict withheld, since {added.withheld}"
    if added.diff is None or added.ci is None:
        return "no verdict, since no task has been compared with and without it."
    tokens = f" and {added.token_difference.diff:,.0f} tokens a trial" if added.token_difference else ""
    return f"{finding}. It adds {in_points(added.diff)} ({interval_in_words(added.ci, added.ci_level)}){tokens}."
