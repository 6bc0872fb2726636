"""Harness against harness on one model, and whether their order holds from model to model."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil
from statistics import fmean

import numpy as np

from evaluation.records.conditions import Analysis
from evaluation.records.faults import is_faulted
from evaluation.statistics import ALPHA, Interval
from evaluation.statistics.paired import TIE, PairedTest, holm, is_within
from evaluation.statistics.power import clusters_needed
from evaluation.statistics.sequential import Look
from evaluation.summary.causes import endings, split_lead
from evaluation.summary.controls import habits, own_tools, terms
from evaluation.summary.costs import cost_verdict, token_difference
from evaluation.summary.pairs import ablated_pairs, family, loss_pairs
from evaluation.summary.robustness import kept_scores
from evaluation.summary.sample import CellTrials, SharedTasks
from evaluation.summary.schema import Caveat, Comparison, Evidence, OrderChange, Stop
from evaluation.summary.stopping import StoppingHistory
from evaluation.summary.validity import WorstCase, settle, strict_lead
from evaluation.summary.wording import in_points, loss_verdict, verdict
from evaluation.words import grouped, listed


class _Paired(SharedTasks):
    def __init__(self, a: CellTrials, b: CellTrials, analysis: Analysis, among: int = 1, of_loss: bool = False) -> None:
        super().__init__(a, b)
        self.wording = loss_verdict if of_loss else verdict
        self.test, self.worst_case = PairedTest(self.clusters, among), WorstCase(a, b, among)
        self.margin = analysis.score_margin
        self.ablated = (a.harness, b.harness) in ablated_pairs(analysis)

    def describe(self, spend_alpha: float, spend_level: float) -> Comparison:
        """The comparison without the test of the scores, whose fields `decide` gives."""
        a, b = self.a, self.b
        return Comparison(
            model=a.model,
            a=a.harness,
            b=b.harness,
            tasks=len(self.tasks),
            clusters=len(self.clusters),
            diff=_mean(self.differences.tolist()),
            wins=int((self.differences >= TIE).sum()),
            ties=int((np.abs(self.differences) < TIE).sum()),
            losses=int((self.differences <= -TIE).sum()),
            spend_a=self.spend(a),
            spend_b=self.spend(b),
            cost=cost_verdict(self, spend_alpha, spend_level),
            token_difference=token_difference(self, spend_level) if self.ablated else None,
            lead_parts=split_lead(self),
        )

    def decide(
        self, p: float, p_adjusted: float, alpha: float, ci: Interval, unadjusted: Interval
    ) -> dict[str, object]:
        decided, equal = p_adjusted <= ALPHA, bool(self.margin and is_within(ci, self.margin))
        needed = None if decided or equal else clusters_needed(self.clusters.sums.tolist(), alpha)
        return {
            "ci": ci,
            "ci_level": 1 - alpha,
            "ci_unadjusted": unadjusted,
            "p": p,
            "p_adjusted": p_adjusted,
            "winner": (self.a if self.clusters.mean > 0 else self.b).harness if decided else None,
            "equal": equal,
            "tasks_needed": needed and ceil(needed * len(self.tasks) / len(self.clusters)),
        }

    def conclude(self, found: Comparison, level: float, family_size: int) -> Comparison:
        """Settles whether the verdict is earned, and puts it in words. The worst case is tested at `level`."""
        a, b, found = self.a, self.b, settle(found, self.worst_case, level, self.margin)
        text, caveats, facts = self.wording(found, family_size, self.margin), list(own_tools(a, b)), []
        if not found.withheld:
            text = " ".join([text, *terms(a, b, share_replies=self.ablated or is_faulted(a.harness))])
            for cause, said in endings(self, found.lead_parts):
                if cause == "reply_cut" and found.winner:
                    caveats.append(Caveat(check="cut replies", text=f"{said} The model's max_tokens= sets that limit."))
                else:
                    facts.append(said)
            facts += habits(a, b, self.tasks)
            if found.winner and (strict := strict_lead(found, a, b)) and strict < abs(found.diff or 0) / 2:
                facts.append(f"By the strict answer rule the lead is {in_points(strict)}.")
        return found.model_copy(update={"verdict": text, "caveats": tuple(caveats), "facts": tuple(facts)})


def compare_family(samples: Sequence[CellTrials], analysis: Analysis) -> tuple[list[Comparison], list[Comparison]]:
    """The comparisons of one model's harnesses, and those of their losses to faults, all corrected together."""
    sides = {sample.harness: sample for sample in samples}
    named = family(list(sides), analysis)
    of_losses = loss_pairs(named)
    among = len(named) + len(of_losses)

    def pairs() -> Iterator[_Paired]:
        """Made afresh for each pass, since all of them together would take memory by the square of the harnesses."""
        yield from (_Paired(sides[a], sides[b], analysis, among) for a, b in named)
        yield from (_Paired(*kept_scores(sides, a, b), analysis, among, of_loss=True) for a, b in of_losses)

    seen, worst = [], []
    for pair in pairs():
        if pair.tasks:
            seen.append(p := pair.test.p)
            worst.append(p if pair.worst_case.is_whole else max(p, pair.worst_case.p))
    corrections = zip(holm(seen), holm(worst), strict=True)
    spend_alpha = ALPHA / max(1, len(seen))
    comparisons = []
    for pair in pairs():
        comparison, level = pair.describe(spend_alpha, spend_alpha), ALPHA
        if pair.tasks:
            test, ((p_adjusted, alpha), (_, level)) = pair.test, next(corrections)
            found = pair.decide(test.p, p_adjusted, alpha, test.interval(alpha), test.interval())
            comparison = comparison.model_copy(update=found)
        comparisons.append(pair.conclude(comparison, level, len(seen)))
    return comparisons[: len(named)], comparisons[len(named) :]


def compare_at_stops(samples: Sequence[CellTrials], course: StoppingHistory, analysis: Analysis) -> list[Comparison]:
    """Each comparison as it stood at its last look, on the tasks that the look saw."""
    sides = {sample.harness: sample for sample in samples}
    seen = cache(lambda harness, clusters: sides[harness].only(course.order.first(clusters)))
    comparisons = []
    for (a, b), looks in course.looks.items():
        last, spend_alpha = looks[-1] if looks else None, ALPHA / len(course.looks)
        clusters = last.clusters if last else 0
        pair = _Paired(seen(a, clusters), seen(b, clusters), analysis)
        stop = Stop(
            outcome=last.outcome if last else None,
            planned_tasks=len(course.order.counted),
            looks=tuple(_evidence(pair, course, look) for look in looks),
        )
        found: dict[str, object] = {"stop": stop}
        if last and pair.tasks:
            p, limit = last.repeated_p, ALPHA if last.outcome == "winner" else 1
            found |= pair.decide(
                p, min(limit, p * ALPHA / last.alpha), last.alpha, last.interval(), last.interval(ALPHA)
            )
        spend_level = course.design.level(last.number, spend_alpha) if last else spend_alpha
        if not stop.outcome:
            pair.worst_case = WorstCase(sides[a], sides[b])
        comparison = pair.describe(spend_alpha, spend_level).model_copy(update=found)
        comparisons.append(pair.conclude(comparison, last.level if last else ALPHA, len(course.looks)))
    return comparisons


def _evidence(pair: _Paired, course: StoppingHistory, look: Look) -> Evidence:
    of_tasks = zip(pair.tasks, pair.differences.tolist(), strict=True)
    seen = [difference for task, difference in of_tasks if course.order.places[task] < look.clusters]
    return Evidence(tasks=len(seen), diff=_mean(seen), ci=look.interval(), p=look.p, level=look.level)


def _mean(differences: Sequence[float]) -> float | None:
    if not differences:
        return None
    return mean if abs(mean := fmean(differences)) >= TIE else 0.0


def order_changes(comparisons: Sequence[Comparison]) -> tuple[OrderChange, ...]:
    pairs = grouped(((each.a, each.b), each) for each in comparisons if not each.withheld)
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
