"""From trial records to a summary."""

from collections.abc import Sequence

import numpy as np

from evaluation.records.manifest import Analysis, Manifest
from evaluation.records.trial import TrialRecord
from evaluation.statistics.variance import variance_shares
from evaluation.summary.cells import describe_cell, with_frontier
from evaluation.summary.comparisons import compare_family, order_changes
from evaluation.summary.notes import notes
from evaluation.summary.rounds import describe_rounds, with_leak_caveats
from evaluation.summary.sample import CellTrials, Grid
from evaluation.summary.schema import Comparison, Progress, Share, Summary, VarianceBasis
from tasks.errors import InputError, suggest


def summarize(
    trials: Sequence[TrialRecord], manifest: Manifest | None = None, analysis: Analysis | None = None
) -> Summary:
    """Without a manifest the trials are bare scores from elsewhere. `analysis` overrides the manifest's."""
    analysis = analysis or (manifest.analysis if manifest else Analysis())
    grid = samples_by_cell(trials, manifest, analysis)
    harnesses = list(dict.fromkeys([*(manifest.harnesses if manifest else ()), *(harness for harness, _ in grid)]))
    if analysis.baseline is not None and analysis.baseline not in harnesses:
        raise InputError(f"The baseline {analysis.baseline} is not a harness. {suggest(analysis.baseline, harnesses)}")
    comparisons: list[Comparison] = []
    rounds: list[Progress] = []
    for model in dict.fromkeys(model for _, model in grid):
        samples = [each for each in grid.values() if each.model == model]
        family = compare_family(samples, analysis.baseline)
        progress = describe_rounds(samples, family, manifest.scoring.threshold) if manifest else []
        comparisons += [with_leak_caveats(comparison, progress) for comparison in family]
        rounds += progress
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
    return summary.model_copy(update={"notes": tuple(notes(summary, grid, manifest))})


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
