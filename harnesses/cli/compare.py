"""`compare`: run harnesses on the same tasks, models, tools and budget."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from functools import partial

from harnesses.cli.report import add_watch
from harnesses.study.config import DEFAULT_CONCURRENCY, StudyConfig
from mcp_tools.core.flags import add_flags


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [--tasks T] [--harness H ...] [--model M ...] [FLAG ...]"
    parser.description = (
        "Run harnesses on the same tasks, models, tools and budget. With no flags, it runs react and langgraph on the "
        "starter suite, with a small local model and no key. Harnesses, models and suites take options as "
        "NAME,key=value."
    )
    parser.epilog = "Example: %(prog)s --harness react my_agent.py:run --model openai/gpt-6.2-sol --out runs/first"
    add_flags(parser, StudyConfig)
    add_watch(parser)


def run(arguments: Namespace) -> int:
    from harnesses.workers.machines import ThisMachine
    from harnesses.workers.spawn import prefork_workers

    config = StudyConfig.read({name: getattr(arguments, name) for name in StudyConfig.flags()})
    with closing(ThisMachine()) as machine:
        if not (config.dry_run or config.ray or config.debug):
            sdks = {name.partition("/")[0] for name in config.model if not config.replay_only} & {"openai", "anthropic"}
            machine.spares = prefork_workers(machine.workers(config.concurrency or DEFAULT_CONCURRENCY), sorted(sdks))
        # Imported after the fork, while the workers load their SDK.
        from harnesses.cli.views.results import print_hosted_hint, show_run
        from harnesses.runner.comparison import run_comparison

        status = show_run(partial(run_comparison, config, machine=machine), watch=arguments.watch)
    if not config.model and not config.replay_only:
        print_hosted_hint()
    return status
