"""The summary as a table and verdicts in plain words."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evaluation.summary.schema import Cell, Comparison, Gain, Progress, Summary
from evaluation.summary.wording import points
from evaluation.words import counted

MISSING = "n/a"
HEADLINE_METRICS = ("AnsAcc", "Root Score", "InstAcc", "ToolAcc", "ArgAcc", "SummAcc")
ROUNDS_LEGEND = (
    "Fixed is out of the leaves that failed in round 1, and broken out of the rest. "
    "The intervals of gains do not allow for the number of comparisons."
)
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

Row = TypeVar("Row", Cell, Progress)


def print_summary(summary: Summary, console: Console) -> None:
    if not summary.cells:
        console.print("No trial has finished.")
        return
    models = list(dict.fromkeys(cell.model for cell in summary.cells))
    for model in models:
        console.print()
        _say(console, model, style="bold")
        cells = [cell for cell in summary.cells if cell.model == model]
        console.print(_table(cells, console))
        for cell in cells:
            if details := _details(cell):
                _say(console, f"{cell.harness}: {details}", indent=2, first=0)
    spent = any(value is not None for cell in summary.cells for _, value in cell.spend)
    legend = " The figures from calls to time are means of a trial." if spent else ""
    console.print()
    _say(console, f"Scores are out of 100.{legend}", style="dim")
    for note in summary.notes:
        _say(console, f"Note: {note}", indent=2, first=0)
    _print_variance(summary, console)
    for model in models:
        _print_rounds([each for each in summary.rounds if each.model == model], len(models) > 1, console)
    for model in models:
        _print_verdicts([each for each in summary.comparisons if each.model == model], len(models) > 1, console)
    for change in summary.order_changes:
        console.print()
        _say(console, change.text, style="bold" if change.confirmed else "")


def _plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))


def _table(cells: Sequence[Cell], console: Console) -> Table:
    columns: dict[str, Callable[[Cell], str]] = {
        "tasks": lambda cell: f"{cell.tasks:,}",
        "score": lambda cell: MISSING if cell.score is None or cell.mostly_unscored else _score(cell.score),
        "95% CI": lambda cell: MISSING if cell.ci is None or cell.mostly_unscored else _range(cell.ci),
    }
    if any(value is not None for cell in cells for _, value in cell.spend):
        columns |= {
            "calls": lambda cell: _count(cell.spend.model_calls),
            "tools": lambda cell: _count(cell.spend.tool_calls),
            "tokens": lambda cell: _tokens(cell.spend.tokens),
            "cost": lambda cell: _dollars(cell.spend.cost_usd),
            "time": lambda cell: _duration(cell.spend.seconds),
        }
    return _by_harness(cells, columns, "score", console)


def _by_harness(
    cells: Sequence[Row], columns: Mapping[str, Callable[[Row], str]], bold: str, console: Console
) -> Table:
    rows = [[show(cell) for show in columns.values()] for cell in cells]
    figures = sum(max(map(len, column)) + 2 for column in zip(columns, *rows, strict=True))
    table = _plain_table()
    # A long label folds, so that no figure is ever cut short.
    table.add_column("harness", overflow="fold", max_width=max(7, console.width - figures))
    for name in columns:
        table.add_column(name, justify="right", overflow="fold", style="bold" if name == bold else "")
    for cell, row in zip(cells, rows, strict=True):
        table.add_row(_text(cell.harness, console), *row)
    return table


def _details(cell: Cell) -> str:
    details = []
    if not cell.mostly_unscored:
        details += [
            f"{name} {cell.metrics[name]:.2f} by GTA's rule ({counted(cell.metric_tasks[name], 'task')})"
            for name in HEADLINE_METRICS
            if name in cell.metrics
        ]
    if cell.passes and not cell.mostly_unscored:
        last = cell.passes[-1]
        over = f" over {last.tasks:,} of the tasks" if last.tasks != cell.tasks else ""
        details.append(f"pass@{last.k} {_score(last.pass_at_k)}, pass^{last.k} {_score(last.pass_all_k)}{over}")
    for name, cost in (("judging", cell.judge_cost_usd), ("reviews", cell.review_cost_usd)):
        if cost:
            details.append(f"{name} cost {_dollars(cost)} in all")
    return "; ".join(details)


def _print_variance(summary: Summary, console: Console) -> None:
    if not summary.variance:
        return
    table = _plain_table()
    table.add_column("variance from")
    table.add_column("share", justify="right", style="bold")
    table.add_column("95% CI", justify="right")
    for source, share in summary.variance.items():
        table.add_row(source, f"{share.share:.0%}", _range(share.ci))
    console.print()
    console.print(table)


def _print_rounds(arms: Sequence[Progress], name_model: bool, console: Console) -> None:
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
    _say(console, f"Rounds on {arms[0].model}" if name_model else "Rounds", style="bold")
    console.print(_by_harness(arms, columns, "gain", console))
    _say(console, ROUNDS_LEGEND, style="dim")
    for share in sorted({split.reveal for arm in arms for split in arm.splits}):
        _print_split(arms, share, console)
    console.print()
    for arm in arms:
        if words := " ".join(filter(None, [arm.text, *_round_details(arm)])):
            _say(console, words, indent=4, first=2)


def _round_score(number: int, arm: Progress) -> str:
    return _score(arm.rounds[number - 1].score or 0)


def _print_split(arms: Sequence[Progress], share: float, console: Console) -> None:
    splits = {arm.harness: split for arm in arms for split in arm.splits if split.reveal == share}
    columns: dict[str, Callable[[Progress], str]] = {
        "reviewed on": lambda arm: f"{points(arm.reviews.reveal or 1)}%" if arm.reviews else "nothing",
        f"revealed {points(share)}%": lambda arm: _with_interval(splits[arm.harness].revealed),
        "hidden": lambda arm: _with_interval(splits[arm.harness].hidden),
    }
    console.print()
    console.print(_by_harness([arm for arm in arms if arm.harness in splits], columns, "hidden", console))
    _say(console, "The gain on the same two sets of leaves, whatever each harness was told.", style="dim")


def _round_details(arm: Progress) -> Iterator[str]:
    if arm.cut_short:
        yield f"A budget or an error ended {counted(arm.cut_short, 'trial')} of {arm.harness}."
    if arm.reviews and arm.reviews.tokens:
        cost = f" ({_dollars(arm.reviews.cost_usd)})" if arm.reviews.cost_usd else ""
        yield f"Reviews of {arm.harness} took {_tokens(arm.reviews.tokens)} tokens a trial{cost}, beside the agent's."


def _signed(gain: Gain | None) -> str:
    return f"{gain.diff * (100 + 1e-9):+.1f}" if gain else MISSING


def _between(gain: Gain | None) -> str:
    return f"{points(gain.ci[0])} to {points(gain.ci[1])}" if gain else MISSING


def _with_interval(gain: Gain) -> str:
    return f"{_signed(gain)} ({_between(gain)})"


def _print_verdicts(comparisons: Sequence[Comparison], name_model: bool, console: Console) -> None:
    if not comparisons:
        return
    console.print()
    _say(console, f"Verdicts on {comparisons[0].model}" if name_model else "Verdicts", style="bold")
    for comparison in sorted(comparisons, key=lambda each: each.winner is None):
        _say(console, comparison.verdict, indent=4, first=2, style="green" if comparison.winner else "")
        for caveat in comparison.caveats:
            _say(console, f"! {caveat.text}", indent=6, first=4, style="yellow")


def _say(console: Console, words: str, indent: int = 0, first: int = 0, style: str = "") -> None:
    """Wraps for a terminal. In a pipe a sentence stays on one line, where grep can find it."""
    text = _text(words, console)
    lines = text.wrap(console, max(20, console.width - indent)) if console.is_terminal else [text]
    for number, line in enumerate(lines):
        console.print(Text(" " * (indent if number else first) + line.plain.rstrip(), style=style), soft_wrap=True)


def _text(words: str, console: Console) -> Text:
    """A label is the user's: it is not markup, and may hold what this terminal cannot show."""
    return Text(CONTROL_CHARACTERS.sub(" ", words).encode(console.encoding, "replace").decode(console.encoding))


def _score(value: float) -> str:
    return f"{100 * value + 1e-9:.1f}"  # A half rounds up, as it does in the report.


def _range(ci: tuple[float, float]) -> str:
    return f"{100 * ci[0] + 1e-9:.0f}-{100 * ci[1] + 1e-9:.0f}"


def _count(value: float | None) -> str:
    return MISSING if value is None else f"{value + 1e-9:.1f}"


def _tokens(value: float | None) -> str:
    if value is None:
        return MISSING
    if value < 10_000:
        return f"{value + 1e-9:,.0f}"
    return f"{value / 1e3:.1f}k" if value < 999_950 else f"{value / 1e6:.2f}M"


def _dollars(value: float | None) -> str:
    if value is None:
        return MISSING
    if value == 0:
        return "$0"
    if value < 0.0001:
        return "<$.0001"
    return f"${value:,.2f}" if value >= 0.1 else f"${value:.4f}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    if seconds < 1:
        return f"{1000 * seconds:.0f}ms" if seconds >= 0.001 else "<1ms"
    return f"{seconds:.1f}s" if seconds < 120 else f"{seconds / 60:.1f}min"
