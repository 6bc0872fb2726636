"""Whether the choices of an analysis make sense. Light to import, because a plan checks them before it spends."""

from evaluation.records.manifest import Analysis
from tasks.errors import InputError


def check_choices(analysis: Analysis) -> None:
    if analysis.margin is not None and not 0 < analysis.margin < 100:
        raise InputError(f"--margin is in points, above 0 and below 100, not {analysis.margin:g}.")
    if analysis.fail_if_worse is None:
        return
    if not 0 <= analysis.fail_if_worse < 100:
        raise InputError(f"--fail-if-worse is in points, from 0 to below 100, not {analysis.fail_if_worse:g}.")
    if analysis.baseline is None:
        raise InputError("--fail-if-worse needs --baseline LABEL: the harness that the others must not fall behind.")
