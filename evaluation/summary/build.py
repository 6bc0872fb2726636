"""From trial records to a summary."""

from collections.abc import Sequence

from evaluation.records.conditions import Analysis
from evaluation.records.faults import is_faulted
from evaluation.records.manifest import Manifest
from evaluation.records.table_plan import TablePlan
from evaluation.records.trial import TrialRecord
from evaluation.summary.ablation import ablations
from evaluation.summary.cells import describe_cell, with_frontier
from evaluation.summary.comparisons import compare_at_stops, compare_family, order_changes
from evaluation.summary.gate import gate
from evaluation.summary.notes import notes
from evaluation.summary.ranks import with_rank_groups
from evaluation.summary.robustness import losses
from evaluation.summary.rounds import describe_rounds
from evaluation.summary.sample import CellTrials, Grid, asked_by, asked_of
from evaluation.summary.savings import savings
from evaluation.summary.schema import Comparison, Progress, Robustness, Summary
from evaluation.summary.spoilage import spoiled
from evaluation.summary.stopping import StoppingHistory, stops_taken
from evaluation.summary.variance import describe_variance
from evaluation.words import grouped


def summarize(
    trials: Sequence[TrialRecord],
    manifest: Manifest | None = None,
    analysis: Analysis | None = None,
    plan: TablePlan | None = None,
) -> Summary:
    """Without a manifest the trials are bare scores, perhaps with a `plan`. `analysis` overrides the manifest's."""
    analysis = analysis or (manifest.analysis if manifest else Analysis())
    grid = dict(samples_by_cell(trials, manifest, analysis, plan))
    harnesses = list(dict.fromkeys([*(manifest.harnesses if manifest else ()), *(harness for harness, _ in grid)]))
    analysis.check_baseline(harnesses)
    comparisons: list[Comparison] = []
    loss_comparisons: list[Comparison] = []
    rounds: list[Progress] = []
    robustness: list[Robustness] = []
    for model in dict.fromkeys(model for _, model in grid):
        samples = [each for each in grid.values() if each.model == model]
        robustness += losses(samples)
        if analysis.stop_early:
            course = StoppingHistory(samples, analysis)
            family = compare_at_stops(samples, course, analysis)
            samples = list(map(course.used, samples))
            grid |= {(sample.harness, model): sample for sample in samples}
        else:
            family, of_losses = compare_family(samples, analysis)
            loss_comparisons += of_losses
        comparisons += family
        rounds += describe_rounds(samples, family, manifest.scoring.threshold) if manifest else []
    cells = with_frontier([describe_cell(sample, manifest) for sample in grid.values()])
    unsettled = {(side, each.model) for each in comparisons if each.withheld for side in (each.a, each.b)}
    clean = {key: sample for key, sample in grid.items() if not is_faulted(sample.harness)}
    settled = {key: sample for key, sample in clean.items() if not (key in unsettled and sample.unknown)}
    variance, spread, basis = describe_variance(settled) or (None, None, None)
    similarity = set() if analysis.count_similarity else {trial.task for trial in trials if trial.kind == "similarity"}
    summary = Summary(
        baseline=analysis.baseline,
        margin=analysis.score_margin,
        cells=with_rank_groups(cells, comparisons),
        comparisons=tuple(comparisons),
        variance=variance,
        spread=spread,
        variance_basis=basis,
        order_changes=order_changes(comparisons),
        rounds=tuple(rounds),
        ablations=tuple(ablations(comparisons, grid, analysis)),
        robustness=tuple(robustness),
        loss_comparisons=tuple(loss_comparisons),
        savings=savings(cells, analysis.seed) if analysis.stop_early else None,
        similarity_tasks=len(similarity),
    )
    checked = None if analysis.fail_if_worse is None else gate(summary, grid, analysis.fail_if_worse / 100, harnesses)
    return summary.model_copy(update={"gate": checked, "notes": tuple(notes(summary, grid, manifest))})


def keeping_stops(trials: Sequence[TrialRecord], manifest: Manifest) -> Analysis:
    """The run's analysis, fixed to the stops that these scores gave.

    Applied afresh to other scores, the rule would drop trials that ran, or await trials that were spared.
    """
    analysis = manifest.analysis
    if not analysis.stop_early:
        return analysis
    return analysis.model_copy(update={"stops": stops_taken(samples_by_cell(trials, manifest, analysis), analysis)})


def samples_by_cell(
    trials: Sequence[TrialRecord], manifest: Manifest | None, analysis: Analysis, plan: TablePlan | None = None
) -> Grid:
    """The cells that have trials, model by model, in the order in which the user named them."""
    cells = grouped(((trial.harness, trial.model), trial) for trial in trials)
    entries = manifest.harnesses if manifest else {}
    harnesses = dict.fromkeys([*entries, *(harness for harness, _ in cells)])
    models = dict.fromkeys([*(manifest.models if manifest else ()), *(model for _, model in cells)])
    reasons = spoiled(trials)
    asked = dict.fromkeys(harnesses, asked_by(plan, trials)) if plan else {h: asked_of(h, manifest) for h in harnesses}
    return {
        (harness, model): CellTrials(
            harness, model, entries.get(harness), own, analysis.count_similarity, asked[harness], reasons
        )
        for model in models
        for harness in harnesses
        if (own := cells.get((harness, model)))
    }
