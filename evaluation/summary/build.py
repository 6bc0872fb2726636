"""From trial records to a summary."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from evaluation.records.manifest import Analysis, Manifest, ScoringEntry
from evaluation.records.trial import TrialRecord
from evaluation.statistics import ALPHA
from evaluation.statistics.variance import variance_shares
from evaluation.summary.cells import describe_cell, with_frontier
from evaluation.summary.comparisons import compare_family, order_changes
from evaluation.summary.rounds import describe_rounds
from evaluation.summary.sample import CellTrials
from evaluation.summary.schema import Share, Summary, VarianceBasis
from evaluation.words import counted, listed
from tasks.errors import InputError, suggest

Grid = Mapping[tuple[str, str], CellTrials]


def summarize(
    trials: Sequence[TrialRecord], manifest: Manifest | None = None, analysis: Analysis | None = None
) -> Summary:
    """Without a manifest the trials are bare scores from elsewhere. `analysis` overrides the manifest's."""
    analysis = analysis or (manifest.analysis if manifest else Analysis())
    grid = samples_by_cell(trials, manifest, analysis)
    harnesses = list(dict.fromkeys([*(manifest.harnesses if manifest else ()), *(harness for harness, _ in grid)]))
    if analysis.baseline is not None and analysis.baseline not in harnesses:
        raise InputError(f"The baseline {analysis.baseline} is not a harness. {suggest(analysis.baseline, harnesses)}")
    comparisons, rounds = [], []
    for model in dict.fromkeys(model for _, model in grid):
        samples = [each for each in grid.values() if each.model == model]
        comparisons += (family := compare_family(samples, analysis.baseline))
        rounds += describe_rounds(samples, family, manifest.scoring.threshold) if manifest else []
    variance, basis = _variance(grid)
    similarity = set() if analysis.count_similarity else {trial.task for trial in trials if trial.kind == "similarity"}
    summary = Summary(
        baseline=analysis.baseline,
        cells=with_frontier([describe_cell(sample, manifest) for sample in grid.values()]),
        comparisons=tuple(comparisons),
        variance=variance,
        variance_basis=basis,
        order_changes=order_changes(comparisons),
        rounds=tuple(rounds),
        similarity_tasks=len(similarity),
    )
    return summary.model_copy(update={"notes": tuple(_notes(summary, grid, manifest))})


def samples_by_cell(trials: Sequence[TrialRecord], manifest: Manifest | None, analysis: Analysis) -> Grid:
    """The cells that have trials, model by model, in the order in which the user named them."""
    cells: dict[tuple[str, str], list[TrialRecord]] = {}
    for trial in trials:
        cells.setdefault((trial.harness, trial.model), []).append(trial)
    entries = manifest.harnesses if manifest else {}
    harnesses = dict.fromkeys([*entries, *(harness for harness, _ in cells)])
    models = dict.fromkeys([*(manifest.models if manifest else ()), *(model for _, model in cells)])
    return {
        (harness, model): CellTrials(
            harness, model, entries.get(harness), cells[harness, model], analysis.count_similarity
        )
        for model in models
        for harness in harnesses
        if (harness, model) in cells
    }


def _variance(grid: Grid) -> tuple[dict[str, Share] | None, VarianceBasis | None]:
    harnesses, models = _complete_part([key for key, sample in grid.items() if sample.scores])
    if len(harnesses) < 2 or len(models) < 2:
        return None, None
    samples = [grid[harness, model] for harness in harnesses for model in models]
    tasks = [task for task in samples[0].scores if all(task in sample.scores for sample in samples)]
    scores = np.array([[sample.scores[task] for sample in samples] for task in tasks])
    shares = tasks and variance_shares(scores.reshape(-1, len(harnesses), len(models)), samples[0].cluster_names(tasks))
    if not shares:
        return None, None
    basis = VarianceBasis(harnesses=tuple(harnesses), models=tuple(models), tasks=len(tasks))
    return {source: Share(share=share, ci=ci) for source, (share, ci) in shares.items()}, basis


def _complete_part(cells: Sequence[tuple[str, str]]) -> tuple[list[str], list[str]]:
    """Harnesses and models that all meet, found by dropping the emptiest row or column until no cell is missing."""
    while True:
        axes = [list(dict.fromkeys(cell[axis] for cell in cells)) for axis in (0, 1)]
        if len(cells) == len(axes[0]) * len(axes[1]):
            return axes[0], axes[1]
        _, axis, name = min(
            (sum(cell[axis] == name for cell in cells) / len(axes[1 - axis]), axis, name)
            for axis in (0, 1)
            for name in axes[axis]
        )
        cells = [cell for cell in cells if cell[axis] != name]


def _notes(summary: Summary, grid: Grid, manifest: Manifest | None) -> Iterator[str]:
    models = {model for _, model in grid}
    for cell in summary.cells:
        name = f"{cell.harness} on {cell.model}" if len(models) > 1 else cell.harness
        if cell.unscored:
            shown = ", too many to show a score" if cell.mostly_unscored else ""
            yield f"{name}: {cell.unscored:,} of {counted(cell.trials, 'trial')} unscored{shown}."
        if cell.missing:
            yield f"{name}: no result for {counted(cell.missing, 'trial')}."
        if any(trial.unmetered_calls for trial in grid[cell.harness, cell.model].trials):
            yield f"{name}: the provider gave no token counts for some calls, so tokens and cost are unknown."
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
