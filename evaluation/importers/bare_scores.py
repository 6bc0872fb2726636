"""Scores that another framework made, and the trial records that stand for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, countOf
from typing import Any, cast

from evaluation.records.trial import Cause, Status, TrialRecord
from evaluation.words import grouped, listed
from tasks.task import TaskKind

SPEND = ("tokens", "cost_usd", "model_calls", "tool_calls", "seconds")


@dataclass(slots=True)
class BareTrial:
    """After `as_records` it reads as a `TrialRecord`, in a tenth of the memory. Other fields have their defaults."""

    task: str
    harness: str
    model: str
    score: float | None
    tokens: float | None = None
    cost_usd: float | None = None
    model_calls: float | None = None
    tool_calls: float | None = None
    seconds: float | None = None
    cluster: str | None = None
    scenario: str | None = None
    kind: TaskKind = "answer"
    cause: Cause | None = None
    """Why the agent's work ended, where the log says that it did not end well."""
    repeat: int = 0
    status: Status = "completed"
    solved: bool | None = None
    error: str | None = None

    dir = ""
    key = TrialRecord.key
    input_tokens = property(attrgetter("tokens"))

    def model_copy(self, update: Mapping[str, Any]) -> "BareTrial":
        return replace(self, **update)


for _name, _field in TrialRecord.model_fields.items():
    if not hasattr(BareTrial, _name):
        setattr(BareTrial, _name, _field.default)


def as_records(trials: list[BareTrial], notes: list[str]) -> list[TrialRecord]:
    """Completes the trials in place. Those that agree on task, harness and model are repeats."""
    right_or_wrong = all(trial.score in (0, 1, None) or trial.kind == "similarity" for trial in trials)
    clusters = {trial.task: trial.cluster for trial in trials if trial.cluster}
    named = set(clusters.values())
    cells = grouped(((trial.harness, trial.model), trial) for trial in trials)
    for trial in trials:
        # A task without a cluster forms its own, under its id unless a cluster has that name.
        trial.cluster = clusters.get(trial.task) or (f"task {trial.task}" if trial.task in named else trial.task)
        if trial.score is None:
            trial.status = "infra_error"
            continue
        if trial.cause:
            trial.status = "budget" if trial.cause.startswith("budget") else "harness_error"
        if right_or_wrong and trial.kind != "similarity":
            trial.solved = trial.score == 1
    _drop_partly_known(cells, notes)
    for own in cells.values():
        repeats: dict[str, int] = {}
        for trial in own:
            trial.repeat = repeats[trial.task] = repeats.get(trial.task, -1) + 1
            trial.tokens, trial.seconds = round(trial.tokens or 0), trial.seconds or 0
            trial.model_calls, trial.tool_calls = round(trial.model_calls or 0), round(trial.tool_calls or 0)
    return cast(list[TrialRecord], trials)


def _drop_partly_known(cells: Mapping[tuple[str, str], Sequence[BareTrial]], notes: list[str]) -> None:
    """Each measure that only some of a cell's scored trials have. A mean of those could mislead."""
    scored = {cell: [trial for trial in own if trial.score is not None] for cell, own in cells.items()}
    for name in SPEND:
        partly = [cell for cell, own in scored.items() if 0 < countOf(map(attrgetter(name), own), None) < len(own)]
        for cell in partly:
            for trial in cells[cell]:
                setattr(trial, name, 0)
        if names := [f"{harness} on {model}" for harness, model in partly]:
            notes.append(f"No figure of {name} is shown for {listed(names)}, since some trials lack it.")
