"""`diff`: where two trials of a task part."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a run folder")
    parser.add_argument("task", metavar="TASK", help="a task's id")
    parser.add_argument("labels", nargs=2, metavar="LABEL", help="a harness's label")
    parser.add_argument(
        "--model", action="append", metavar="M", help="a model's label, or twice, one for each (default: the first)"
    )
    parser.add_argument(
        "--repeat", action="append", type=int, metavar="N", help="from 0, or twice, one for each (default: the first)"
    )


def run(arguments: Namespace) -> int:
    from harnesses.cli.views.diff import choose_trials, print_diff

    chosen = choose_trials(arguments.folder, arguments.task, arguments.labels, arguments.model, arguments.repeat)
    print_diff(arguments.folder, *chosen)
    return 0
