"""Patterns: what a trial did that often goes with losing, read from its trace with no model.

A pattern is a function of a `TrialTrace` that gives the step at which it shows, or None. True stands for the last step.
Its docstring says what the harness did and then, after an empty line, what usually mends that.
"""

import inspect
from collections.abc import Callable, Iterable

from evaluation.patterns import calls, endings
from evaluation.patterns.trace import TracedCall, TrialTrace

__all__ = ["BUILT_IN", "REVISION", "UNTRACED", "Pattern", "Shown", "TracedCall", "TrialTrace", "patterns_in", "wording"]

Pattern = Callable[[TrialTrace], int | bool | None]
Shown = dict[str, int]
"""The step of each pattern that a trial shows, by the pattern's name. It is 0 before the first model call."""

UNTRACED = "no trace"
"""Stands among the patterns of a trial whose calls are not on record, as in a run that was scored from a bundle."""

REVISION = 2
"""Raise it when a built-in pattern changes, since a report keeps what they found."""

BUILT_IN: tuple[Pattern, ...] = (
    endings.context_overflow,
    endings.crashed,
    endings.refused,
    calls.call_in_text,
    calls.gave_up_after_error,
    calls.gave_up_after_empty,
    calls.no_tool,
    calls.input_unread,
    calls.repeated_call,
    calls.invalid_call,
    calls.invented_argument,
    calls.unasked_change,
    calls.result_cut,
    endings.reply_cut,
    endings.out_of_budget,
    endings.forced_answer,
    endings.no_answer,
    endings.announced_only,
    endings.asked_nobody,
    endings.unsupported_answer,
    calls.reference_skipped,
    calls.tool_error,
    endings.stopped_early,
)
"""The more telling come first, which decides between two that rank alike."""


def patterns_in(trace: TrialTrace, patterns: Iterable[Pattern] = BUILT_IN) -> Shown:
    found = ((pattern.__name__, pattern(trace)) for pattern in patterns)
    shown = {name: trace.last_step if at is True else at for name, at in found if at is not None and at is not False}
    return shown | {UNTRACED: 0} if trace.record.model_calls and not trace.events else shown


def wording(pattern: Pattern) -> tuple[str, str]:
    """What the harness did, and what usually mends it."""
    did, _, mend = (inspect.getdoc(pattern) or f"showed {pattern.__name__}").partition("\n\n")
    return " ".join(did.split()).rstrip("."), " ".join(mend.split())
