"""Figures and verdicts in plain words."""

from math import floor, log10

from evaluation.records.faults import clean_label
from evaluation.statistics import ALPHA, Interval
from evaluation.statistics.power import fewest_clusters, too_few_clusters
from evaluation.summary.schema import Comparison, Gain, Progress, Spend
from evaluation.words import counted


def points(value: float) -> str:
    """A difference of scores, out of 100. A small one never rounds to 0, which could contradict a verdict."""
    value *= 100 + 1e-9  # A half rounds up, as people and the report's scripts round it.
    if abs(value) < 1e-7:
        return "0"
    return f"{value:.{max(0, -floor(log10(abs(value))))}f}" if abs(value) < 0.95 else f"{value:.0f}"


def in_points(value: float, exactly: bool = False) -> str:
    """`exactly` is for a figure that the user gave."""
    size = f"{100 * value:g}" if exactly else points(value)
    return f"{size} point{'' if size in ('1', '-1') else 's'}"


def percent(level: float | None) -> str:
    """A level of confidence, with enough digits to stay below 100."""
    level = level or 1 - ALPHA
    return f"{round(100 * level, max(1, -floor(log10(100 * (1 - level)) + 1e-9))):g}%"


def interval_name(level: float | None) -> str:
    return f"{percent(level)} interval"


def interval_in_words(ci: Interval, level: float | None) -> str:
    return f"{interval_name(level)} {points(ci[0])} to {points(ci[1])}"


def verdict(comparison: Comparison, family: int, margin: float | None) -> str:
    """`family` is the number of comparisons that were corrected together."""
    a, b, diff, ci, stop = comparison.a, comparison.b, comparison.diff, comparison.ci, comparison.stop
    if comparison.withheld:
        return f"Verdict withheld on {a} and {b}: {comparison.withheld}"
    if stop and not stop.looks and stop.planned_tasks:
        return f"No verdict yet on {a} and {b}: the first look awaits more trials."
    if diff is None or ci is None:
        return f"No verdict on {a} and {b}: no task was scored for both."
    if diff < 0:
        return verdict(comparison.leader_first(), family, margin)
    interval, price = interval_in_words(ci, comparison.ci_level), _price(comparison.spend_a, comparison.spend_b)
    lead, within = in_points(diff), in_points(margin or 0, exactly=True)
    used = f"{comparison.tasks:,} of {counted(stop.planned_tasks, 'task')}" if stop else ""
    stopped = f" Stopped after {used}." if stop and comparison.tasks < stop.planned_tasks else ""
    if comparison.winner:
        small = f" The two are still equal within {within}." if comparison.equal else ""
        return f"{a} beats {b} by {lead} ({interval}){price}.{small}{stopped}"
    standing = f"{a} leads {b} by {lead}" if diff else f"{a} ties with {b}"
    if comparison.equal:
        return f"{a} and {b} are equal within {within}: {standing} ({interval}){price}.{stopped}"
    if stop and stop.outcome is None:
        return f"No verdict yet: {standing} ({interval}){price}, at the look after {used}."
    if stop and stop.outcome == "futile":
        return f"No verdict: {standing} ({interval}){price}. Stopped after {used}, with little prospect of one."
    if comparison.clusters < fewest_clusters(1 - (comparison.ci_level or 1 - ALPHA)):
        return f"No verdict: {standing}{price}. {too_few_clusters(comparison.clusters, family)}"
    unequal = f" Nor are they shown to be equal within {within}." if margin else ""
    if comparison.tasks_needed is None:
        return f"No verdict: {standing} ({interval}){price}.{unequal}"
    return (
        f"No verdict: {standing} ({interval}){price}. That could be chance: "
        f"detecting a difference of that size takes about {_rounded_up(comparison.tasks_needed):,} tasks, "
        f"and this comparison has {comparison.tasks:,}.{unequal}"
    )


def loss_verdict(comparison: Comparison, family: int, margin: float | None) -> str:
    """For two faulted arms, on the tasks that both solved clean."""
    a, b, diff, ci = clean_label(comparison.a), clean_label(comparison.b), comparison.diff, comparison.ci
    if comparison.withheld:
        return f"Verdict withheld on what {a} and {b} lose: {comparison.withheld}"
    if diff is None or ci is None:
        return f"No verdict on what {a} and {b} lose: they solved no task in common without faults."
    if diff < 0:
        return loss_verdict(comparison.leader_first(), family, margin)
    standing = f"{a} loses {in_points(diff)} less than {b}" if diff else f"{a} loses as much as {b}"
    interval = f"({interval_in_words(ci, comparison.ci_level)})"
    tasks = f"on the {counted(comparison.tasks, 'task')} that both solved clean"
    if comparison.winner or comparison.equal:
        equal = f" Their losses are equal within {in_points(margin or 0, exactly=True)}." * comparison.equal
        return f"{standing} {interval}, {tasks}.{equal}"
    if comparison.clusters < fewest_clusters(1 - (comparison.ci_level or 1 - ALPHA)):
        return f"No verdict: {standing}, {tasks}. {too_few_clusters(comparison.clusters, family)}"
    return f"No verdict: {standing} {interval}, {tasks}."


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
    elif comparison and comparison.withheld:
        words.append(f"The verdict on what the feedback adds to a second attempt ({control}) is withheld.")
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
