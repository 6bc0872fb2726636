"""How `compare` and `score` end: the results, what is left to do, and the exit status."""

import os
import sys
from collections.abc import Callable

from rich.console import Console
from rich.table import Table

from evaluation.report import REPORT
from evaluation.report.terminal import print_summary
from evaluation.summary.schema import Summary
from harnesses.progress.console import plain_console
from harnesses.progress.watcher import ConsoleWatcher
from harnesses.runner.interruption import Interruption
from harnesses.runner.run import Finished, FolderFailed, Watcher, resume_advice

_HOSTED = {"ANTHROPIC_API_KEY": "anthropic/claude-sonnet-5-5", "OPENAI_API_KEY": "openai/gpt-6.2-sol"}


def show_run(run: Callable[[Watcher, Interruption], Finished], *, rescored: bool = False) -> int:
    console = plain_console()
    try:
        finished = run(ConsoleWatcher(console, plain_console(stderr=True)), Interruption())
    except FolderFailed as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    if not finished.folder:
        return 0
    print_summary(finished.summary, console)
    if rescored:
        _print_metrics(finished.summary, console)
    console.print(f"\nReport: {finished.folder / REPORT}", soft_wrap=True)
    if finished.unscored:
        advice = "To try them again,"
        if finished.cost and finished.cost.left <= 0:
            advice = f"The run has spent ${finished.cost.spent:,.2f}: to go on, raise --max-run-cost and"
        console.print(
            f"{finished.unscored:,} of the trials have no score. {advice} {resume_advice(finished.folder)}",
            soft_wrap=True,
        )
    return finished.summary.exit_status if rescored or finished.summary.gate else int(bool(finished.unscored))


def print_hosted_hint() -> None:
    """Says how a key would be used. Its presence alone never spends anything."""
    for variable, model in _HOSTED.items():
        if os.environ.get(variable):
            print(f"\n{variable} is set, and was not used. To compare on a paid model, add:")
            print(f"  --model {model} --max-cost 0.50")


def _print_metrics(summary: Summary, console: Console) -> None:
    cells = [cell for cell in summary.cells if cell.metrics and not cell.mostly_unscored]
    table = Table("GTA's metrics", box=None, pad_edge=False)
    for cell in cells:
        table.add_column(f"{cell.harness}\n{cell.model}", justify="right", overflow="fold")
        table.add_column("tasks", justify="right", style="dim")
    for name in dict.fromkeys(name for cell in cells for name in cell.metrics):
        figures = [
            (f"{c.metrics[name]:.2f}", str(c.metric_tasks[name])) if name in c.metrics else ("", "") for c in cells
        ]
        table.add_row(name, *(text for figure in figures for text in figure))
    if cells:
        console.print("", table)
