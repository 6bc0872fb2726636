"""`compare`: its flags. The work is in `comparison`, which takes long to import."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing

from harnesses.cli.flags import DEFAULT_CONCURRENCY, add_scoring_arguments
from mcp_tools.core.settings import add_tool_arguments


def whole_number(text: str) -> int:
    if not text.replace("_", "").isdecimal():
        raise ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text.replace("_", ""))


def count(text: str) -> int:
    if (number := whole_number(text)) < 1:
        raise ArgumentTypeError("expected 1 or more")
    return number


def amount(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise ArgumentTypeError(f"expected a number above 0, not {text!r}")
    return number


BUDGET_FLAGS = {
    "max_model_calls": (count, "N", "default: 50"),
    "max_tool_calls": (whole_number, "N", "default: 100"),
    "max_total_tokens": (count, "N", "input, cached included, plus output (default: no limit)"),
    "max_cost": (amount, "USD", "default: no limit"),
    "timeout": (amount, "S", "seconds, not counting waits for the framework (default: 1800)"),
}


def add_arguments(parser: ArgumentParser) -> None:
    """Every default is None, so that a config file can fill it in."""
    parser.epilog = (
        "With no arguments: react and langgraph on the starter suite, with a small local model and no key. "
        "Harnesses, models and suites take options as NAME,key=value."
    )
    add = parser.add_argument_group("what to run").add_argument
    add("--tasks", metavar="T", help="a bundled suite, a GTA folder, or a YAML or JSON file (default: starter)")
    add("--harness", nargs="+", action="extend", metavar="H", help="such as react, langgraph or my_agent.py:run")
    add("--model", nargs="+", action="extend", metavar="M", help="openai/NAME, anthropic/NAME or local/REPOSITORY")
    add("--repeats", type=count, metavar="N", help="trials for each task, harness and model (default: 1)")
    add("--only", metavar="ID,ID", help="only these tasks")
    add("--limit", type=count, metavar="N", help="only the first N tasks")
    add("--mode", choices=("end-to-end", "step"), help="step is GTA's step-by-step mode, which has no harness")
    add("--config", metavar="FILE", help="a YAML file of these same settings; flags override it")
    add = parser.add_argument_group("the budget of each trial").add_argument
    for name, (convert, metavar, meaning) in BUDGET_FLAGS.items():
        add(f"--{name.replace('_', '-')}", type=convert, metavar=metavar, help=meaning)
    add = parser.add_argument_group("the run").add_argument
    add("--out", metavar="DIR", help="the run folder, resumed if it exists (default: a new one under runs/)")
    add("--concurrency", type=count, metavar="N", help="trials at a time (default: 8, or 1 on local models)")
    add("--max-run-cost", type=amount, metavar="USD", help="stop, resumably, when the run's model calls have cost this")
    add("--ray", metavar="ADDRESS", help="run the trials on this Ray cluster; local starts one")
    add("--dry-run", action="store_true", default=None, help="print the plan and stop")
    add("--baseline", metavar="LABEL", help="compare each harness with this one, and not with every other")
    add("--count-similarity", action="store_true", default=None, help="let tasks scored by likeness into verdicts")
    add("--reviewer", metavar="MODEL", help="the model behind feedback during a trial (default: the judge)")
    add_scoring_arguments(parser)
    add_tool_arguments(parser)


def run(arguments: Namespace) -> int:
    from harnesses.workers.machines import ThisMachine
    from harnesses.workers.spawn import prefork_workers

    with closing(ThisMachine()) as machine:
        if not (arguments.dry_run or arguments.ray):
            sdks = {name.partition("/")[0] for name in arguments.model or ()} & {"openai", "anthropic"}
            machine.spares = prefork_workers(
                machine.workers(arguments.concurrency or DEFAULT_CONCURRENCY), sorted(sdks)
            )
        from harnesses.cli.comparison import compare

        return compare(arguments, machine)
