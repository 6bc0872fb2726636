"""Trials in another framework's logs. They have no labels, and those that are not of one thing must not share one."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from pathlib import Path
from typing import Any, NamedTuple

from evaluation.importers.bare_scores import SPEND, BareTrial
from evaluation.records.trial import Cause
from evaluation.words import counted, listed
from mcp_tools.core.hashes import hash_of
from tasks.errors import InputError

LONGEST_VALUE = 24
CREDENTIAL = re.compile(r"(?i)(api_?key|(^|[_.])(access_key|token|secret|password))$")

Options = Mapping[str, Any]


class Setup(NamedTuple):
    """A harness or a model, with the options that may distinguish it from another of the same name."""

    name: str
    options: Options


@dataclass(frozen=True)
class Attempt:
    source: Path
    run: Path
    """The log or the job that it is part of."""
    suite: str
    task: str
    edition: Options
    """Which version of the task it was, and what graded it. What is not known is left out."""
    harness: Setup
    model: Setup
    conditions: Options
    """What any harness could have been given, such as limits."""
    score: Any
    """As it was logged. None for an unscored attempt."""
    spend: Mapping[str, float | None]
    cause: Cause | None = None


def labelled(attempts: Sequence[Attempt], max_score: float, notes: list[str]) -> list[BareTrial]:
    """Whatever differs between attempts that would be pooled or paired enters their labels, or their tasks' ids."""
    option_keys = _varied(((each.suite, each.model.name), each.harness) for each in attempts)
    condition_keys = _varied(((each.suite, each.model.name), Setup("", each.conditions)) for each in attempts)
    model_keys = _varied((each.suite, each.model) for each in attempts)
    harnesses = [
        _label(each.harness.name, _shown(each.harness, option_keys), _shown(Setup("", each.conditions), condition_keys))
        for each in attempts
    ]
    models = [_label(each.model.name, _shown(each.model, model_keys)) for each in attempts]
    editions = _editions(attempts, notes)
    apart = _runs_apart(attempts, list(zip(harnesses, models, strict=True)), editions)
    several = len({each.suite for each in attempts}) > 1
    trials = []
    for each, harness, model, edition in zip(attempts, harnesses, models, editions, strict=True):
        task = f"{each.suite}/{each.task}" if several else each.task
        spend: dict[str, Any] = {name: each.spend.get(name) for name in SPEND}
        trials.append(
            BareTrial(
                task=f"{task}@{edition}" if edition else task,
                harness=_label(harness, apart.get((harness, model, each.run), "")),
                model=model,
                score=_score(each, max_score),
                # Two versions of a task are not two pieces of evidence.
                cluster=task if edition else None,
                scenario=each.suite if several else None,
                cause=each.cause,
                **spend,
            )
        )
    return trials


def without_credentials(options: Options) -> dict[str, Any]:
    """Another key makes no other setup, and must not be shown in a label."""
    return {key: value for key, value in options.items() if not CREDENTIAL.search(key)}


def _varied(setups: Iterable[tuple[object, Setup]]) -> dict[str, list[str]]:
    """For each name, the options that differ within a group."""
    first: dict[tuple[object, str], Options] = {}
    varied: dict[str, set[str]] = {}
    for group, (name, options) in setups:
        other = first.setdefault((group, name), options)
        varied.setdefault(name, set()).update(key for key in {*options, *other} if options.get(key) != other.get(key))
    return {name: sorted(without_credentials(dict.fromkeys(keys))) for name, keys in varied.items()}


def _shown(setup: Setup, varied: Mapping[str, list[str]]) -> str:
    given = (key for key in varied[setup.name] if setup.options.get(key) is not None)
    return ",".join(f"{key}={_short(setup.options[key])}" for key in given)


def _short(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return text if len(text) <= LONGEST_VALUE else f"#{hash_of(text)[:6]}"


def _label(*parts: str) -> str:
    return ",".join(filter(None, parts))


def _editions(attempts: Sequence[Attempt], notes: list[str]) -> list[str]:
    """For each attempt, what sets its task apart from others of the same name. Mostly nothing does."""
    known: dict[tuple[str, str], dict[str, Any]] = {}
    for each in attempts:
        known[each.suite, each.task] = {**each.edition, **known.get((each.suite, each.task), {})}
    setups = [Setup(f"{each.suite}/{each.task}", {**known[each.suite, each.task], **each.edition}) for each in attempts]
    varied = _varied((None, setup) for setup in setups)
    if revised := sorted(name for name, keys in varied.items() if keys):
        reasons = sorted({key for keys in varied.values() for key in keys})
        notes.append(
            f"The results of {counted(len(revised), 'task')} differ in {listed(reasons)}, and only those that agree "
            f"are pooled or paired: {listed(revised, most=3)}. To compare them all, run or score them alike."
        )
    return [_shown(setup, varied) for setup in setups]


def _runs_apart(
    attempts: Sequence[Attempt], cells: Sequence[tuple[str, str]], editions: Sequence[str]
) -> dict[tuple[str, str, Path], str]:
    """More for the label of each run whose cell would hold two editions of one task."""
    met: dict[tuple[object, ...], set[str]] = {}
    for each, cell, edition in zip(attempts, cells, editions, strict=True):
        met.setdefault((cell, each.suite, each.task), set()).add(edition)
    runs: dict[tuple[str, str, Path], set[str]] = {}
    for each, cell, edition in zip(attempts, cells, editions, strict=True):
        if len(met[cell, each.suite, each.task]) > 1:
            runs.setdefault((*cell, each.run), set()).add(edition)
    return {run: min(own) if len(own) == 1 else f"tasks={_short(sorted(own))}" for run, own in runs.items()}


def check_scorer(source: Path, chosen: str | None, names: Sequence[str]) -> None:
    if chosen and chosen not in names:
        raise InputError(f"{source} has no scores by {chosen}. Its scorers: {listed(names)}.")


def note_other_scorers(used: str, names: Sequence[str], notes: list[str]) -> None:
    if others := [name for name in names if name != used]:
        notes.append(f"The scores are those of {used}. --scorer takes another: {listed(others)}.")


def _score(attempt: Attempt, max_score: float) -> float | None:
    if (value := attempt.score) is None:
        return None
    found = f"{attempt.source}: the score of {attempt.task}, {value!r:.40},"
    try:
        score = float(value) if isinstance(value, bool) else float(value) / max_score
    except (TypeError, ValueError):
        raise InputError(f"{found} is not a number. Choose another scorer with --scorer.") from None
    if not (isnan(score) or 0 <= score <= 1):
        raise InputError(f"{found} is not between 0 and {max_score:g}. Give the top of the scale with --max-score.")
    return None if isnan(score) else score
