"""Plain facts about a whole run or one cell: what the figures cover, and what they leave out."""

from collections import Counter
from collections.abc import Iterator

from evaluation.messages import Usage
from evaluation.records.conditions import ScoringEntry
from evaluation.records.faults import is_faulted
from evaluation.records.manifest import Manifest
from evaluation.records.server_signs import UNKNOWN_STOP
from evaluation.statistics import ALPHA
from evaluation.summary.causes import never_reached_model
from evaluation.summary.sample import Grid
from evaluation.summary.schema import Summary
from evaluation.summary.validity import way_out
from evaluation.words import counted, listed

LARGE_CLUSTER = 0.2
"""A cluster with this share of the tasks gets a note."""


def notes(summary: Summary, grid: Grid, manifest: Manifest | None) -> Iterator[str]:
    yield from _of_cells(summary, grid)
    yield from _of_analysis(summary, grid)
    yield from _of_calls(grid)
    if manifest:
        yield from _of_settings(manifest, grid)
    else:
        yield "These scores were made elsewhere, so model settings, tools and budgets were not held equal here."


def _of_cells(summary: Summary, grid: Grid) -> Iterator[str]:
    several = len(summary.models) > 1
    compared = {(side, each.model) for each in summary.comparisons for side in (each.a, each.b)}
    reasons = {each.withheld for each in summary.comparisons if each.withheld}
    for cell in summary.cells:
        sample = grid[cell.harness, cell.model]
        name = f"{cell.harness} on {cell.model}" if several else cell.harness
        if cell.unscored or cell.spoiled:
            counts = {"unscored": cell.unscored, "spoiled": cell.spoiled}
            lost = listed(f"{n:,} of {counted(cell.trials, 'trial')} {how}" for how, n in counts.items() if n)
            text = f"{name}: {lost}{', too many to show a score' if cell.mostly_unscored else ''}."
            advice = way_out(sample) if sample.unknown and sample.entry else ""
            yield text if not advice or any(advice in reason for reason in reasons) else f"{text} {advice}"
        if cell.missing:
            yield f"{name}: no result for {counted(cell.missing, 'trial')}."
        if any(trial.unmetered_calls for trial in sample.trials):
            yield f"{name}: the provider gave no token counts for some calls, so tokens and cost are unknown."
        if (cell.harness, cell.model) not in compared and (unreached := never_reached_model(sample)):
            yield unreached


def _of_analysis(summary: Summary, grid: Grid) -> Iterator[str]:
    clusters = {task: repeats[0].cluster for sample in grid.values() for task, repeats in sample.scored.items()}
    for name, size in Counter(clusters.values()).most_common(1):
        if size > 1 and size >= LARGE_CLUSTER * len(clusters):
            yield (
                f"The intervals are wide because one cluster, {name}, holds {size:,} of the {len(clusters):,} tasks, "
                "and a cluster counts as one piece of evidence."
            )
    if any(cell.spared or cell.unused for cell in summary.cells):
        yield (
            f"After an early stop, scores{' and GTA metrics' * any(cell.metrics for cell in summary.cells)} are of a "
            "random part of the tasks. The intervals allow for the stop."
        )
    if any(each.ci_level and each.ci_level > 1 - ALPHA for each in summary.comparisons):
        yield "Verdicts allow for the number of comparisons on a model (Holm); their intervals are widened to match."
    if summary.similarity_tasks:
        yield (
            f"Left out of scores and verdicts: {counted(summary.similarity_tasks, 'task')} scored by likeness to a "
            "reference, not by correctness. --count-similarity counts them."
        )
    if summary.baseline and (lacking := sorted(m for m in summary.models if (summary.baseline, m) not in grid)):
        yield f"The baseline {summary.baseline} has no trials on {listed(lacking)}, so nothing is compared there."
    clean_cells = sum(not is_faulted(harness) for harness, _ in grid)
    if (basis := summary.variance_basis) and len(basis.harnesses) * len(basis.models) < clean_cells:
        yield f"The grid has gaps, so variance is split over {listed(basis.harnesses)} on {listed(basis.models)}."


def _of_calls(grid: Grid) -> Iterator[str]:
    trials = [trial for sample in grid.values() for trial in sample.trials]
    signs = Counter((trial.model, sign) for trial in trials for sign in trial.conduct.server_signs)
    for (model, sign), count in sorted(signs.items()):
        if sign.startswith(UNKNOWN_STOP):
            word = sign.removeprefix(UNKNOWN_STOP)
            yield f"{model}: in {counted(count, 'trial')} a reply ended with {word!r}, which counts as a normal end."
    if replayed := [trial.replayed_usage for trial in trials if trial.replayed_usage]:
        saved, calls = sum(replayed, Usage()), sum(trial.model_calls for trial in trials)
        dollars = f" and ${saved.cost_usd:,.{2 if saved.cost_usd >= 1 else 4}f}" if saved.cost_usd else ""
        yield (
            f"Recorded replies answered {saved.calls:,} of {counted(calls, 'model call')}, which saved "
            f"{counted(saved.input_tokens + saved.output_tokens, 'token')}{dollars}. Trials are charged for them."
        )


def _of_settings(manifest: Manifest, grid: Grid) -> Iterator[str]:
    if idle := [harness for harness in manifest.harnesses if all(harness != ran for ran, _ in grid)]:
        yield f"No trials yet for {listed(idle)}."
    if (threshold := manifest.scoring.threshold) != ScoringEntry().threshold:
        yield f"A checkpoint passes above {threshold:g} here, and above {ScoringEntry().threshold:g} in GTA."
    if manifest.left_out:
        yield f"{counted(len(manifest.left_out), 'task')} could not run: {listed(manifest.left_out)}."
    if manifest.missing_tools and any(task.tools is None for task in manifest.tasks.values()):
        yield f"Tasks that offer every tool ran without {listed(manifest.missing_tools)}."
