"""Splits variance between harness and model, over the largest part of the grid found to have no missing cell."""

from collections.abc import Sequence

import numpy as np

from evaluation.statistics.variance import split_variance
from evaluation.summary.sample import Grid, on_tasks
from evaluation.summary.schema import Estimate, Share, Spread, VarianceBasis
from evaluation.summary.wording import in_points, points


def describe_variance(grid: Grid) -> tuple[dict[str, Share], Spread, VarianceBasis] | None:
    harnesses, models = _complete_part([key for key, sample in grid.items() if sample.scores])
    if len(harnesses) < 2 or len(models) < 2:
        return None
    samples = [grid[harness, model] for harness in harnesses for model in models]
    tasks = sorted(set(samples[0].scores).intersection(*(sample.scores for sample in samples)))
    scores = np.column_stack([on_tasks(sample.scores, tasks, 0) for sample in samples])
    split = tasks and split_variance(scores.reshape(-1, len(harnesses), len(models)), samples[0].cluster_names(tasks))
    if not split:
        return None
    shares = {source: Share(share=share, ci=ci) for source, (share, ci) in split.shares.items()}
    harness, model = (Estimate(value=value, ci=ci) for value, ci in (split.harness_gap, split.model_gap))
    basis = VarianceBasis(harnesses=tuple(harnesses), models=tuple(models), tasks=len(tasks))
    return shares, _spread(harness, model), basis


def _spread(harness: Estimate, model: Estimate) -> Spread:
    ratio = harness.value / model.value if model.value else None
    text = (
        f"Changing the harness moves the score by about {in_points(harness.value)} (95% interval "
        f"{points(harness.ci[0])} to {points(harness.ci[1])}), and changing the model by {points(model.value)} "
        f"({points(model.ci[0])} to {points(model.ci[1])})"
    )
    if ratio:
        more, times = ("harness", ratio) if ratio > 1 else ("model", 1 / ratio)
        overlap = harness.ci[0] <= model.ci[1] and model.ci[0] <= harness.ci[1]
        text += f": here the {more} matters {times:,.1f} times as much{', though the intervals overlap' * overlap}"
    return Spread(harness=harness, model=model, ratio=ratio, text=f"{text}.")


def _complete_part(cells: Sequence[tuple[str, str]]) -> tuple[list[str], list[str]]:
    """Harnesses and models with no missing cell, found by dropping the emptiest row or column in turn."""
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
