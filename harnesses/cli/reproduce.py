"""`reproduce`: run a bundle again with no model, and check its scores."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tasks.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "This runs the code in the bundle, with your access."
    add = parser.add_argument
    add("bundle", type=Path, metavar="BUNDLE", help="a file from `export --format bundle`")
    add("--out", required=True, type=Path, metavar="DIR", help="a new run folder")
    add("--tasks", metavar="T", help="where GTA's tasks are, if `tasks download` has not fetched them")
    add("--mcp-server", action="append", metavar="SERVER", help="as the run was given it")


def run(arguments: Namespace) -> int:
    from evaluation.report.terminal import print_summary
    from evaluation.words import counted
    from harnesses.progress.console import plain_console
    from harnesses.progress.watcher import ConsoleWatcher
    from harnesses.runner.interruption import Interruption
    from harnesses.runner.reproduction import reproduce
    from harnesses.runner.run import FolderFailed

    console, more = plain_console(), {"tasks": arguments.tasks, "mcp_server": arguments.mcp_server}
    watcher = ConsoleWatcher(console, plain_console(stderr=True))
    try:
        result = reproduce(arguments.bundle.expanduser(), arguments.out.expanduser(), more, watcher, Interruption())
    except FolderFailed as error:
        raise InputError(f"{error.__cause__}. Once that is mended, repeat the command with a new --out.") from None
    print_summary(result.finished.summary, console)
    if result.difference:
        print(
            f"\nNot reproduced. {result.difference}. The bundle was made by gta-harness {result.made_by}.",
            file=sys.stderr,
        )
        return 1
    print(
        f"\nReproduced: {counted(result.trials, 'score')} and {counted(result.verdicts, 'verdict')} equal the bundle's."
    )
    return 0
