"""`improve`: search for a better harness, and believe only the sealed tasks."""

from argparse import Namespace

from evaluation.report import REPORT
from evaluation.report.terminal import print_blocks
from harnesses.improve.config import ImproveConfig
from harnesses.improve.result import as_flag, race_blocks, verdict_blocks
from harnesses.improve.run import run_improvement
from harnesses.improve.trials import SearchWatcher
from harnesses.runner.interruption import Interruption
from mcp_tools.core.terminal import plain_console


def run(arguments: Namespace) -> int:
    config = ImproveConfig.read({name: getattr(arguments, name) for name in ImproveConfig.flags()})
    console = plain_console()
    folder, found = run_improvement(config, SearchWatcher(console, plain_console(stderr=True)), Interruption())
    if folder:
        print_blocks([*race_blocks(found), *verdict_blocks(found)], console)
        if found.improved:
            console.print(f"\nUse it with: {as_flag(found)}", soft_wrap=True)
        console.print(f"\nReport: {folder / REPORT}", soft_wrap=True)
    return found.exit_status
