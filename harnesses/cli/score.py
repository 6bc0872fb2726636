"""`score`: score a run again, or results from elsewhere."""

from argparse import ArgumentParser, Namespace
from functools import partial

from harnesses.study.config import ScoreConfig
from harnesses.study.values import checked_flags
from mcp_tools.core.flags import add_flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "A run's tasks and rules are its own, unless you name others."
    add_flags(parser, ScoreConfig)


def run(arguments: Namespace) -> int:
    from harnesses.cli.views.results import show_run
    from harnesses.runner.rescore import run_rescoring

    return show_run(partial(run_rescoring, checked_flags(ScoreConfig, arguments)), rescored=True)
