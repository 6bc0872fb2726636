"""What one harness spends against another, on the same tasks."""

from evaluation.statistics import Interval
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.paired import TIE, ratio_interval, unbounded_interval
from evaluation.summary.sample import SharedTasks
from evaluation.summary.schema import CostVerdict, TokenDifference
from evaluation.summary.units import TIMES
from evaluation.summary.wording import interval_name


def cost_verdict(pair: SharedTasks, alpha: float, level: float) -> CostVerdict | None:
    """Compares dollars, or else tokens. `alpha` is the error rate over all looks, and `level` that of this look."""
    a, b = pair.a, pair.b
    for measure in ("cost_usd", "tokens"):
        ours, theirs = pair.spent(a, measure), pair.spent(b, measure)
        if ours and theirs and ours.mean and theirs.mean:
            break
    else:
        return None
    ratio, ci = ours.mean / theirs.mean, ratio_interval(ours.sums, theirs.sums, level)
    cheaper = a.harness if ci and ci[1] < 1 - TIE else b.harness if ci and ci[0] > 1 + TIE else None
    text = _in_words(a.harness, b.harness, measure, ratio, ci, 1 - alpha)
    return CostVerdict(
        measure=measure,
        ratio=ratio,
        ci=ci,
        ci_level=1 - alpha,
        cheaper=cheaper,
        text=f"{text}{', which could be chance' if ci and not cheaper and abs(ratio - 1) > TIE else ''}.",
    )


def token_difference(pair: SharedTasks, level: float) -> TokenDifference | None:
    ours, theirs = pair.spent(pair.a, "tokens"), pair.spent(pair.b, "tokens")
    if not (ours and theirs):
        return None
    differences = Clusters(ours.sums - theirs.sums, ours.sizes)
    return TokenDifference(diff=differences.mean, ci=unbounded_interval(differences, level))


def dearer_first(a: str, b: str, ratio: float, ci: Interval | None) -> tuple[str, str, float, Interval | None]:
    return (b, a, 1 / ratio, (1 / ci[1], 1 / ci[0]) if ci and ci[0] > 0 else None) if ratio < 1 else (a, b, ratio, ci)


def _in_words(a: str, b: str, measure: str, ratio: float, ci: Interval | None, ci_level: float) -> str:
    a, b, ratio, ci = dearer_first(a, b, ratio, ci)
    spends = "costs {} times as much" if measure == "cost_usd" else "takes {} times as many tokens"
    interval = f"{interval_name(ci_level)} {TIMES.between(ci)}" if ci else "too few tasks for an interval"
    return f"{a} {spends.format(TIMES(ratio))} as {b} ({interval})"
