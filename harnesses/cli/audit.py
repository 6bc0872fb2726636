"""`audit`: test a judge on the work of a finished run."""

import json
from argparse import Namespace

from evaluation.records.audit import AUDIT
from evaluation.scoring.audit.sample import sample
from evaluation.words import counted
from harnesses.cli.views.audit import audit_progress, print_audit, print_estimates
from harnesses.progress.console import plain_console
from harnesses.runner.audit import estimate, plan_audit, run_audit
from harnesses.runner.audit_inputs import FinishedRun, write_labels
from harnesses.study.config import AuditConfig
from harnesses.study.values import checked_flags
from tasks.errors import InputError
from tasks.load import load_tasks


def run(arguments: Namespace) -> int:
    given = checked_flags(AuditConfig, arguments)
    if not (given.judge or given.write_labels):
        raise InputError("Name the judge to test with --judge MODEL (see gta-harness audit --help).")
    finished = FinishedRun.read(arguments.folder.expanduser(), load_tasks(given.tasks))
    if blank := given.write_labels:
        rows = write_labels(blank, finished, sample(finished.submissions, given.limit), given.leaves)
        print(f"Wrote {counted(rows, 'row')} to {blank}. Label any of them pass or fail, then audit with --labels.")
        return 0
    plan = plan_audit(finished, given)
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
