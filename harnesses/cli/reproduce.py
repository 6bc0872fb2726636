"""`reproduce`: run a bundle again with no model, and check its scores."""

import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from evaluation.words import counted
from harnesses.runner.confined_bundle import reproduce_confined
from harnesses.storage.bundle import Bundle
from harnesses.storage.reproduction_folder import claimed
from harnesses.storage.room import FolderFailed
from harnesses.study.config import DEFAULT_CONCURRENCY
from harnesses.workers.machines import ThisMachine
from harnesses.workers.spawn import prefork_workers
from mcp_tools.core.terminal import plain_console
from tasks.errors import InputError


def run(arguments: Namespace) -> int:
    with closing(ThisMachine()) as machine:
        if arguments.sandbox == "none":
            machine.spares = prefork_workers(machine.workers(DEFAULT_CONCURRENCY), ())
        return _open(arguments, machine)


def _open(arguments: Namespace, machine: ThisMachine) -> int:
    from harnesses.improve.ledger import LEDGER  # After the fork, since NumPy starts threads.

    path, out = arguments.bundle.expanduser(), arguments.out.expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder: give the zip file that `export --format bundle` wrote.")
    bundle = Bundle(path, or_search=True)
    if (bundle.folder / LEDGER).exists():
        return _reproduce_search(bundle, out, arguments, machine)
    with claimed(out, path):
        if arguments.sandbox == "none":
            return _reproduce(bundle, out, {"tasks": arguments.tasks, "mcp_server": arguments.mcp_server}, machine)
        return reproduce_confined(bundle, out, arguments.tasks, uses_servers=bool(arguments.mcp_server))


def _reproduce_search(bundle: Bundle, out: Path, arguments: Namespace, machine: ThisMachine) -> int:
    from evaluation.report.terminal import say
    from harnesses.improve.bundles import reproduced_verdict, runs_of

    for name in runs_of(bundle.folder):
        part = Namespace(**vars(arguments) | {"bundle": bundle.folder / f"{name}.zip", "out": out / name})
        if part.bundle.exists() and (status := _open(part, machine)):
            return status
    is_same, verdict = reproduced_verdict(bundle.folder, out)
    say(plain_console(), f"{'The search is reproduced' if is_same else 'Not reproduced'}. {verdict}")
    return int(not is_same)


def _reproduce(bundle: Bundle, out: Path, more: dict[str, object], machine: ThisMachine) -> int:
    # Only the confined process needs the runner, which takes a second to import.
    from evaluation.report.terminal import print_summary
    from harnesses.progress.watcher import ConsoleWatcher
    from harnesses.runner.interruption import Interruption
    from harnesses.runner.reproduction import reproduce

    console = plain_console()
    watcher = ConsoleWatcher(console, plain_console(stderr=True))
    try:
        result = reproduce(bundle, out, more, watcher, Interruption(), machine)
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
