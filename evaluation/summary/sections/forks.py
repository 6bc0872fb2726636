"""What the rollouts of `why --fork` show."""

from collections.abc import Iterator, Sequence
from typing import Literal

from evaluation.records.forks import Decisive, StepTally
from evaluation.records.trial import TrialRecord
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.means import mean_interval
from evaluation.summary.blocks import Axis, Block, Chart, Point, Sentence
from evaluation.words import counted, grouped


def finding(found: Decisive) -> str:
    return f"With {found.taken_over_by} taking over: " * bool(found.taken_over_by) + _finding(found)


def _finding(found: Decisive) -> str:
    tallies = {each.step: each for each in found.curve}
    if found.unfinished:
        return f"Not finished, after {counted(found.rollouts, 'rollout')}. {found.unfinished}"
    if not found.calls:
        return "No step: it made no model call."
    if found.step:
        kept = tallies.get(found.step + 1)
        afresh = f"Made afresh, it leads to success in {_share(tallies[found.step])}"
        after = f"; kept, in {kept.solved} of {kept.rollouts}" if kept else ""
        return f"Model call {found.step} of {found.calls} is decisive. {afresh}{after}."
    if found.shape == "low":
        next_move = (
            "If that model is a stronger one, suspect the harness or the task."
            if found.taken_over_by
            else "To tell whether the model or the harness is at fault, add --with and a stronger model."
        )
        return f"No single step. Even from the start, it succeeds in {_share(tallies[1])}. {next_move}"
    if found.shape == "gradual":
        return "No single step. The chance of success sinks over several calls."
    return f"No single step stands out after {counted(found.rollouts, 'rollout')}. A higher --rollouts may find one."


def decisive_steps(searched: Sequence[Decisive]) -> Iterator[Block]:
    yield Sentence("The decisive step of each lost trial", "title")
    several_models = len({found.model for found in searched}) > 1
    repeats = any(found.repeat for found in searched)
    for found in searched:
        name = found.task + f" on {found.model}" * several_models + f", repeat {found.repeat}" * repeats
        yield Sentence(f"{name}: {finding(found)}", "strong" if found.step else "plain")
    if not searched:
        yield Sentence("The harness has no unsolved trial to search.")


def for_viewer(searched: Sequence[Decisive], trials: Sequence[TrialRecord]) -> dict[int, list[dict[str, object]]]:
    """By each trial's number, one entry for each model that rollouts were made with."""
    numbers = {trial.key: number for number, trial in enumerate(trials) if trial.solved is False} if searched else {}
    return grouped(
        (numbers[found.key], {"step": found.step, "finding": finding(found), "chart": _curve(found)})
        for found in searched
        if found.key in numbers and found.curve
    )


def _curve(found: Decisive) -> Chart:
    def point(each: StepTally) -> Point:
        low, high = mean_interval(Clusters.of([number < each.solved for number in range(each.rollouts)]))
        style: Literal["filled", "hollow"] = "filled" if found.step in (each.step, each.step - 1) else "hollow"
        tip = f"From call {each.step}: {_share(each)}"
        return Point(each.step, 100 * each.solved / each.rollouts, None, (100 * low, 100 * high), tip, style=style)

    ticks = [(step, str(step)) for step in range(1, found.calls + 1, 1 + found.calls // 13)]
    return Chart(
        "Success from each step" + (f", with {found.taken_over_by}" if found.taken_over_by else ""),
        f"{counted(found.rollouts, 'rollout')}, with 95% intervals. The search chose where they went, "
        "so the fall may look larger than it is.",
        Axis("First model call that is made afresh", (0.5, found.calls + 0.5), ticks=ticks),
        Axis("Rollouts that solve the task (%)", (0, 100)),
        list(map(point, found.curve)),
        "linear",
    )


def _share(tally: StepTally) -> str:
    return f"{tally.solved} of {counted(tally.rollouts, 'rollout')}"
