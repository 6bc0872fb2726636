"""`why`: the patterns that go with the tasks that a harness lost."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a run folder, or a bundle")
    add("--harness", metavar="LABEL", help="the harness to explain (default: each)")
    add("--against", metavar="LABEL", help="the harness that it lost to (default: the best other one)")
    add("--model", metavar="LABEL", help="default: each")
    add("--pattern", action="append", default=[], metavar="FILE.py:NAME", help="a pattern of your own; may be repeated")
    add("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> int:
    from evaluation.report.terminal import print_blocks
    from harnesses.api.reasons import why
    from harnesses.progress.console import plain_console

    flags = {name: getattr(arguments, name) for name in ("harness", "against", "model", "pattern")}
    reasons = why(arguments.folder, **flags)
    if arguments.json:
        print(json.dumps(reasons.json, indent=2))
    else:
        print_blocks(reasons.blocks(), plain_console())
    return 0
