"""`reproduce`: run a bundle again with no model, and check its scores."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from tasks.errors import InputError

if TYPE_CHECKING:
    from harnesses.storage.bundle import Bundle


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The bundle's code runs confined: it cannot reach your files, your keys or the network."
    add = parser.add_argument
    add("bundle", type=Path, metavar="BUNDLE", help="a file from `export --format bundle`")
    add("--out", required=True, type=Path, metavar="DIR", help="a new run folder")
    add("--tasks", metavar="T", help="where GTA's tasks are, if `tasks download` has not fetched them")
    add("--mcp-server", action="append", metavar="SERVER", help="as the run was given it; needs --sandbox none")
    add("--sandbox", choices=("auto", "none"), default="auto", help="none runs the bundle's code with your own access")


def run(arguments: Namespace) -> int:
    from harnesses.improve.ledger import LEDGER
    from harnesses.runner.confined_bundle import reproduce_confined
    from harnesses.storage.bundle import Bundle
    from harnesses.storage.reproduction_folder import claimed

    path, out = arguments.bundle.expanduser(), arguments.out.expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder: give the zip file that `export --format bundle` wrote.")
    bundle = Bundle(path)
    if (bundle.folder / LEDGER).exists():
        return _reproduce_search(bundle, out, arguments)
    with claimed(out, path):
        if arguments.sandbox == "none":
            return _reproduce(bundle, out, {"tasks": arguments.tasks, "mcp_server": arguments.mcp_server})
        return reproduce_confined(bundle, out, arguments.tasks, uses_servers=bool(arguments.mcp_server))


def _reproduce_search(bundle: "Bundle", out: Path, arguments: Namespace) -> int:
    from evaluation.report.terminal import say
    from harnesses.improve.bundles import reproduced_verdict, runs_of
    from harnesses.progress.console import plain_console

    for name in runs_of(bundle.folder):
        part = bundle.folder / f"{name}.zip"
        if part.exists() and (status := run(Namespace(**vars(arguments) | {"bundle": part, "out": out / name}))):
            return status
    is_same, verdict = reproduced_verdict(bundle.folder, out)
    say(plain_console(), f"{'The search is reproduced' if is_same else 'Not reproduced'}. {verdict}")
    return int(not is_same)


def _reproduce(bundle: "Bundle", out: Path, more: dict[str, object]) -> int:
    from evaluation.report.terminal import print_summary
    from evaluation.words import counted
    from harnesses.progress.console import plain_console
    from harnesses.progress.watcher import ConsoleWatcher
    from harnesses.runner.interruption import Interruption
    from harnesses.runner.reproduction import reproduce
    from harnesses.runner.run import FolderFailed

    console = plain_console()
    try:
        result = reproduce(bundle, out, more, ConsoleWatcher(console, plain_console(stderr=True)), Interruption())
    except FolderFailed as error:
        raise InputError(str(error)) from None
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
