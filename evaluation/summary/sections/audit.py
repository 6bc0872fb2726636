"""What the last audit of the judge found."""

from collections.abc import Iterator

from evaluation.records.audit import Audit, Survival
from evaluation.summary.blocks import Block, Fold, Link, Names, Quantity, Row, Sentence, Table
from evaluation.summary.sections.findings import Findings
from evaluation.summary.units import MEAN, METRIC, SHARE
from evaluation.words import counted, listed


def audit_finding(audit: Audit) -> str:
    failed = [probe.name for probe in audit.probes if probe.passed is False]
    made = counted(sum(probe.passed is not None for probe in audit.probes), "probe")
    passes, fails = f"passes the {made} that could be made", f"fails {len(failed)} of {made}: {listed(failed, 99)}"
    if not (audit.passed or failed):
        passes = "passed none of the real work, and no check or label shows that it should not have"
    return f"Audited on {counted(audit.trials, 'trial')}, the judge {audit.judge.label} {fails if failed else passes}."


def probes(audit: Audit) -> Table:
    rows: list[Row] = [
        {
            "Probe": probe.name,
            "Result": {None: "not made", True: "passed", False: "FAILED"}[probe.passed],
            "Wrong": Quantity(probe.wrong, out_of=probe.leaves) if probe.leaves else None,
            "The judge is shown": probe.shown,
            "Right score": probe.expected,
        }
        for probe in audit.probes
    ]
    return Table("The judge's probes", rows, "Result")


def audit(run: Findings) -> Iterator[Block]:
    if not (found := run.audit):
        return
    yield Sentence(f"{audit_finding(found)} The audit is of {found.created[:10]}.", "lead")
    yield probes(found)
    links = {trial.dir: Link(trial.key) for trial in run.trials}
    for probe in (probe for probe in found.probes if probe.misses):
        rows: list[Row] = [
            {
                "Task": links.get(miss.dir, miss.task),
                "Checkpoint": miss.checkpoint,
                "Scored": Quantity(miss.score, MEAN),
                "Reason": miss.reason,
            }
            for miss in probe.misses
        ]
        title = f"{probe.name.capitalize()}: {counted(len(rows), 'wrong verdict')}"
        yield Fold(title, [Table(f"Wrong verdicts in {probe.name}", rows)])
    yield from agreements(found)
    if found.verdicts:
        yield Table("Verdicts under another judge", [_survival(run, found, each) for each in found.verdicts], "Verdict")
    if found.judge.name != run.judge:
        yield Sentence(f"The audited judge did not score this run{f': {run.judge} did' if run.judge else ''}.", "note")
    yield from (Sentence(note, "note") for note in found.notes)


def agreements(audit: Audit) -> Iterator[Table]:
    sources = {"checks": "The checks", "labels": "Your labels", "judge": audit.against.label if audit.against else ""}
    rows: list[Row] = [
        {
            "Against": sources[each.source],
            "Leaves": Quantity(each.leaves),
            "Agreement": Quantity(each.share, SHARE, each.share_ci),
            "Kappa": Quantity(each.kappa, METRIC, each.kappa_ci),
            "Judge alone passes": Quantity(each.too_kind),
            "Judge alone fails": Quantity(each.too_harsh),
            "No verdict": Quantity(each.unanswered),
        }
        for each in audit.agreements
    ]
    if rows:
        yield Table("The judge's agreement", rows, "Agreement")


def _survival(run: Findings, audit: Audit, each: Survival) -> Row:
    return {
        **run.group(each.model),
        "Harnesses": Names(each.a, "and", each.b),
        "Verdict": {None: "unknown", True: "survives", False: "changes"}[each.survives],
        "Was": each.before.verdict,
        f"Scored by {audit.rescored_by}": each.after.verdict,
    }
