"""Figures and verdicts in plain words."""

from math import floor, log10

from evaluation.statistics import ALPHA
from evaluation.statistics.power import fewest_clusters, too_few_clusters
from evaluation.summary.schema import Comparison, Gain, Progress, Spend
from evaluation.words import counted


def points(value: float) -> str:
    """A difference of scores, out of 100. What is not zero never rounds to zero, which would change a verdict."""
    value *= 100 + 1e-9  # A half rounds up, as people and the report's scripts round it.
    if abs(value) < 1e-7:
        return "0"
    return f"{value:.{max(0, -floor(log10(abs(value))))}f}" if abs(value) < 0.95 else f"{value:.0f}"


def in_points(value: float) -> str:
    return f"{points(value)} point{'' if points(abs(value)) == '1' else 's'}"


def verdict(comparison: Comparison, family: int) -> str:
    """`family` is the number of comparisons that were corrected together."""
    a, b, diff, ci = comparison.a, comparison.b, comparison.diff, comparison.ci
    if diff is None or ci is None:
        return f"No verdict on {a} and {b}: no task was scored for both."
    spends = comparison.spend_a, comparison.spend_b
    if diff < 0:
        a, b, diff, ci, spends = b, a, -diff, (-ci[1], -ci[0]), spends[::-1]
    lead = in_points(diff)
    interval, price = f"95% interval {points(ci[0])} to {points(ci[1])}", _price(*spends)
    if comparison.winner:
        return f"{a} beats {b} by {lead} ({interval}){price}."
    standing = f"{a} leads {b} by {lead}" if diff else f"{a} ties with {b}"
    if comparison.clusters < fewest_clusters(1 - (comparison.ci_level or 1 - ALPHA)):
        return f"No verdict: {standing}{price}. {too_few_clusters(comparison.clusters, family)}"
    if comparison.tasks_needed is None:
        return f"No verdict: {standing} ({interval}){price}."
    return (
        f"No verdict: {standing} ({interval}){price}. That could be chance: "
        f"detecting a difference of that size takes about {_rounded_up(comparison.tasks_needed):,} tasks, "
        f"and this comparison has {comparison.tasks:,}."
    )


def gain_in_words(progress: Progress, comparison: Comparison | None) -> str:
    """`comparison` is the one with its control. Empty when there was no second round."""
    gain, control, alone, added = progress.gain, progress.control, progress.second_attempt, progress.added
    if not gain:
        return ""
    words = [f"{progress.harness} gains {_gained(gain)} from its first round to its last."]
    if alone and added and comparison:
        over = f"On the {counted(added.tasks, 'task')} that both scored, a" if added.tasks < gain.tasks else "A"
        words.append(
            f"{over} second attempt alone ({control}) gains {points(alone.diff)}, and the feedback adds "
            f"{_gained(added)}{'' if comparison.winner else ', which could be chance'}."
        )
    elif alone:
        words.append(f"--baseline {control} would tell how much of that the feedback adds to a second attempt.")
    for split in progress.splits:
        if progress.reviews and split.reveal == progress.reviews.reveal:
            words.append(
                f"It gains {_gained(split.revealed)} on revealed leaves, and {_gained(split.hidden)} on hidden ones."
            )
    return " ".join(words)


def _gained(gain: Gain) -> str:
    return f"{in_points(gain.diff)} ({points(gain.ci[0])} to {points(gain.ci[1])})"


def _price(ahead: Spend, behind: Spend) -> str:
    for measure, noun in (("tokens", "tokens"), ("cost_usd", "cost")):
        if getattr(ahead, measure) and getattr(behind, measure):
            ratio = getattr(ahead, measure) / getattr(behind, measure)
            if 0.95 <= ratio < 1.05:
                return f" at about the same {noun}"
            times = f"{ratio:,.1f}".removesuffix(".0")
            return f" at {times} times the {noun}" if ratio > 1 else f" at {points(ratio)}% of the {noun}"
    return ""


def _rounded_up(count: int) -> int:
    step: int = 10 ** max(0, len(str(count)) - 2)
    return -(-count // step) * step
