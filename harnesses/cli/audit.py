"""`audit`: test a judge on the work of a finished run."""

import json
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from evaluation.records.audit import AUDIT, Audit
from evaluation.report.terminal import print_blocks
from evaluation.scoring.audit.sample import sample
from evaluation.summary.blocks import Sentence
from evaluation.summary.sections.audit import agreements, audit_finding, probes
from evaluation.words import counted
from harnesses.runner.audit import REPLY_TOKENS, AuditEstimate, AuditPlan, estimate, plan_audit, run_audit
from harnesses.runner.audit_inputs import FinishedRun, write_labels
from harnesses.study.config import AuditConfig
from harnesses.study.values import checked_flags
from mcp_tools.core.terminal import plain_console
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
            _print_estimates(plan, estimates, console)
        return 0
    with _audit_progress(plan) as advance:
        audit = run_audit(plan, advance)
    if arguments.json:
        print(audit.model_dump_json(indent=2, ensure_ascii=True))
    else:
        _print_audit(audit, console)
        console.print(f"\nEvery wrong verdict, with the judge's reason: {finished.folder / AUDIT}", soft_wrap=True)
    return int(not audit.passed)


def _print_estimates(plan: AuditPlan, estimates: Sequence[AuditEstimate], console: Console) -> None:
    console.print(f"The audit would sample {len(plan.sampled):,} of {counted(len(plan.run.submissions), 'trial')}.")
    for place, each in enumerate(estimates):
        whole = ", with scoring the whole run again" if place == plan.rescorer else ""
        took = _took(each.calls, each.input_tokens + each.output_tokens, each.cost_usd, about="about ")
        console.print(f"{each.model}: {took}{whole}.", soft_wrap=True)
    console.print(
        f"This allows up to {REPLY_TOKENS} tokens for a reply, and nothing for reasoning, for asking again, or for the "
        "provider's discount on cached input. --limit and --leaves make the sample smaller.",
        soft_wrap=True,
    )


@contextmanager
def _audit_progress(plan: AuditPlan) -> Iterator[Callable[[], None]]:
    """Shows a bar on a terminal, and yields the function that moves it on by a trial."""
    log = Console(stderr=True)
    if not log.is_terminal:
        yield lambda: None
        return
    with Progress(console=log, transient=True) as bar:
        task = bar.add_task("Asking the judge", total=sum(len(each.assignments) for each in plan.examinees))
        yield lambda: bar.advance(task)


def _print_audit(audit: Audit, console: Console) -> None:
    for table in (probes(audit), *agreements(audit)):
        print_blocks([table], console)
        console.print()
    for line in _findings(audit):
        console.print(line, soft_wrap=True)
    for note in audit.notes:
        console.print(note, style="yellow", soft_wrap=True)
    print_blocks([Sentence(audit_finding(audit), "title")], console)


def _findings(audit: Audit) -> Iterator[str]:
    if unanswered := sum(probe.unanswered for probe in audit.probes):
        yield f"In {unanswered:,} of the wrong cases, the judge's replies held no verdict."
    if audit.verdicts:
        standing = sum(bool(each.survives) for each in audit.verdicts)
        yield f"Verdicts that survive scoring by {audit.rescored_by}: {standing} of {len(audit.verdicts)}."
    for each in audit.verdicts:
        fate = {True: "survives", False: "CHANGES", None: "unknown, since some trials got no score"}[each.survives]
        yield f"  {each.a} and {each.b} on {each.model}: {fate}"
        yield f"    was: {each.before.verdict}\n    now: {each.after.verdict}"
    for model in filter(None, [audit.judge, audit.against]):
        usage = model.usage
        tokens = None if usage.unmetered_calls else usage.input_tokens + usage.output_tokens
        yield f"{model.label} took {_took(usage.calls, tokens, usage.cost_usd)}."


def _took(calls: int, tokens: int | None, cost: float | None, about: str = "") -> str:
    size = "" if tokens is None else f", {about}{tokens:,} tokens"
    price = "cost unknown" if cost is None else f"{about}${cost:,.2f}" if not 0 < cost < 0.005 else "under $0.01"
    return f"{counted(calls, 'call')}{size}, {price}"
