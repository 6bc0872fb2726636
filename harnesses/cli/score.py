"""`score`: score a run again, or results from elsewhere."""

from argparse import Namespace
from functools import partial

from harnesses.cli.results import show_run
from harnesses.runner.rescore import run_rescoring
from harnesses.study.config import ScoreConfig
from harnesses.study.values import checked_flags


def run(arguments: Namespace) -> int:
    return show_run(partial(run_rescoring, checked_flags(ScoreConfig, arguments)), rescored=True)
