"""The score that a log of Inspect AI reports: its scorer, and the way that its epochs are reduced."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isclose, isnan
from pathlib import Path
from statistics import fmean
from typing import Any

from evaluation.importers.attempts import check_scorer, note_other_scorers
from evaluation.importers.inspect_samples import Json, Sample, values
from evaluation.records.counts import known_total
from evaluation.words import grouped
from tasks.errors import InputError

MEANS = ("accuracy", "mean")


@dataclass(frozen=True)
class Scoring:
    name: str | None
    """A key of a sample's scores. None when the log has no score."""
    options: Mapping[str, Any]
    """The scorer's arguments."""
    reducer: str | None
    """None where a sample's score is the mean of its epochs, which are then its repeats."""
    samples: Sequence[Sample]


def scoring_of(path: Path, log: Json, samples: Sequence[Sample], chosen: str | None, notes: list[str]) -> Scoring:
    """By the chosen scorer, or else by the log's headline."""
    names = list(dict.fromkeys(name for sample in samples for name in sample.scores))
    if not names:
        return Scoring(None, {}, None, samples)
    check_scorer(path, chosen, names)
    results, declared = log.get("results") or {}, log["eval"].get("headline_metric")
    headline, reported = results.get("headline") or declared or {}, results.get("scores") or []
    entry: Json = next((each for each in reported if _fits(each, headline)), reported[0] if reported else {})
    name = chosen or _name(entry or {"scorer": headline.get("scorer"), "name": headline.get("score")}, names)
    if chosen:
        entry = next((each for each in (entry, *reported) if each and _name(each, names) == name), {})
    elif not declared:
        note_other_scorers(name, names, notes)
    scorer = entry.get("scorer") or name
    reduced = _reduced(log, scorer, entry.get("reducer"), samples)
    options = entry.get("params") or _options(log, name)
    scoring = Scoring(name, options, entry["reducer"] if reduced else None, reduced or samples)
    if reduced and len(reduced) < len(samples):
        notes.append(f"A task's epochs count as one trial, with the score of Inspect's reducer {scoring.reducer}.")
    if not chosen and "replaced" not in log:
        _check_metric(path, scoring, entry.get("metrics") or {}, headline.get("metric"), notes)
    return scoring


def _fits(entry: Json, headline: Json) -> bool:
    found = {"scorer": entry.get("scorer"), "score": entry.get("name"), "reducer": entry.get("reducer")}
    has_metric = headline.get("metric") in (None, *(entry.get("metrics") or ()))
    return has_metric and all(headline.get(key) in (None, value) for key, value in found.items())


def _name(entry: Json, names: Sequence[str]) -> str:
    scorer, score = entry.get("scorer"), entry.get("name")
    exact = (name for name in (f"{scorer}.{score}", scorer, score) if name in names)
    partial = (name for name in names if name.startswith(f"{scorer}.") or (not scorer and name.endswith(f".{score}")))
    return str(next(exact, None) or next(partial, names[0]))


def _options(log: Json, name: str) -> Json:
    for scorer in log["eval"].get("scorers") or ():
        if f"{name}.".startswith(f"{scorer.get('score_name') or scorer['name'].rpartition('/')[2]}."):
            return scorer.get("options") or {}
    return {}


def _reduced(log: Json, scorer: str, reducer: str | None, samples: Sequence[Sample]) -> list[Sample] | None:
    """One sample for all of its epochs, with the score that Inspect made of theirs and with all that they spent."""
    found = (each for each in log.get("reductions") or () if (each["scorer"], each.get("reducer")) == (scorer, reducer))
    if reducer in (None, "mean") or not (reduction := next(found, None)):
        return None
    scores = {str(each["sample_id"]): dict(values(scorer, each.get("value"))) for each in reduction["samples"]}
    return [
        replace(
            each[0],
            scores=scores.get(task, {}),
            spend={name: known_total(epoch.spend.get(name) for epoch in each) for name in each[0].spend},
            cause=each[0].cause if len({epoch.cause for epoch in each}) == 1 else None,
            invalidated=any(epoch.invalidated for epoch in each),
        )
        for task, each in grouped((sample.task, sample) for sample in samples).items()
    ]


def _check_metric(path: Path, scoring: Scoring, metrics: Json, headline: str | None, notes: list[str]) -> None:
    """Harnesses are compared task by task, so only a metric that is the mean of the samples can be the score."""
    headline = headline if headline in metrics else next(iter(metrics), None)
    if headline is None or (headline in MEANS and not metrics[headline].get("params")):
        return
    by_task: dict[str, list[float]] = {}
    for sample in scoring.samples:
        with suppress(KeyError, TypeError, ValueError):
            if not isnan(score := float(sample.scores[scoring.name or ""])):
                by_task.setdefault(sample.task, []).append(score)
    if not by_task:
        return
    mean = fmean(map(fmean, by_task.values()))
    equal = [name for name, metric in metrics.items() if isclose(metric["value"], mean, abs_tol=1e-9)]
    if not equal:
        raise InputError(
            f"{path} reports {headline} = {metrics[headline]['value']:g}, which is not the mean of its samples' scores "
            f"({mean:g}). To compare those means, pass --scorer {scoring.name}."
        )
    if headline not in equal:
        notes.append(f"The scores are Inspect's {equal[0]}. Its headline, {headline}, is not a mean of all samples.")
