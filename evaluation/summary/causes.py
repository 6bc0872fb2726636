"""Why trials ended as they did, and how much of a lead each cause carries."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import fsum

from evaluation.records.trial import Cause, TrialRecord
from evaluation.statistics.paired import TIE
from evaluation.summary.sample import CellTrials, SharedTasks
from evaluation.summary.schema import LeadPart
from evaluation.summary.wording import in_points, points
from evaluation.words import counted, shortened

SHARE_OF_LEAD = 1 / 3
SHARE_OF_TRIALS = 1 / 5
"""An ending is reported when it explains that share of a lead, and a crash also when it ends that share of trials."""
CRASHES = ("never_started", "crashed")

ENDINGS = {
    "never_started": "failed before its first call",
    "crashed": "crashed",
    "reply_cut": "had its reply cut at the output limit",
}
"""Those that bear on a verdict. The others are told as patterns."""

FAILURES: dict[Cause | None, str] = {
    "never_started": "never started",
    "overflow": "context overflow",
    "reply_cut": "reply cut",
    "refused": "refused",
    "forced_answer": "forced to answer",
}
"""The causes that `failure` tells apart from other errors and budgets."""


def cause_of(trial: TrialRecord) -> str:
    """The recorded cause, or else one inferred from the status. An inferred `budget` does not name the limit."""
    if trial.cause:
        return trial.cause
    if trial.status == "harness_error":
        return "crashed" if trial.model_calls or trial.tool_calls else "never_started"
    if trial.status == "completed":
        return "turn_limit" if trial.conduct.turn_limit else "answered"
    return "budget" if trial.status == "budget" else "outage"


def failure(trial: TrialRecord) -> str | None:
    """Why a trial did not solve its task: how it ended, or else the first sign in its record."""
    if trial.score is None:
        return "unscored"
    if trial.solved is not False:
        return None
    if trial.cause in FAILURES:
        return FAILURES[trial.cause]
    conduct = trial.conduct
    # The work of a task with an environment or a conversation need not be a file.
    needs_file = trial.kind == "checkpoints" and not (trial.grade and trial.grade.no_work is not None)
    signs = {
        "harness error": trial.status == "harness_error",
        "budget reached": trial.status == "budget" or cause_of(trial) == "turn_limit",
        "no deliverable": not trial.deliverables and (needs_file or not trial.answer.strip()),
        "repeated calls": conduct.repeated_calls,
        "invalid arguments": conduct.invalid_calls,
        "tool errors": conduct.tool_errors,
    }
    return next((cause for cause, seen in signs.items() if seen), "wrong answer")


def logged_failure(trial: TrialRecord) -> str | None:
    """`failure` for a trial from another framework's log, whose answer and files are not read."""
    found = failure(trial)
    return "wrong answer" if found == "no deliverable" else found


def split_lead(pair: SharedTasks) -> tuple[LeadPart, ...]:
    """The lead, by how the trials of the side that is behind ended. The parts add up to it, largest first."""
    a, b, shared, lead = pair.a, pair.b, pair.tasks, pair.differences.sum()
    ahead, behind = (a, b) if lead > 0 else (b, a)
    if abs(lead) < TIE or not _is_observed(behind):
        return ()
    gaps: dict[str, list[float]] = {}
    for task in shared:
        for trial in (repeats := behind.scored[task]):
            gaps.setdefault(cause_of(trial), []).append((ahead.scores[task] - (trial.score or 0)) / len(repeats))
    parts = [
        LeadPart(harness=behind.harness, cause=cause, trials=len(each), diff=fsum(each) / len(shared))
        for cause, each in gaps.items()
    ]
    return tuple(sorted(parts, key=lambda part: (-part.diff, part.cause)))


def endings(pair: SharedTasks, parts: Sequence[LeadPart]) -> Iterator[tuple[str, str]]:
    """Each crash or cut that explains the result, and a sentence on it."""
    lead = fsum(part.diff for part in parts)
    carried = {(part.harness, part.cause): part.diff for part in parts if part.diff >= SHARE_OF_LEAD * lead - TIE}
    for side in filter(_is_observed, (pair.a, pair.b)):
        shared = (trial for trial in side.unusual if trial.task in pair.a.scores and trial.task in pair.b.scores)
        trials = [trial for trial in shared if trial.score is not None]
        if unreached := never_reached_model(side):
            yield "never_started", unreached
            continue
        for cause, count in Counter(map(cause_of, trials)).most_common():
            if cause not in ENDINGS:
                continue
            total = sum(len(side.scored[task]) for task in pair.tasks)
            ended, often = f"{side.harness} {ENDINGS[cause]}", f"{count:,} of {counted(total, 'trial')}"
            if (part := carried.get((side.harness, cause))) is not None:
                text = f"{_part_of(part, lead)} trials in which {ended} ({often})."
            elif cause in CRASHES and count >= SHARE_OF_TRIALS * total:
                text = f"{ended} in {often}."
            else:
                continue
            yield cause, text + _error([trial for trial in trials if cause in CRASHES and cause_of(trial) == cause])


def never_reached_model(side: CellTrials) -> str | None:
    """What happened, when a harness that should call the model did so in no trial."""
    if not (side.entry and side.entry.controlled and side.entry.uses_model):
        return None
    trials = []
    for trial in side.trials:
        if trial.score is not None and trial.key not in side.spoiled:
            # A released run does not record which harnesses use no model, so there only a failure is a sign.
            if trial.model_calls or (trial.cause is None and trial.status == "completed"):
                return None
            trials.append(trial)
    if not trials:
        return None
    return f"{side.harness} never reached the run's model in {counted(len(trials), 'trial')}.{_error(trials)}"


def _is_observed(side: CellTrials) -> bool:
    """Whether its trials ran here. Imported scores do not say how a trial ended."""
    return bool(side.entry and side.entry.budget)


def _part_of(part: float, lead: float) -> str:
    if part > lead + TIE:
        return f"More than the whole lead, {in_points(part)}, comes from"
    if part > lead - TIE:
        return "The whole lead comes from"
    return f"Of the lead of {in_points(lead)}, {points(part)} come{'s' if points(part) == '1' else ''} from"


def _error(trials: Sequence[TrialRecord]) -> str:
    """The commonest error of these trials, and where to read more."""
    errors = Counter(trial.error for trial in trials if trial.error)
    if not errors:
        return ""
    ((error, _),) = errors.most_common(1)
    folder = next(trial.dir for trial in trials if trial.error == error)
    return f" Its {'error' if len(errors) == 1 else 'commonest error'}, as in {folder}: {shortened(error)}"
