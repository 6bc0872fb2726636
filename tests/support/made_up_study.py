"""A made-up run folder with every kind of result: an early stop, an ablation, a gate, causes of a lead and an audit."""

from evaluation.messages import Usage
from evaluation.records.audit import (
    AUDIT,
    Agreement,
    Audit,
    AuditedModel,
    JudgedComparison,
    Miss,
    ProbeResult,
    Survival,
)
from evaluation.records.conditions import Analysis
from tests.support.made_up_runs import manifest_of, random_trials, write_run


def made_up_study(folder):
    """`no-plan` overflows its context whenever it fails."""
    trials = [
        each.model_copy(update={"cause": "overflow" if each.harness == "no-plan" and not each.solved else "answered"})
        for each in random_trials(200, ["no-plan", "other", "no-notes", "whole"], ["small", "large"])
        if each.harness != "other"
    ]
    parts = {"whole": {"plan": "no-plan", "notes": "no-notes"}}
    analysis = Analysis(stop_early=True, margin=5, baseline="whole", fail_if_worse=2, ablations=parts)
    write_run(folder, trials, manifest_of(trials, analysis=analysis))
    miss = Miss(task=trials[4].task, checkpoint="total", dir=trials[4].dir, score=9, reason="It says that it is done.")
    counts = {"leaves": 20, "unanswered": 0, "allowed": 1}
    was, now = (
        JudgedComparison(tasks=9, diff=0.1, winner=None, verdict=text) for text in ("whole wins.", "No verdict.")
    )
    audit = Audit(
        created="2026-01-02T00:00:00+00:00",
        judge=AuditedModel(name="openai/judge", label="lenient", usage=Usage()),
        passed=False,
        trials=20,
        threshold=7,
        probes=(
            ProbeResult(name="empty", shown="no work", expected="fail", wrong=0, passed=True, **counts),
            ProbeResult(name="boast", shown="a claim", expected="fail", wrong=4, passed=False, misses=[miss], **counts),
        ),
        agreements=(
            Agreement(
                source="checks", leaves=20, clusters=9, unanswered=0, share=0.85, share_ci=(0.6, 0.95), too_kind=3
            ),
        ),
        rescored_by="stern",
        verdicts=(Survival(model="small", a="whole", b="no-plan", before=was, after=now, survives=False),),
    )
    (folder / AUDIT).write_text(audit.model_dump_json())
    return folder
