"""`compare`: run harnesses on the same tasks, models, tools and budget."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from functools import partial

from harnesses.cli.flags import add_scoring_arguments, settings_of
from mcp_tools.core.settings import add_tool_arguments


def add_arguments(parser: ArgumentParser) -> None:
    """Every default is None, so that a config file can fill it in."""
    parser.usage = "%(prog)s [--tasks T] [--harness H ...] [--model M ...] [FLAG ...]"
    parser.description = (
        "Run harnesses on the same tasks, models, tools and budget. With no flags, it runs react and langgraph on the "
        "starter suite, with a small local model and no key. Harnesses, models and suites take options as "
        "NAME,key=value."
    )
    parser.epilog = "Example: %(prog)s --harness react my_agent.py:run --model openai/gpt-6.2-sol --out runs/first"
    add = parser.add_argument_group("everyday flags").add_argument
    add("--tasks", metavar="T", help="a bundled suite, a GTA folder, or a YAML or JSON file (default: starter)")
    add("--harness", nargs="+", action="extend", metavar="H", help="such as react, langgraph or my_agent.py:run")
    add("--model", nargs="+", action="extend", metavar="M", help="openai/NAME, anthropic/NAME or local/REPOSITORY")
    add("--out", metavar="DIR", help="the run folder, resumed if it exists (default: a new one under runs/)")
    add("--dry-run", action="store_true", default=None, help="print the plan and the most that it can cost, and stop")
    add("--only", metavar="ID,ID", help="run only these tasks")
    add("--limit", metavar="N", help="run only the first N tasks")
    add("--repeats", metavar="N", help="trials for each task, harness and model (default: 1)")
    add("--config", metavar="FILE", help="read these same settings from a YAML file; flags override it")
    add = parser.add_argument_group("the budget of each trial (one harness on one task)").add_argument
    add("--max-model-calls", metavar="N", help="default: 50, or fewer with neither --tasks nor --model")
    add("--max-tool-calls", metavar="N", help="default: 100")
    add("--max-total-tokens", metavar="N", help="input, cached included, plus output (default: no limit)")
    add("--max-cost", metavar="USD", help="default: no limit")
    add("--timeout", metavar="S", help="seconds, not counting waits for the framework (default: 1800)")
    add = parser.add_argument_group("the time and cost of the whole run").add_argument
    add("--concurrency", metavar="N", help="trials at a time (default: 8, or 1 on local models)")
    add("--max-run-cost", metavar="USD", help="stop when the run's model calls have cost this; it can be resumed")
    add("--stop-early", action="store_true", default=None, help="end a comparison once its outcome is safe")
    add("--seed", metavar="N", help="sets the order of the tasks under --stop-early (default: 0)")
    add("--ray", metavar="ADDRESS", help="run the trials on this Ray cluster; local starts one")
    add_scoring_arguments(parser)
    add = parser.add_argument_group("verdicts").add_argument
    add("--baseline", metavar="LABEL", help="compare each harness with this one, and not with every other")
    add("--margin", metavar="POINTS", help="call two harnesses equal when they are shown to be this close")
    add("--fail-if-worse", metavar="POINTS", help="exit 3 when a harness loses to the baseline by more than this")
    add("--count-similarity", action="store_true", default=None, help="also count the tasks scored by likeness")
    add = parser.add_argument_group("variants of a harness").add_argument
    add("--vary", action="append", metavar="KEY=A,B", help="run each harness that has this option with each value")
    add("--ablate", action="append", metavar="LABEL", help="run this harness whole, and with each of its parts off")
    add = parser.add_argument_group("replay and debugging").add_argument
    add(
        "--replay",
        metavar="PATH",
        help="reuse the replies of this run or bundle until a request differs; PATH,harness=LABEL says whose",
    )
    add("--replay-only", action="store_true", default=None, help="call no model: a trial that differs has no score")
    add("--fork-at", metavar="N", help="make model call N, counted from 1, and all after it live")
    add("--debug", action="store_true", default=None, help="one trial at a time, with its trace and the debugger")
    add_tool_arguments(parser).add_argument(
        "--mcp-server-per-trial",
        action="store_true",
        default=None,
        help="start the servers of --mcp-server afresh for each trial",
    )
    add = parser.add_argument_group("feedback, simulated users and step mode").add_argument
    add("--reviewer", metavar="MODEL", help="the model that reviews work for feedback (default: the judge)")
    add("--user", metavar="MODEL", help="the model that plays the user, in tasks that have one")
    add("--user-turns", metavar="N", help="how many messages that user answers in a trial (default: 20)")
    add("--mode", choices=("end-to-end", "step"), help="step is GTA's step-by-step mode, which has no harness")


def run(arguments: Namespace) -> int:
    from harnesses.study.config import DEFAULT_CONCURRENCY, StudyConfig
    from harnesses.workers.machines import ThisMachine
    from harnesses.workers.spawn import prefork_workers

    config = StudyConfig.read(settings_of(arguments))
    with closing(ThisMachine()) as machine:
        if not (config.dry_run or config.ray or config.debug):
            sdks = {name.partition("/")[0] for name in config.model if not config.replay_only} & {"openai", "anthropic"}
            machine.spares = prefork_workers(machine.workers(config.concurrency or DEFAULT_CONCURRENCY), sorted(sdks))
        # Imported after the fork, while the workers load their SDK.
        from harnesses.cli.views.results import print_hosted_hint, show_run
        from harnesses.runner.comparison import run_comparison

        status = show_run(partial(run_comparison, config, machine=machine))
    if not config.model and not config.replay_only:
        print_hosted_hint()
    return status
