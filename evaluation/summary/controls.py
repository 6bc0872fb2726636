"""The control check: what else, beside the harness's own merit, differs between the sides of a comparison."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from evaluation.records.manifest import Budget
from evaluation.records.trial import TrialRecord
from evaluation.summary.rounds import is_control, rounds_of
from evaluation.summary.sample import CellTrials, Measure, task_mean
from evaluation.summary.schema import Caveat
from evaluation.summary.wording import points
from evaluation.words import counted, listed

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

OVERRIDDEN = ("the caller's ", "Claude Code's billing line")
"""The gateway drops these to hold the model's settings equal, so they are no difference between harnesses."""

HABITS: dict[str, tuple[str, Callable[[TrialRecord], object]]] = {
    "rubric": ("had its work reviewed against the rubric", lambda trial: trial.conduct.reviews),
    "own tools": ("used tools of its own", lambda trial: trial.conduct.own_tool_calls),
    "images": ("sent images straight to the model", lambda trial: trial.conduct.images_sent),
    "turn limit": ("stopped at a turn limit of its own", lambda trial: trial.conduct.turn_limit),
}


def control_check(a: CellTrials, b: CellTrials, shared: Sequence[str]) -> tuple[Caveat, ...]:
    """`shared` are the tasks that both scored."""
    checks = (
        _settings(a, b),
        _habits(a, b),
        _first_rounds(a, b, shared),
        _coverage(a, b, shared),
        _provenance(a, b, shared),
        _answers(a, b, shared),
    )
    return tuple(Caveat(check=check, text=text) for found in checks for check, text in found)


def _settings(a: CellTrials, b: CellTrials) -> Iterator[tuple[str, str]]:
    if not (a.entry and b.entry):
        return
    if outside := [side.harness for side in (a, b) if side.entry and not side.entry.controlled]:
        yield "uncontrolled", f"{listed(outside)} ran elsewhere: model, tools and budget were not held equal."
    if a.entry.budget and b.entry.budget and a.entry.budget != b.entry.budget:
        limits = [
            f"{name.replace('_', '-')} is {_limit(ours)} for {a.harness} and {_limit(theirs)} for {b.harness}"
            for name in Budget.model_fields
            if (ours := getattr(a.entry.budget, name)) != (theirs := getattr(b.entry.budget, name))
        ]
        yield "budget", f"Budgets differ: {'; '.join(limits)}."
    dropped = [
        {name for trial in side.eligible for name in trial.conduct.dropped if not name.startswith(OVERRIDDEN)}
        for side in (a, b)
    ]
    for side, names in ((a, dropped[0] - dropped[1]), (b, dropped[1] - dropped[0])):
        if names:
            yield "model settings", f"{listed(sorted(names))} had to be left out of {side.harness}'s model requests."


def _limit(value: float | None) -> str:
    return "unlimited" if value is None else f"{value:,.10g}"


def _habits(a: CellTrials, b: CellTrials) -> Iterator[tuple[str, str]]:
    for side in (a, b):
        seen = {check: sum(map(bool, map(sign, side.eligible))) for check, (_, sign) in HABITS.items()}
        for check, (habit, _) in HABITS.items():
            if seen[check]:
                often = f"{side.harness} {habit} in {seen[check]:,} of {counted(len(side.eligible), 'trial')}"
                yield check, f"{often}{_review_use(side) if check == 'rubric' else ''}."
        if side.entry and side.entry.sees_rubric and not seen["rubric"]:
            yield "rubric", f"{side.harness} has access to the rubric or the reference solution."
        if seen["own tools"]:
            continue
        if offered := sorted({name for trial in side.eligible for name in trial.conduct.own_tools_offered}):
            yield "own tools", f"{side.harness} offered the model tools of its own, never called: {listed(offered)}."
        elif side.entry and side.entry.own_tools:
            yield "own tools", f"{side.harness} has tools of its own."


def _review_use(side: CellTrials) -> str:
    share = max(filter(None, (trial.reveal for trial in side.eligible)), default=1)
    partly = f", on {points(share)}% of the leaves" if share < 1 else ""
    paid = any(trial.review_usage and trial.review_usage.calls for trial in side.eligible)
    return partly + ("; the reviewer's tokens are not counted as its own" if paid else "")


def _first_rounds(a: CellTrials, b: CellTrials, shared: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Modes of one inner harness share a first round, unless the run's cache was lost between them."""
    if not (is_control(a, b) or is_control(b, a)):
        return
    ours, theirs = (
        {(task, trial.repeat): rounds_of(trial)[0].score for task in shared for trial in side.scored[task]}
        for side in (a, b)
    )
    if apart := sum(score != theirs.get(key, score) for key, score in ours.items()):
        yield "first round", f"The two started from different scores in {counted(apart, 'trial')}."


def _coverage(a: CellTrials, b: CellTrials, shared: Sequence[str]) -> Iterator[tuple[str, str]]:
    lost = [sum(trial.score is None for trial in side.eligible) for side in (a, b)]
    if lost[0] != lost[1]:
        yield (
            "outages",
            f"{a.harness} has {counted(lost[0], 'unscored trial')} and {b.harness} has {lost[1]:,}; "
            "the trials that are left may be the easier ones.",
        )
    if shared and (alone := len(a.scores) + len(b.scores) - 2 * len(shared)):
        yield "tasks", f"Left out of this comparison: {counted(alone, 'task')} that only one of the two scored."
    if uneven := sum(len(a.scored[task]) != len(b.scored[task]) for task in shared):
        yield "repeats", f"The number of scored repeats differs on {counted(uneven, 'task')}: the test is approximate."


def _provenance(a: CellTrials, b: CellTrials, shared: Sequence[str]) -> Iterator[tuple[str, str]]:
    def revisions(side: CellTrials, task: str) -> set[int]:
        return {trial.reader_revision for trial in side.scored[task]}

    observed = all(side.entry and side.entry.controlled for side in (a, b))
    if observed and (apart := sum(revisions(a, task) != revisions(b, task) for task in shared)):
        yield (
            "readers",
            f"On {counted(apart, 'task')} the two ran with different revisions of the document readers, "
            "so the same file may have given them different text.",
        )
    for side in (a, b):
        trials = [trial for task in shared for trial in side.scored[task]]
        if replayed := sum(bool(trial.replayed_calls) for trial in trials):
            yield (
                "replay",
                f"{side.harness} got recorded replies in {replayed:,} of {counted(len(trials), 'trial')}: "
                "those are no fresh sample of the model.",
            )


@lru_cache(maxsize=2**15)
def _candidates(answer: str) -> int:
    return len(set(NUMBER.findall(answer)))


def _answers(a: CellTrials, b: CellTrials, shared: Sequence[str]) -> Iterator[tuple[str, str]]:
    """A whitelist accepts any answer that holds the right words, so saying more can pass for knowing more."""
    tasks = [task for task in shared if a.scored[task][0].kind == "answer"]
    measures: list[tuple[str, Measure, float, str]] = [
        ("answer length", lambda trial: len(trial.answer), 100, "characters"),
        ("candidate numbers", lambda trial: _candidates(trial.answer), 3, "different numbers"),
    ]
    for check, measure, margin, unit in measures:
        means = [(task_mean((side.scored[task] for task in tasks), measure) or 0, side.harness) for side in (a, b)]
        (less, terse), (more, wordy) = sorted(means)
        if more >= max(2 * less, less + margin):
            yield (
                check,
                f"{wordy}'s answers average {more:,.0f} {unit} and {terse}'s {less:,.0f}; whitelists reward that.",
            )
