"""Trials in another framework's logs, which have no labels and may have several scores."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple

from evaluation.importers.bare_scores import BareTrial
from evaluation.words import listed
from tasks.errors import InputError

LONGEST_VALUE = 24


class Setup(NamedTuple):
    """A harness or a model, with the options that may distinguish it from another of the same name."""

    name: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Attempt:
    source: Path
    suite: str
    task: str
    harness: Setup
    model: Setup
    scores: Mapping[str, Any]
    """Keyed by scorer, the main one first. Empty for an unscored attempt."""
    spend: Mapping[str, float | None]


def labelled(attempts: Sequence[Attempt], scorer: str | None, max_score: float, notes: list[str]) -> list[BareTrial]:
    harness_keys = _varied(((each.suite, each.model.name), each.harness) for each in attempts)
    model_keys = _varied((each.suite, each.model) for each in attempts)
    suites = dict.fromkeys(each.suite for each in attempts)
    scorers = {suite: _scorer([each for each in attempts if each.suite == suite], scorer, notes) for suite in suites}
    return [
        BareTrial(
            task=f"{each.suite}/{each.task}" if len(suites) > 1 else each.task,
            harness=_label(each.harness, harness_keys),
            model=_label(each.model, model_keys),
            score=_score(each, scorers[each.suite], max_score),
            scenario=each.suite if len(suites) > 1 else None,
            spend=each.spend,
        )
        for each in attempts
    ]


def _varied(setups: Iterable[tuple[object, Setup]]) -> dict[str, list[str]]:
    """For each name, the options that differ within a group. They enter its label, so that no two setups are pooled."""
    first: dict[tuple[object, str], Mapping[str, Any]] = {}
    varied: dict[str, set[str]] = {}
    for group, (name, options) in setups:
        other = first.setdefault((group, name), options)
        varied.setdefault(name, set()).update(key for key in {*options, *other} if options.get(key) != other.get(key))
    return {name: sorted(keys) for name, keys in varied.items()}


def _label(setup: Setup, varied: Mapping[str, list[str]]) -> str:
    def shown(value: Any) -> str:
        text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        return text if len(text) <= LONGEST_VALUE else f"#{sha256(text.encode(errors='replace')).hexdigest()[:6]}"

    options = [f"{key}={shown(setup.options[key])}" for key in varied[setup.name] if setup.options.get(key) is not None]
    return ",".join([setup.name, *options])


def _scorer(attempts: Sequence[Attempt], chosen: str | None, notes: list[str]) -> str | None:
    """The scorer to use for all of a suite's trials: the chosen one, or else the first."""
    names = list(dict.fromkeys(name for each in attempts for name in each.scores))
    if chosen and chosen not in names:
        raise InputError(f"{attempts[0].source} has no scores by {chosen}. Its scorers: {listed(names) or 'none'}.")
    if not chosen and len(names) > 1:
        note = f"The scores are those of {names[0]}. --scorer takes another: {listed(names[1:])}."
        notes += [note] * (note not in notes)
    return chosen or next(iter(names), None)


def _score(attempt: Attempt, scorer: str | None, max_score: float) -> float | None:
    if (value := attempt.scores.get(scorer or "")) is None:
        return None
    found = f"{attempt.source}: the score of {attempt.task}, {value!r:.40},"
    try:
        score = float(value) if isinstance(value, bool) else float(value) / max_score
    except (TypeError, ValueError):
        raise InputError(f"{found} is not a number. Choose another scorer with --scorer.") from None
    if not (isnan(score) or 0 <= score <= 1):
        raise InputError(f"{found} is not between 0 and {max_score:g}. Give the top of the scale with --max-score.")
    return None if isnan(score) else score
