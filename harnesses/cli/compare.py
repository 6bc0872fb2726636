"""`compare`: run harnesses on the same tasks, models, tools and budget."""

from argparse import Namespace
from contextlib import closing
from functools import partial

from harnesses.study.config import DEFAULT_CONCURRENCY, StudyConfig
from harnesses.workers.machines import ThisMachine
from harnesses.workers.spawn import prefork_workers


def run(arguments: Namespace) -> int:
    config = StudyConfig.read({name: getattr(arguments, name) for name in StudyConfig.flags()})
    with closing(ThisMachine()) as machine:
        if not (config.dry_run or config.ray or config.debug):
            machine.spares = prefork_workers(machine.workers(config.concurrency or DEFAULT_CONCURRENCY), config.sdks)
        # Imported after the fork, while the workers load their SDK.
        from harnesses.cli.results import print_hosted_hint, show_run
        from harnesses.runner.comparison import run_comparison

        status = show_run(partial(run_comparison, config, machine=machine), watch=arguments.watch)
    if not config.model and not config.replay_only:
        print_hosted_hint()
    return status
