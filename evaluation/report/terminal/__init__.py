"""The summary as a table and verdicts in plain words."""

from collections.abc import Callable, Sequence

from rich.console import Console
from rich.table import Table

from evaluation.report.terminal import figures
from evaluation.report.terminal.figures import MISSING
from evaluation.report.terminal.layout import labelled_table, plain_table, say
from evaluation.report.terminal.parts import print_ablation
from evaluation.report.terminal.rounds import print_rounds
from evaluation.report.terminal.verdicts import RANK_LEGEND, is_ranked, print_verdicts
from evaluation.summary.ranks import by_score
from evaluation.summary.schema import Cell, Summary
from evaluation.words import counted

HEADLINE_METRICS = ("AnsAcc", "Root Score", "InstAcc", "ToolAcc", "ArgAcc", "SummAcc")


def print_summary(summary: Summary, console: Console) -> None:
    if not summary.cells:
        console.print("No trial has finished.")
        return
    models = summary.models
    for model in models:
        console.print()
        say(console, model, style="bold")
        cells = [cell for cell in summary.cells if cell.model == model]
        ranked = is_ranked(cells)
        console.print(_table(sorted(cells, key=by_score) if ranked else cells, ranked, console))
        for cell in cells:
            if details := _details(cell):
                say(console, f"{cell.harness}: {details}", indent=2, first=0)
    spent = any(value is not None for cell in summary.cells for _, value in cell.spend)
    legend = " The figures from calls to time are means of a trial." if spent else ""
    if any(is_ranked([cell for cell in summary.cells if cell.model == model]) for model in models):
        legend += f" {RANK_LEGEND}"
    console.print()
    say(console, f"Scores are out of 100.{legend}", style="dim")
    for note in summary.notes:
        say(console, f"Note: {note}", indent=2, first=0)
    _print_variance(summary, console)
    for model in models:
        print_rounds([each for each in summary.rounds if each.model == model], len(models) > 1, console)
    for model in models:
        print_verdicts(summary, model, len(models) > 1, console)
    for ablation in summary.ablations:
        print_ablation(ablation, summary.comparisons, len(models) > 1, console)
    for change in summary.order_changes:
        console.print()
        say(console, change.text, style="bold" if change.confirmed else "")
    if summary.savings:
        console.print()
        say(console, summary.savings.text)
    if summary.gate:
        console.print()
        say(console, summary.gate.text, style="bold green" if summary.gate.result == "passed" else "bold red")


def _table(cells: Sequence[Cell], ranked: bool, console: Console) -> Table:
    columns: dict[str, Callable[[Cell], str]] = {
        "tasks": lambda cell: f"{cell.tasks:,}",
        "score": lambda cell: MISSING if cell.shown_score is None else figures.score(cell.shown_score),
        "95% CI": lambda cell: MISSING if cell.ci is None or cell.mostly_unscored else figures.score_range(cell.ci),
    }
    if ranked:
        columns["group"] = lambda cell: str(cell.rank_group or MISSING)
    if any(value is not None for cell in cells for _, value in cell.spend):
        columns |= {
            "calls": lambda cell: figures.count(cell.spend.model_calls),
            "tools": lambda cell: figures.count(cell.spend.tool_calls),
            "tokens": lambda cell: figures.tokens(cell.spend.tokens),
            "cost": lambda cell: figures.dollars(cell.spend.cost_usd),
            "time": lambda cell: figures.duration(cell.spend.seconds),
        }
    return labelled_table(cells, columns, "score", console)


def _details(cell: Cell) -> str:
    details, part = [], ", stopped early" if cell.spared or cell.unused else ""
    if not cell.mostly_unscored:
        details += [
            f"{name} {cell.metrics[name]:.2f} by GTA's rule ({counted(cell.metric_tasks[name], 'task')}{part})"
            for name in HEADLINE_METRICS
            if name in cell.metrics
        ]
    if cell.passes and not cell.mostly_unscored:
        last = cell.passes[-1]
        over = f" over {last.tasks:,} of the tasks" if last.tasks != cell.tasks else ""
        details.append(
            f"pass@{last.k} {figures.score(last.pass_at_k)}, pass^{last.k} {figures.score(last.pass_all_k)}{over}"
        )
    beside = {"judging": cell.judge_cost_usd, "reviews": cell.review_cost_usd, "the simulated user": cell.user_cost_usd}
    for name, cost in beside.items():
        if cost:
            details.append(f"{name} cost {figures.dollars(cost)} in all")
    return "; ".join(details)


def _print_variance(summary: Summary, console: Console) -> None:
    if not (summary.variance and summary.spread):
        return
    table = plain_table()
    table.add_column("variance from")
    table.add_column("share", justify="right", style="bold")
    table.add_column("95% CI", justify="right")
    for source, share in summary.variance.items():
        table.add_row(source, figures.share(share.share), figures.score_range(share.ci))
    console.print()
    say(console, summary.spread.text, style="bold")
    console.print(table)
