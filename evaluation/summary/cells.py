"""The figures of one harness on one model."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from evaluation.metrics import gta_metrics, metrics_by_scenario
from evaluation.records.counts import known_total
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialRecord
from evaluation.records.uses import added_by
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.means import mean_interval, pass_all_k, pass_at_k
from evaluation.summary.causes import cause_of, failure, logged_failure
from evaluation.summary.sample import CellTrials, by_task, task_mean, tokens
from evaluation.summary.schema import Cell, Mean, Passes, Spend, Use
from evaluation.words import grouped

CURVE_POINTS = 60
LARGEST_K = 10


def describe_cell(sample: CellTrials, manifest: Manifest | None) -> Cell:
    trials = sample.trials
    scenarios = grouped((repeats[0].scenario, task) for task, repeats in sample.scored.items() if repeats[0].scenario)
    # Spend is over the trials behind the score; without a score, over those that an outage did not cut short.
    spent_on = sample.scored or by_task(t for t in trials if t.status != "infra_error" or t.agent_status)
    metrics = gta_metrics(trials, manifest) if manifest else {}
    by_scenario = metrics_by_scenario(trials, manifest) if manifest else {}
    missing, spared = _not_run(sample)
    caused = any(trial.cause for trial in trials)
    paid = [*trials, *sample.unused]
    return Cell(
        **dict(_mean(Clusters.numbered(sample.means["score"], sample.numbers), sample.alpha)),
        harness=sample.harness,
        model=sample.model,
        trials=len(trials),
        unscored=sum(trial.score is None for trial in trials),
        spoiled=sum(trial.key in sample.spoiled for trial in trials) if sample.spoiled else 0,
        missing=missing,
        spared=spared,
        unused=len(sample.unused),
        metrics={name: metric.value for name, metric in metrics.items()},
        answer_rules=_answer_rules(trials, manifest) if manifest else (),
        metric_tasks={name: metric.tasks for name, metric in metrics.items()},
        passes=_passes(sample),
        no_work=_no_work(sample),
        spend=Spend(**{name: task_mean(spent_on.values(), measure) for name, measure in sample.measures.items()}),
        total_cost_usd=known_total(trial.cost_usd for trial in paid) if "cost_usd" in sample.measures else None,
        judge_cost_usd=known_total(trial.judge_usage.cost_usd for trial in paid if trial.judge_usage),
        review_cost_usd=known_total(trial.review_usage.cost_usd for trial in paid if trial.review_usage),
        user_cost_usd=known_total(trial.user_usage.cost_usd for trial in paid if trial.user_usage),
        solved_within=_solved_within(sample),
        failures=Counter(filter(None, map(failure if manifest else logged_failure, sample.eligible)))
        if manifest or caused
        else {},
        causes=Counter(map(cause_of, sample.eligible)) if caused or (sample.entry and sample.entry.budget) else {},
        uses={
            name: Use(trials=sum(name in t.uses for t in trials), times=sum(t.uses.get(name, 0) for t in trials))
            for names in (added_by(sample.entry).values() if sample.entry else ())
            for name in names
        },
        scenarios={name: _mean(sample.clusters(tasks), sample.alpha) for name, tasks in sorted(scenarios.items())},
        scenario_metrics={
            scenario: {name: metric.value for name, metric in figures.items()}
            for scenario, figures in by_scenario.items()
        },
    )


def _answer_rules(trials: Sequence[TrialRecord], manifest: Manifest) -> tuple[str, ...]:
    grades = (trial.grade for trial in trials if trial.kind == "answer" and trial.grade)
    return tuple(sorted({grade.rule or manifest.scoring.answer_rule for grade in grades}))


def with_frontier(cells: Sequence[Cell]) -> tuple[Cell, ...]:
    """Marks the cells on the Pareto frontier of score against each measure of spend."""
    frontier: list[list[str]] = [[] for _ in cells]
    for measure in ("tokens", "cost_usd", "seconds"):
        points = {
            index: (spend, cell.shown_score)
            for index, cell in enumerate(cells)
            if cell.shown_score is not None and (spend := getattr(cell.spend, measure)) is not None
        }
        for index, point in points.items():
            if not any(other != point and other[0] <= point[0] and other[1] >= point[1] for other in points.values()):
                frontier[index].append(measure)
    return tuple(cell.model_copy(update={"frontier": tuple(on)}) for cell, on in zip(cells, frontier, strict=True))


def _mean(scores: Clusters, alpha: float) -> Mean:
    if not scores:
        return Mean(tasks=0, clusters=0, score=None, ci=None)
    return Mean(tasks=int(scores.sizes.sum()), clusters=len(scores), score=scores.mean, ci=mean_interval(scores, alpha))


def _not_run(sample: CellTrials) -> tuple[int, int]:
    """The trials that the run asks for and lacks: those that are missing, and those that an early stop spared."""
    # Results from elsewhere come once, however often the run's own trials are repeated.
    repeats = sample.asked.repeats or 1
    ended = (*sample.trials, *sample.unused) if sample.asked.tasks else ()
    done = Counter(trial.task for trial in ended if trial.repeat < repeats)
    lacking = {task: repeats - done[task] for task in sample.asked.tasks}
    missing = sum(count for task, count in lacking.items() if sample.needed is None or task in sample.needed)
    return missing, sum(lacking.values()) - missing


def _solvable(sample: CellTrials) -> list[list[TrialRecord]]:
    unsolvable = {trial.task for trial in sample.eligible if trial.solved is None and trial.score is not None}
    return [repeats for task, repeats in sample.scored.items() if task not in unsolvable]


def _passes(sample: CellTrials) -> tuple[Passes, ...]:
    if (most := max(map(len, tasks := _solvable(sample)), default=0)) < 2:
        return ()
    counts = [(sum(bool(trial.solved) for trial in repeats), len(repeats), repeats[0].cluster) for repeats in tasks]
    passes = []
    for k in sorted({*range(1, min(most, LARGEST_K) + 1), most}):
        enough = [(solved, repeats) for solved, repeats, _ in counts if repeats >= k]
        clusters = [cluster for _, repeats, cluster in counts if repeats >= k]
        any_of = Clusters.of([pass_at_k(*task, k) for task in enough], clusters)
        all_of = Clusters.of([pass_all_k(*task, k) for task in enough], clusters)
        passes.append(
            Passes(
                k=k,
                tasks=len(enough),
                pass_at_k=any_of.mean,
                pass_at_k_ci=mean_interval(any_of, sample.alpha),
                pass_all_k=all_of.mean,
                pass_all_k_ci=mean_interval(all_of, sample.alpha),
            )
        )
    return tuple(passes)


def _no_work(sample: CellTrials) -> float | None:
    earned = {trial.task: trial.grade.no_work for trial in sample.eligible if trial.grade and trial.grade.no_work}
    return fmean([earned.get(task, 0) for task in sample.scored]) if earned else None


def _solved_within(sample: CellTrials) -> tuple[tuple[int, float], ...]:
    tasks = _solvable(sample) if "tokens" in sample.measures else []
    trials = [(tokens(trial), bool(trial.solved) / len(repeats)) for repeats in tasks for trial in repeats]
    if not trials or any(spent is None for spent, _ in trials):
        return ()
    spent, solved = np.array(sorted(trials)).T
    steps = np.unique(np.append(spent[solved > 0], spent[-1]))
    steps = steps[np.linspace(0, len(steps) - 1, min(len(steps), CURVE_POINTS)).round().astype(int)]
    shares = np.cumsum(solved)[np.searchsorted(spent, steps, side="right") - 1] / len(tasks)
    return tuple((int(step), round(float(share), 6)) for step, share in zip(steps, shares, strict=True))
