"""Scores that another framework made, and the trial records that stand for them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evaluation.records.trial import Cause, Status, TrialRecord
from evaluation.words import listed

SPEND = ("tokens", "cost_usd", "model_calls", "tool_calls", "seconds")


@dataclass(frozen=True)
class BareTrial:
    task: str
    harness: str
    model: str
    score: float | None
    cluster: str | None = None
    scenario: str | None = None
    similarity: bool = False
    spend: Mapping[str, float | None] = field(default_factory=dict)
    """By the names in SPEND."""
    cause: Cause | None = None
    """Why the agent's work ended, where the log says that it did not end well."""


def as_records(trials: Sequence[BareTrial], notes: list[str]) -> list[TrialRecord]:
    """Trials that agree on task, harness and model are repeats."""
    right_or_wrong = all(trial.similarity or trial.score in (0, 1, None) for trial in trials)
    clusters = {trial.task: trial.cluster for trial in trials if trial.cluster}
    named, unknown = set(clusters.values()), _partly_known(trials, notes)
    repeats: Counter[tuple[str, str, str]] = Counter()
    records = []
    for trial in trials:
        spend = {name: 0 if (trial.harness, trial.model, name) in unknown else trial.spend.get(name) for name in SPEND}
        records.append(
            TrialRecord(
                task=trial.task,
                # A task without a cluster forms its own, under its id unless a cluster has that name.
                cluster=clusters.get(trial.task) or (f"task {trial.task}" if trial.task in named else trial.task),
                scenario=trial.scenario,
                harness=trial.harness,
                model=trial.model,
                repeat=repeats[key := (trial.task, trial.harness, trial.model)],
                kind="similarity" if trial.similarity else "answer",
                status="infra_error" if trial.score is None else _status(trial.cause),
                cause=trial.cause,
                score=trial.score,
                solved=trial.score == 1
                if right_or_wrong and trial.score is not None and not trial.similarity
                else None,
                input_tokens=round(spend["tokens"] or 0),
                cost_usd=spend["cost_usd"],
                model_calls=round(spend["model_calls"] or 0),
                tool_calls=round(spend["tool_calls"] or 0),
                seconds=spend["seconds"] or 0,
                dir="",
            )
        )
        repeats[key] += 1
    return records


def _status(cause: Cause | None) -> Status:
    if cause is None:
        return "completed"
    return "budget" if cause.startswith("budget") else "harness_error"


def _partly_known(trials: Sequence[BareTrial], notes: list[str]) -> set[tuple[str, str, str]]:
    """Each harness, model and measure that only some scored trials have. A mean of those could mislead."""
    seen: dict[tuple[str, str, str], set[bool]] = {}
    for trial in trials:
        for name in SPEND if trial.score is not None else ():
            seen.setdefault((trial.harness, trial.model, name), set()).add(trial.spend.get(name) is None)
    partly = [key for key, lacking in seen.items() if len(lacking) > 1]
    for measure in SPEND:
        if cells := [f"{harness} on {model}" for harness, model, name in partly if name == measure]:
            notes.append(f"No figure of {measure} is shown for {listed(cells)}, since some trials lack it.")
    return set(partly)
