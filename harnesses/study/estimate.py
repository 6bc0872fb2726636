"""What a run will cost and what it can find, before it starts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from statistics import fmean

from evaluation.records import counts
from evaluation.records.conditions import Budget
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.statistics import ALPHA
from evaluation.statistics.power import fewest_clusters, smallest_difference
from evaluation.summary.pairs import family, loss_pairs
from evaluation.summary.wording import in_points, points
from evaluation.words import counted, listed
from harnesses.gateway.call import Tokens
from harnesses.gateway.settings import ModelSettings

CellKey = tuple[str, str]
"""A harness and a model."""

LONG_REQUEST = 1_000_000
"""Tokens that reach the dearest tier of any price."""


def estimate(
    manifest: Manifest,
    models: Sequence[ModelSettings],
    keys: Iterable[TrialKey],
    records: Iterable[TrialRecord],
    concurrency: int,
) -> list[str]:
    """Sentences on the trials of `keys`, which are still to run. `records` are those that the run folder holds."""
    to_run = Counter((key.harness, key.model) for key in keys)
    settings = {model.label: model for model in models}
    done: dict[CellKey, list[TrialRecord]] = {}
    for record in {record.key: record for record in records}.values():
        if record.score is not None:
            done.setdefault((record.harness, record.model), []).append(record)
    sentences = [*_most(manifest, settings, to_run), *_likely(manifest, settings, to_run, done, concurrency)]
    if to_run and manifest.analysis.stop_early:
        sentences.append("That is for all the trials: --stop-early may spare many of them.")
    return [*sentences, *_detectable(manifest, done)]


def _most(manifest: Manifest, models: Mapping[str, ModelSettings], to_run: Counter[CellKey]) -> Iterator[str]:
    limit = overrun = 0.0
    unknown: dict[str, None] = {}
    for (harness, label), trials in to_run.items():
        entry, model = manifest.harnesses[harness], models[label]
        if not entry.uses_model:
            continue
        if not (entry.controlled and entry.budget):
            unknown[f"{harness} pays for its own model"] = None
        elif not model.priced:
            unknown[f"{label} has no price (give input_price= and output_price=)"] = None
        elif (bound := _trial_bound(entry.budget, model))[0] == inf:
            unknown[f"nothing limits a request to {label} (give --max-cost or context_window=)"] = None
        else:
            limit, overrun = limit + trials * bound[0], overrun + trials * bound[1]
    if unknown:
        yield f"The most that the run can cost is not known: {listed(unknown)}."
    elif to_run:
        last_calls = ", and the call that takes each trial past its limit" * bool(overrun)
        in_all = f" ({_dollars(limit + overrun)} with those)" if 0 < overrun < inf else ""
        judging = " Judging comes on top." * bool(manifest.scoring.judge or manifest.scoring.reviewer)
        user = " The simulated user's replies come on top." * bool(manifest.conditions.user)
        most = f"{_dollars(limit)}{last_calls}{in_all}"
        yield f"The {counted(to_run.total(), 'trial')} to run can cost at most {most}.{judging}{user}"


def _trial_bound(budget: Budget, model: ModelSettings) -> tuple[float, float]:
    """The dollars that a trial's budget allows, and by how much its last call can pass them."""
    if not (price := model.price):
        return inf, 0

    def cost(prompt: int, reply: int) -> float:
        return max(price.cost(Tokens(prompt, reply, cache_write=written)) for written in (0, prompt))

    long = cost(LONG_REQUEST, 0)
    dearest_token = max(long, cost(LONG_REQUEST, LONG_REQUEST) - long) / LONG_REQUEST
    if not dearest_token:
        return 0, 0
    window = model.context_window
    call = cost(window, model.max_tokens or window) if window else inf
    limit = min(budget.max_cost or inf, (budget.max_total_tokens or inf) * dearest_token)
    all_calls = budget.max_model_calls * call if budget.max_model_calls else 0
    return (all_calls, 0) if all_calls <= limit else (limit, min(call, all_calls - limit))


def _likely(
    manifest: Manifest,
    models: Mapping[str, ModelSettings],
    to_run: Counter[CellKey],
    done: Mapping[CellKey, list[TrialRecord]],
    concurrency: int,
) -> Iterator[str]:
    def like(harness: str, model: str) -> list[TrialRecord]:
        """The cell's finished trials. If it has none, those of the other harnesses that call the model."""
        own = done.get((harness, model))
        return own or [each for (_, on), cell in done.items() if on == model for each in cell if each.model_calls]

    samples = {cell: like(*cell) for cell in to_run if cell in done or manifest.harnesses[cell[0]].uses_model}
    if not samples:
        return
    if not all(samples.values()):
        yield "For the likely cost and time, first run a few tasks with --limit, into the same --out."
        return
    seconds = {cell: to_run[cell] * fmean(each.seconds for each in sample) for cell, sample in samples.items()}
    queues = [
        sum(spent for (_, on), spent in seconds.items() if on == label) / model.concurrency
        for label, model in models.items()
        if model.concurrency
    ]
    time = max(sum(seconds.values()) / min(concurrency, to_run.total()), *queues, 0)
    cost = ""
    if all(each.cost_usd is not None for sample in samples.values() for each in sample):
        dollars = sum(to_run[cell] * fmean(map(_full_cost, sample)) for cell, sample in samples.items())
        cost = f"cost about {_dollars(dollars)} and "
    new = list(dict.fromkeys(harness for harness, model in samples if (harness, model) not in done))
    guessed = f", if {listed(new)} {'spends' if len(new) == 1 else 'spend'} as the others do" if new else ""
    so_far = counted(sum(map(len, done.values())), "trial")
    yield f"Going by the {so_far} so far, the rest will {cost}take about {_duration(time)}{guessed}."


def _full_cost(record: TrialRecord) -> float:
    """Replayed calls count too, since the trials to come may have no recording."""
    return counts.dollars(record.model_copy(update={"replayed_usage": None}))


def _detectable(manifest: Manifest, done: Mapping[CellKey, list[TrialRecord]]) -> Iterator[str]:
    analysis = manifest.analysis
    tasks = {
        name: task for name, task in manifest.tasks.items() if analysis.count_similarity or task.kind != "similarity"
    }
    clusters, pairs = len({task.cluster for task in tasks.values()}), family(list(manifest.harnesses), analysis)
    if not pairs or clusters < fewest_clusters(alpha := ALPHA / (len(pairs) + len(loss_pairs(pairs)))):
        return

    def scores(harness: str, model: str) -> dict[str, float]:
        repeats: dict[str, list[float]] = {}
        for record in done.get((harness, model), ()):
            repeats.setdefault(record.task, []).append(record.score or 0)
        return {task: fmean(each) for task, each in repeats.items() if task in tasks}

    sizes = []
    for ours, theirs in ((scores(a, model), scores(b, model)) for model in manifest.models for a, b in pairs):
        sums: dict[str, float] = {}
        for task in (shared := ours.keys() & theirs.keys()):
            sums[tasks[task].cluster] = sums.get(tasks[task].cluster, 0) + ours[task] - theirs[task]
        if shared:
            sizes.append(smallest_difference(list(sums.values()), len(shared), clusters, alpha))
    if sizes:
        least = f"{points(min(sizes))} to " * (points(min(sizes)) != points(max(sizes)))
        yield (
            f"The smallest difference that {counted(len(tasks), 'task')} can detect, four times in five, "
            f"is about {least}{in_points(max(sizes))}."
        )


def _dollars(value: float) -> str:
    return f"${value:,.2f}" if value >= 0.1 or not value else f"${value:.4f}"


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"
