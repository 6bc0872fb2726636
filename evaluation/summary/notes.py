"""What a reader must know of a whole run or of one cell, beside the verdicts."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from evaluation.messages import Usage
from evaluation.records.manifest import Manifest, ScoringEntry
from evaluation.statistics import ALPHA
from evaluation.summary.causes import never_reached_model
from evaluation.summary.sample import CellTrials, Grid
from evaluation.summary.schema import Summary
from evaluation.summary.server_notes import server_notes
from evaluation.words import counted, listed

LARGE_SPREAD = 2
"""This much spread between the judge's samples of one leaf, out of 10, gets a note."""
LARGE_CLUSTER = 0.2
"""A cluster with this share of the tasks gets a note."""
AUDIT = "`gta-harness audit` tests the judge."


def notes(summary: Summary, grid: Grid, manifest: Manifest | None) -> Iterator[str]:
    yield from server_notes(grid)
    models = summary.models
    for cell in summary.cells:
        sample = grid[cell.harness, cell.model]
        name = f"{cell.harness} on {cell.model}" if len(models) > 1 else cell.harness
        if cell.unscored:
            shown = ", too many to show a score" if cell.mostly_unscored else ""
            yield f"{name}: {cell.unscored:,} of {counted(cell.trials, 'trial')} unscored{shown}."
        if cell.missing:
            yield f"{name}: no result for {counted(cell.missing, 'trial')}."
        if any(trial.unmetered_calls for trial in sample.trials):
            yield f"{name}: the provider gave no token counts for some calls, so tokens and cost are unknown."
        compared = any(each.model == cell.model and cell.harness in (each.a, each.b) for each in summary.comparisons)
        if not compared and (unreached := never_reached_model(sample)):
            yield unreached
        if (spread := cell.metrics.get("Judge spread", 0)) >= LARGE_SPREAD:
            yield f"{name}: the judge's scores of the same leaf lie {spread:.1f} of 10 apart on average. {AUDIT}"
        if cell.score and (earned := _earned_for_nothing(sample)):
            yield (
                f"{name} does no work, yet the judge gave it {earned:.1f} of 10 on average, "
                f"so the judge's other scores may be too high. {AUDIT}"
            )
    if large := _large_cluster(grid):
        yield large
    if any(cell.spared or cell.unused for cell in summary.cells):
        yield (
            f"After an early stop, scores{' and GTA metrics' * any(cell.metrics for cell in summary.cells)} are of a "
            "random part of the tasks. The intervals allow for the stop; a lead that caused one tends to run high."
        )
    if any(each.ci_level and each.ci_level > 1 - ALPHA for each in summary.comparisons):
        yield "Verdicts allow for the number of comparisons on a model (Holm); their intervals are widened to match."
    if summary.similarity_tasks:
        yield (
            f"Left out of scores and verdicts: {counted(summary.similarity_tasks, 'task')} scored by likeness to a "
            "reference, not by correctness. --count-similarity counts them."
        )
    if summary.baseline and (lacking := sorted(model for model in models if (summary.baseline, model) not in grid)):
        yield f"The baseline {summary.baseline} has no trials on {listed(lacking)}, so nothing is compared there."
    if basis := summary.variance_basis:
        if len(basis.harnesses) * len(basis.models) < len(grid):
            yield f"The grid has gaps, so variance is split over {listed(basis.harnesses)} on {listed(basis.models)}."
    elif len(models) > 1:
        yield "Variance is not split: that takes two harnesses on the same two models and tasks, and scores that vary."
    trials = [trial for sample in grid.values() for trial in sample.trials]
    if replayed := [trial.replayed_usage for trial in trials if trial.replayed_usage]:
        saved, calls = sum(replayed, Usage()), sum(trial.model_calls for trial in trials)
        dollars = f" and ${saved.cost_usd:,.{2 if saved.cost_usd >= 1 else 4}f}" if saved.cost_usd else ""
        yield (
            f"Recorded replies answered {saved.calls:,} of {counted(calls, 'model call')}, which saved "
            f"{counted(saved.input_tokens + saved.output_tokens, 'token')}{dollars}. Trials are charged for them."
        )
    if manifest is None:
        yield "These are bare scores: whether model settings, tools and budgets were equal could not be checked."
        return
    if idle := [harness for harness in manifest.harnesses if all(harness != ran for ran, _ in grid)]:
        yield f"No trials yet for {listed(idle)}."
    if (threshold := manifest.scoring.threshold) != ScoringEntry().threshold:
        yield f"A checkpoint passes above {threshold:g} here: the success rates do not compare with GTA's."
    if manifest.left_out:
        yield f"{counted(len(manifest.left_out), 'task')} could not run: {listed(manifest.left_out)}."
    if manifest.missing_tools and any(task.tools is None for task in manifest.tasks.values()):
        yield f"Tasks that offer every tool ran without {listed(manifest.missing_tools)}."


def _earned_for_nothing(sample: CellTrials) -> float | None:
    """The mean of the leaves that the judge scored for `noop`. A check that passes empty work is not the judge's."""
    if not (sample.entry and sample.entry.name == "noop"):
        return None
    grades = (trial.grade for trial in sample.eligible if trial.grade)
    marks = [grade.leaves[leaf] for grade in grades for leaf in grade.judged if leaf in grade.leaves]
    return fmean(marks) if marks and fmean(marks) >= 0.05 else None


def _large_cluster(grid: Grid) -> str | None:
    clusters = {task: repeats[0].cluster for sample in grid.values() for task, repeats in sample.scored.items()}
    for name, size in Counter(clusters.values()).most_common(1):
        if size > 1 and size >= LARGE_CLUSTER * len(clusters):
            return (
                f"The intervals are wide because one cluster, {name}, holds {size:,} of the {len(clusters):,} tasks, "
                "and a cluster counts as one piece of evidence."
            )
    return None
