"""The command line. A command is a function in `arguments`, and a module with `run` that is imported only to run."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

from harnesses.storage.room import FolderFailed
from tasks.errors import InputError, InputWarning

COMMANDS = {
    "compare": "run harnesses on the same tasks, models, tools and budget",
    "score": "score a run again, or results from elsewhere",
    "report": "rebuild summary.json and report.html",
    "why": "name the patterns that go with the tasks that a harness lost",
    "improve": "search for a better harness, and test the winner on sealed tasks",
    "diff": "show where two trials of a task part",
    "analyze": "statistics for a CSV file of scores from anywhere",
    "doctor": "try a model's server with a few small calls before a run",
    "compile": "speed up local models, by compiling their engine for this processor",
    "audit": "test whether a judge can be trusted, on a finished run",
    "tasks": "list, show, check or download tasks",
    "tools": "list, call or serve the tools",
    "export": "write a run as a bundle, a paper's tables, CSV, ATIF or an eval-pack",
    "reproduce": "run a bundle again with no model, and check its scores",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


@contextmanager
def _printing_notes() -> Iterator[None]:
    told, show_others = set[str](), warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if category is not InputWarning:
            show_others(message, category, *place, **more)
        elif str(message) not in told:
            told.add(str(message))
            print(f"note: {message}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show
        yield


def _is_unix() -> bool:
    try:
        return all(map(import_module, ("fcntl", "resource")))
    except ImportError:
        return False


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that cannot show a letter must not cost a finished run its table.
        sys.stdout.reconfigure(errors="replace")
    parser = _Parser(prog="gta-harness", description="Is it the model, or the harness?")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if argv and argv[0] == name:
            getattr(import_module(f"{__name__}.arguments"), name)(command)
    try:
        arguments = parser.parse_args(argv or ["--help"])
        with _printing_notes():
            return int(import_module(f"{__name__}.{arguments.command}").run(arguments))
    except InputError as error:
        print(f"error: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except FolderFailed as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except ImportError:
        if _is_unix():
            raise
        print(f"error: `{argv[0]}` needs a Unix system. On Windows, run it in WSL.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # As with `| head`. Python would otherwise complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
