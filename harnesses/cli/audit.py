"""`audit`: test a judge on the work of a finished run."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from tasks.errors import InputError

DEFAULT_TRIALS = 50


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a run folder")
    parser.add_argument("--tasks", required=True, metavar="T", help="the suite that it was run with")
    parser.add_argument("--judge", metavar="MODEL", help="the judge to test")
    parser.add_argument(
        "--against", metavar="MODEL", help="a second judge to compare it with; scores the whole run again"
    )
    parser.add_argument("--labels", type=Path, metavar="CSV", help="your own pass or fail for some leaves")
    parser.add_argument("--write-labels", type=Path, metavar="CSV", help="only write a blank file for --labels")
    parser.add_argument(
        "--limit", type=_from(1), default=DEFAULT_TRIALS, metavar="N", help="sample N trials (default: %(default)s)"
    )
    parser.add_argument("--leaves", type=_from(1), metavar="N", help="and N leaves of each (default: all)")
    parser.add_argument(
        "--judge-pictures", type=_from(0), metavar="N", help="show a judge at most N pictures (default: as in the run)"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--dry-run", action="store_true", help="show the calls and their cost, and make none")


def run(arguments: Namespace) -> int:
    import json

    from evaluation.records.audit import AUDIT
    from evaluation.scoring.audit.sample import sample
    from evaluation.words import counted
    from harnesses.cli.views.audit import audit_progress, print_audit, print_estimates
    from harnesses.gateway.settings import ModelSettings
    from harnesses.progress.console import plain_console
    from harnesses.runner.audit import estimate, plan_audit, run_audit
    from harnesses.runner.audit_inputs import FinishedRun, read_labels, write_labels
    from tasks.load import load_tasks
    from tasks.spec import Spec

    if not (arguments.judge or arguments.write_labels):
        raise InputError("Name the judge to test with --judge MODEL (see gta-harness audit --help).")
    finished = FinishedRun.read(arguments.folder.expanduser(), load_tasks(arguments.tasks))
    if blank := arguments.write_labels:
        rows = write_labels(
            blank.expanduser(), finished, sample(finished.submissions, arguments.limit), arguments.leaves
        )
        print(f"Wrote {counted(rows, 'row')} to {blank}. Label any of them pass or fail, then audit with --labels.")
        return 0
    plan = plan_audit(
        finished,
        ModelSettings.parse(Spec.parse(arguments.judge)),
        ModelSettings.parse(Spec.parse(arguments.against)) if arguments.against else None,
        read_labels(arguments.labels.expanduser(), finished) if arguments.labels else {},
        limit=arguments.limit,
        most_leaves=arguments.leaves,
        pictures=arguments.judge_pictures,
    )
    console = plain_console()
    if arguments.dry_run:
        estimates = estimate(plan)
        if arguments.json:
            print(json.dumps({"trials": len(plan.sampled), "estimates": [each._asdict() for each in estimates]}))
        else:
            print_estimates(plan, estimates, console)
        return 0
    with audit_progress(plan) as advance:
        audit = run_audit(plan, advance)
    if arguments.json:
        print(audit.model_dump_json(indent=2, ensure_ascii=True))
    else:
        print_audit(audit, console)
        console.print(f"\nEvery wrong verdict, with the judge's reason: {finished.folder / AUDIT}", soft_wrap=True)
    return int(not audit.passed)


def _from(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"expected a whole number from {least}, not {text!r}")
        return int(text)

    return number
