"""`audit`: test a judge on the work of a finished run."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from harnesses.study.config import Folder
from harnesses.study.values import checked_flags
from mcp_tools.core.flags import Settings, add_flags, flag
from tasks.errors import InputError


class AuditFlags(Settings):
    tasks: str = flag(..., "the suite that it was run with", "T")
    judge: str | None = flag(None, "the judge to test", "MODEL")
    against: str | None = flag(None, "a second judge to compare it with; scores the whole run again", "MODEL")
    labels: Folder | None = flag(None, "your own pass or fail for some leaves", "CSV")
    write_labels: Folder | None = flag(None, "only write a blank file for --labels", "CSV")
    limit: int = flag(50, "sample N trials", "N", ge=1)
    leaves: int | None = flag(None, "and N leaves of each (default: all)", "N", ge=1)
    judge_pictures: int | None = flag(None, "show a judge at most N pictures (default: as in the run)", "N", ge=0)
    dry_run: bool = flag(False, "show the calls and their cost, and make none")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a run folder")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_flags(parser, AuditFlags)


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

    given = checked_flags(AuditFlags, arguments)
    if not (given.judge or given.write_labels):
        raise InputError("Name the judge to test with --judge MODEL (see gta-harness audit --help).")
    finished = FinishedRun.read(arguments.folder.expanduser(), load_tasks(given.tasks))
    if blank := given.write_labels:
        rows = write_labels(blank, finished, sample(finished.submissions, given.limit), given.leaves)
        print(f"Wrote {counted(rows, 'row')} to {blank}. Label any of them pass or fail, then audit with --labels.")
        return 0
    plan = plan_audit(
        finished,
        ModelSettings.parse(Spec.parse(str(given.judge))),
        ModelSettings.parse(Spec.parse(given.against)) if given.against else None,
        read_labels(given.labels, finished) if given.labels else {},
        limit=given.limit,
        most_leaves=given.leaves,
        pictures=given.judge_pictures,
    )
    console = plain_console()
    if given.dry_run:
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
