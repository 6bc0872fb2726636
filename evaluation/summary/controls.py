"""The control check: what else, beside the harness's own merit, differs between the sides of a comparison."""

from collections.abc import Iterator, Sequence

from evaluation.records.conditions import Budget
from evaluation.summary.rounds import is_control, rounds_of
from evaluation.summary.sample import CellTrials
from evaluation.summary.schema import Caveat
from evaluation.summary.wording import points
from evaluation.words import counted, listed

OVERRIDDEN = ("the caller's ", "Claude Code's billing line")
"""The gateway drops these to hold the model's settings equal, so they are no difference between harnesses."""


def terms(a: CellTrials, b: CellTrials, *, share_replies: bool) -> Iterator[str]:
    """The differences that the user asked for, which the verdict states. The arms of an ablation `share_replies`."""
    if not (a.entry and b.entry):
        return
    if outside := [side.harness for side in (a, b) if side.entry and not side.entry.controlled]:
        yield f"{listed(outside)} ran elsewhere, so model, tools and budget were not held equal."
    if a.entry.budget and b.entry.budget and a.entry.budget != b.entry.budget:
        limits = [
            f"{name.replace('_', '-')} is {_limit(ours)} for {a.harness} and {_limit(theirs)} for {b.harness}"
            for name in Budget.model_fields
            if (ours := getattr(a.entry.budget, name)) != (theirs := getattr(b.entry.budget, name))
        ]
        yield f"Budgets differ: {'; '.join(limits)}."
    for side in (a, b):
        if reviewed := [trial for trial in side.unusual if trial.conduct.reviews]:
            share = max(trial.reveal or 1 for trial in reviewed)
            partly = f", on {points(share)}% of the leaves" if share < 1 else ""
            yield f"{side.harness} had its work reviewed against the rubric{partly}."
        elif side.entry and side.entry.sees_rubric:
            yield f"{side.harness} has access to the rubric or the reference solution."
    if not share_replies and (replayed := sum(bool(trial.replayed_calls) for trial in (*a.unusual, *b.unusual))):
        yield f"{replayed:,} of {counted(len(a.eligible) + len(b.eligible), 'trial')} replayed recorded replies."


def _limit(value: float | None) -> str:
    return "unlimited" if value is None else f"{value:,.10g}"


def own_tools(a: CellTrials, b: CellTrials) -> Iterator[Caveat]:
    """Such tools pass neither door, so nothing can hold them equal."""
    for side in (a, b):
        if used := sum(bool(trial.conduct.own_tool_calls) for trial in side.unusual):
            text = f"used tools of its own in {used:,} of {counted(len(side.eligible), 'trial')}"
        elif offered := sorted({name for trial in side.unusual for name in trial.conduct.own_tools_offered}):
            text = f"offered the model tools of its own, never called: {listed(offered)}"
        elif side.entry and side.entry.own_tools:
            text = "has tools of its own"
        else:
            continue
        yield Caveat(check="own tools", text=f"{side.harness} {text}.")


def habits(a: CellTrials, b: CellTrials, shared: Sequence[str]) -> Iterator[str]:
    """How the two used the model differently."""
    for side, other in ((a, b), (b, a)):
        if names := _dropped(side) - _dropped(other):
            yield f"{listed(sorted(names))} had to be left out of {side.harness}'s model requests."
        if sent := sum(bool(trial.conduct.images_sent) for trial in side.unusual):
            yield f"{side.harness} sent images straight to the model in {counted(sent, 'trial')}."
    if is_control(a, b) or is_control(b, a):
        # Modes of one inner harness share a first round, unless the run's cache was lost between them.
        ours, theirs = (
            {(task, trial.repeat): rounds_of(trial)[0].score for task in shared for trial in side.scored[task]}
            for side in (a, b)
        )
        if apart := sum(score != theirs.get(key, score) for key, score in ours.items()):
            yield f"The two started from different scores in {counted(apart, 'trial')}."


def _dropped(side: CellTrials) -> set[str]:
    return {name for trial in side.unusual for name in trial.conduct.dropped if not name.startswith(OVERRIDDEN)}
