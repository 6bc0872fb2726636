"""`why`: the patterns that go with the tasks that a harness lost, and the step at which it lost them."""

import json
from argparse import Namespace

from evaluation.report.terminal import print_blocks
from harnesses.api.reasons import why
from harnesses.study.fork_config import ForkConfig
from mcp_tools.core.terminal import plain_console


def run(arguments: Namespace) -> int:
    names = ("harness", "against", "model", "pattern", "fork", *ForkConfig.flags())
    reasons = why(arguments.folder, **{name: getattr(arguments, name) for name in names})
    if arguments.json:
        print(json.dumps(reasons.json, indent=2))
    else:
        print_blocks(reasons.blocks(), plain_console())
    return int(any(each["unfinished"] for each in reasons.decisive))
