"""`why`: the patterns that go with the tasks that a harness lost, and the step at which it lost them."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from harnesses.study.forks import ForkConfig
from mcp_tools.core.flags import add_flags


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a run folder, or a bundle")
    add("--harness", metavar="LABEL", help="the harness to explain (default: each)")
    add("--against", metavar="LABEL", help="the harness that it lost to (default: the best other one)")
    add("--model", metavar="LABEL", help="default: each")
    add("--pattern", action="append", default=[], metavar="FILE.py:NAME", help="a pattern of your own; may be repeated")
    add("--json", action="store_true", help="print JSON")
    add("--fork", action="store_true", help="find each unsolved trial's decisive step by rollouts; it calls the model")
    add_flags(parser, ForkConfig)


def run(arguments: Namespace) -> int:
    from evaluation.report.terminal import print_blocks
    from harnesses.api.reasons import why
    from harnesses.progress.console import plain_console
    from harnesses.runner.run import FolderFailed

    names = ("harness", "against", "model", "pattern", "fork", *ForkConfig.flags())
    flags = {name: getattr(arguments, name) for name in names}
    try:
        reasons = why(arguments.folder, **flags)
    except FolderFailed as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    if arguments.json:
        print(json.dumps(reasons.json, indent=2))
    else:
        print_blocks(reasons.blocks(), plain_console())
    return int(any(each["unfinished"] for each in reasons.decisive))
