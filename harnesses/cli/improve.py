"""`improve`: search for a better harness, and believe only the sealed tasks."""

import sys
from argparse import ArgumentParser, Namespace

from harnesses.improve.config import ImproveConfig
from mcp_tools.core.flags import add_flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s --tasks T --harness H --model M [--tune KEY ...] [FLAG ...]"
    parser.epilog = "Example: %(prog)s --tasks mine.csv --harness react --model openai/gpt-6.2-sol --out runs/tuned"
    add_flags(parser, ImproveConfig)


def run(arguments: Namespace) -> int:
    from evaluation.report import REPORT
    from evaluation.report.terminal import print_blocks
    from harnesses.improve.result import as_flag, race_blocks, verdict_blocks
    from harnesses.improve.run import run_improvement
    from harnesses.improve.trials import SearchWatcher
    from harnesses.progress.console import plain_console
    from harnesses.runner.interruption import Interruption
    from harnesses.runner.run import FolderFailed

    config = ImproveConfig.read({name: getattr(arguments, name) for name in ImproveConfig.flags()})
    console = plain_console()
    try:
        folder, found = run_improvement(config, SearchWatcher(console, plain_console(stderr=True)), Interruption())
    except FolderFailed as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    if folder:
        print_blocks([*race_blocks(found), *verdict_blocks(found)], console)
        if found.improved:
            console.print(f"\nUse it with: {as_flag(found)}", soft_wrap=True)
        console.print(f"\nReport: {folder / REPORT}", soft_wrap=True)
    return int(bool(found.withheld))
