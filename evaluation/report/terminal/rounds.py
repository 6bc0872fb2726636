"""What later rounds gained, for harnesses that work in rounds."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich.console import Console

from evaluation.report.terminal import figures
from evaluation.report.terminal.figures import MISSING
from evaluation.report.terminal.layout import labelled_table, say
from evaluation.summary.schema import Gain, Progress
from evaluation.summary.wording import points
from evaluation.words import counted

ROUNDS_LEGEND = (
    "Fixed is out of the leaves that failed in round 1, and broken out of the rest. "
    "The intervals of gains do not allow for the number of comparisons."
)


def print_rounds(arms: Sequence[Progress], name_model: bool, console: Console) -> None:
    if not arms:
        return
    last = len(arms[0].rounds)
    columns: dict[str, Callable[[Progress], str]] = {
        **{f"round {number}": partial(_round_score, number) for number in range(1, last + 1) if number in (1, 2, last)},
        "gain": lambda arm: _signed(arm.gain),
        "95% CI": lambda arm: _between(arm.gain),
        "fixed": lambda arm: f"{arm.leaves.fixed}/{arm.leaves.failing}",
        "broken": lambda arm: f"{arm.leaves.broken}/{arm.leaves.passing}",
    }
    console.print()
    say(console, f"Rounds on {arms[0].model}" if name_model else "Rounds", style="bold")
    console.print(labelled_table(arms, columns, "gain", console))
    say(console, ROUNDS_LEGEND, style="dim")
    for share in sorted({split.reveal for arm in arms for split in arm.splits}):
        _print_split(arms, share, console)
    console.print()
    for arm in arms:
        if words := " ".join(filter(None, [arm.text, *_round_details(arm)])):
            say(console, words, indent=4, first=2)


def _round_score(number: int, arm: Progress) -> str:
    return figures.score(arm.rounds[number - 1].score or 0)


def _print_split(arms: Sequence[Progress], share: float, console: Console) -> None:
    splits = {arm.harness: split for arm in arms for split in arm.splits if split.reveal == share}
    columns: dict[str, Callable[[Progress], str]] = {
        "reviewed on": lambda arm: f"{points(arm.reviews.reveal or 1)}%" if arm.reviews else "nothing",
        f"revealed {points(share)}%": lambda arm: _with_interval(splits[arm.harness].revealed),
        "hidden": lambda arm: _with_interval(splits[arm.harness].hidden),
    }
    console.print()
    console.print(labelled_table([arm for arm in arms if arm.harness in splits], columns, "hidden", console))
    say(console, "The gain on the same two sets of leaves, whatever each harness was told.", style="dim")


def _round_details(arm: Progress) -> Iterator[str]:
    if arm.cut_short:
        yield f"A budget or an error ended {counted(arm.cut_short, 'trial')} of {arm.harness}."
    if arm.reviews and arm.reviews.tokens:
        cost = f" ({figures.dollars(arm.reviews.cost_usd)})" if arm.reviews.cost_usd else ""
        tokens = figures.tokens(arm.reviews.tokens)
        yield f"Reviews of {arm.harness} took {tokens} tokens a trial{cost}, beside the agent's."


def _signed(gain: Gain | None) -> str:
    return figures.signed(gain.diff) if gain else MISSING


def _between(gain: Gain | None) -> str:
    return figures.between(gain.ci) if gain else MISSING


def _with_interval(gain: Gain) -> str:
    return f"{_signed(gain)} ({_between(gain)})"
