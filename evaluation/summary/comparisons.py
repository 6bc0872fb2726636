"""Harness against harness on one model, and whether their order holds from model to model."""

from collections.abc import Sequence
from itertools import combinations
from math import ceil

import numpy as np

from evaluation.statistics import ALPHA
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.paired import TIE, PairedTest, holm
from evaluation.statistics.power import clusters_needed
from evaluation.summary.causes import cause_caveats, split_lead
from evaluation.summary.controls import control_check
from evaluation.summary.sample import CellTrials
from evaluation.summary.schema import Comparison, OrderChange
from evaluation.summary.wording import verdict
from evaluation.words import listed


def compare_family(samples: Sequence[CellTrials], baseline: str | None) -> list[Comparison]:
    """Every pair of one model's harnesses, or each of them against the baseline, corrected together."""
    if baseline is None:
        pairs = list(combinations(samples, 2))
    else:
        pairs = [(a, b) for b in samples if b.harness == baseline for a in samples if a is not b]
    paired = [_pair(a, b) for a, b in pairs]
    corrections = holm([test.p for _, test in paired if test])
    remaining = iter(corrections)
    decided = [_decide(comparison, test, *next(remaining)) if test else comparison for comparison, test in paired]
    return [each.model_copy(update={"verdict": verdict(each, len(corrections))}) for each in decided]


def _pair(a: CellTrials, b: CellTrials) -> tuple[Comparison, PairedTest | None]:
    shared = [task for task in a.scores if task in b.scores]
    differences = np.array([a.scores[task] - b.scores[task] for task in shared])
    clusters = Clusters.of(differences, a.cluster_names(shared))
    parts = split_lead(a, b, shared)
    comparison = Comparison(
        model=a.model,
        a=a.harness,
        b=b.harness,
        tasks=len(shared),
        clusters=len(clusters),
        wins=int((differences >= TIE).sum()),
        ties=int((np.abs(differences) < TIE).sum()),
        losses=int((differences <= -TIE).sum()),
        spend_a=a.spend([a.scored[task] for task in shared]),
        spend_b=b.spend([b.scored[task] for task in shared]),
        caveats=(*cause_caveats(a, b, shared, parts), *control_check(a, b, shared)),
        lead_parts=parts,
    )
    return comparison, PairedTest(clusters) if shared else None


def _decide(comparison: Comparison, test: PairedTest, p_adjusted: float, alpha: float) -> Comparison:
    differences = test.differences
    diff = differences.mean if abs(differences.mean) >= TIE else 0.0
    decided = p_adjusted <= ALPHA
    needed = None if decided else clusters_needed(differences.sums.tolist(), alpha)
    return comparison.model_copy(
        update={
            "diff": diff,
            "ci": test.interval(alpha),
            "ci_level": 1 - alpha,
            "ci_unadjusted": test.interval(),
            "p": test.p,
            "p_adjusted": p_adjusted,
            "winner": (comparison.a if diff > 0 else comparison.b) if decided else None,
            "tasks_needed": needed and ceil(needed * comparison.tasks / comparison.clusters),
        }
    )


def order_changes(comparisons: Sequence[Comparison]) -> tuple[OrderChange, ...]:
    pairs: dict[tuple[str, str], list[Comparison]] = {}
    for comparison in comparisons:
        pairs.setdefault((comparison.a, comparison.b), []).append(comparison)
    changes = []
    for (a, b), across in pairs.items():
        a_leads = tuple(each.model for each in across if (each.diff or 0) > 0)
        b_leads = tuple(each.model for each in across if (each.diff or 0) < 0)
        if a_leads and b_leads:
            confirmed = {a, b} <= {each.winner for each in across}
            text = (
                f"The order {'changes' if confirmed else 'may change'} with the model: {a} leads on {listed(a_leads)}, "
                f"and {b} on {listed(b_leads)}{'' if confirmed else ', though chance could explain the reversal'}."
            )
            changes.append(
                OrderChange(a=a, b=b, a_leads_on=a_leads, b_leads_on=b_leads, confirmed=confirmed, text=text)
            )
    return tuple(changes)
