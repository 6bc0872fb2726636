"""How `compare` and `score` end: the results, what is left to do, and the exit status."""

import os
from collections.abc import Callable
from contextlib import nullcontext

from evaluation.report import REPORT
from evaluation.report.terminal import print_blocks, print_summary
from evaluation.summary.blocks import Sentence
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.scores import metrics
from harnesses.progress.watcher import ConsoleWatcher
from harnesses.runner.interruption import Interruption
from harnesses.runner.run import Finished, Watcher, resume_advice
from mcp_tools.core.terminal import plain_console

_HOSTED = {"ANTHROPIC_API_KEY": "anthropic/claude-sonnet-5-5", "OPENAI_API_KEY": "openai/gpt-6.2-sol"}


def show_run(
    run: Callable[[Watcher, Interruption], Finished], *, rescored: bool = False, watch: int | None = None
) -> int:
    """`watch` is the port on which to serve the report meanwhile."""
    console = plain_console()
    if watch is not None:
        from harnesses.progress.live_server import listening
    with nullcontext() if watch is None else listening(watch) as serve:
        finished = run(ConsoleWatcher(console, plain_console(stderr=True), serve), Interruption())
    if not finished.folder:
        return 0
    print_summary(finished.summary, console)
    if rescored:
        for table in metrics(Findings(finished.summary)):
            print_blocks([Sentence(table.title, "title"), table], console)
    console.print(f"\nReport: {finished.folder / REPORT}", soft_wrap=True)
    if finished.unscored:
        advice = "To try them again,"
        if finished.cost and finished.cost.left <= 0:
            advice = f"The run has spent ${finished.cost.spent:,.2f}: to go on, raise --max-run-cost and"
        console.print(
            f"{finished.unscored:,} of the trials have no score. {advice} {resume_advice(finished.folder)}",
            soft_wrap=True,
        )
    return (
        finished.summary.exit_status
        if rescored or finished.summary.gate
        else int(bool(finished.unscored) or finished.summary.withholds)
    )


def print_hosted_hint() -> None:
    """Says how a key would be used. Its presence alone never spends anything."""
    for variable, model in _HOSTED.items():
        if os.environ.get(variable):
            print(f"\n{variable} is set, and was not used. To compare on a paid model, add:")
            print(f"  --model {model} --max-cost 0.50")
