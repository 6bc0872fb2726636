"""Whether a verdict is earned. Every winner, rank, ablation, gate and exit status follows from `settle`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from statistics import fmean

from evaluation.records.trial import TrialRecord
from evaluation.statistics.clusters import Clusters, Floats, cluster_numbers
from evaluation.statistics.paired import TIE, PairedTest, is_within
from evaluation.summary.sample import CellTrials, SharedTasks, on_tasks, task_means
from evaluation.summary.schema import Comparison
from evaluation.words import counted, listed, shortened

MANY_UNKNOWN = 1 / 5
"""With this share of a side's trials unknown, finding no difference is no finding either."""


class WorstCase:
    """A comparison with every missing, unscored and spoiled trial going against one side, and against the other."""

    def __init__(self, a: CellTrials, b: CellTrials, comparisons: int = 1) -> None:
        self.a, self.b, self._comparisons = a, b, comparisons
        self._outdated = _outdated(a, b)
        self.is_whole = not (a.unknown or b.unknown or self._outdated) and a.tasks == b.tasks

    @cached_property
    def tests(self) -> tuple[PairedTest, ...]:
        clusters = self.a.task_clusters | self.b.task_clusters
        tasks = sorted(clusters)
        (a_low, a_high), (b_low, b_high) = self._ranges(self.a, tasks), self._ranges(self.b, tasks)
        numbers = cluster_numbers([clusters[task] for task in tasks])
        extremes = a_low - b_high, a_high - b_low
        return tuple(PairedTest(Clusters.numbered(each, numbers), self._comparisons) for each in extremes)

    @property
    def p(self) -> float:
        """That of the extreme which is less favourable to the leader."""
        lowest, highest = self.tests
        return lowest.p if lowest.differences.mean > 0 else highest.p if highest.differences.mean < 0 else 1.0

    @property
    def share_unknown(self) -> float:
        return max(unknown / max(1, asked) for _, unknown, asked in self._counts())

    def reason(self) -> str:
        """What is not known, and the way to know it."""
        sides = [(side, unknown, asked) for side, unknown, asked in self._counts() if unknown]
        if not sides:
            return (
                f"on {counted(len(self._outdated), 'task')} the two had different revisions of the document readers "
                "or of the scorer, which could decide the result. Run both again, with a new --out."
            )
        lacks = listed(f"{unknown:,} of {side.harness}'s {counted(asked, 'trial')}" for side, unknown, asked in sides)
        worst = max(sides, key=lambda each: each[1])[0]
        has = "has" if sum(unknown for _, unknown, _ in sides) == 1 else "have"
        return f"{lacks} {has} no valid score, and could decide the result. {way_out(worst)}"

    def _ranges(self, side: CellTrials, tasks: Sequence[str]) -> tuple[Floats, Floats]:
        outdated = [task for task, older in self._outdated.items() if older is side]
        low, high = (each | dict.fromkeys(outdated, end) for end, each in enumerate(side.ranges))
        return on_tasks(low, tasks, 0), on_tasks(high, tasks, 1)

    def _counts(self) -> Iterator[tuple[CellTrials, int, int]]:
        """Each side, its unknown trials, and all that it would take to compare it."""
        for side, other in ((self.a, self.b), (self.b, self.a)):
            absent = len(other.task_clusters.keys() - side.task_clusters.keys())
            yield side, side.unknown + absent, side.due + absent


def settle(found: Comparison, case: WorstCase, level: float, margin: float | None) -> Comparison:
    """`found` is what the scored trials show. Its worst case is tested at `level`."""
    if found.equal and not case.is_whole and not all(is_within(t.interval(level), margin or 0) for t in case.tests):
        found = found.model_copy(update={"equal": False})
        reason = _reason(found, case, level) if found.winner else case.reason()
    else:
        reason = _reason(found, case, level)
    if not reason:
        return found
    stop = found.stop
    return found.model_copy(
        update={
            "withheld": reason,
            "winner": None,
            "equal": False,
            "tasks_needed": None,
            "cost": found.cost and found.cost.model_copy(update={"cheaper": None}),
            "stop": stop.model_copy(update={"outcome": "undecided"}) if stop and stop.outcome else stop,
        }
    )


def _reason(found: Comparison, case: WorstCase, level: float) -> str | None:
    for model, a, b, reason in case.a.asked.withheld:
        if model == found.model and {a, b} == {found.a, found.b}:
            return reason
    if case.is_whole:
        if found.winner and not found.stop and (found.p or 0) > level:
            return "it stands only if another verdict on this model does, and that one is withheld. Settle that one."
    elif found.winner:
        leader = case.a if case.tests[0].differences.mean > 0 else case.b
        if case.p > level or leader.harness != found.winner:
            return case.reason()
    elif not found.equal and _hides_a_result(found, case, level):
        return case.reason()
    if found.winner and (strict := strict_lead(found, case.a, case.b)) is not None and strict < TIE:
        return (
            f"{found.winner} leads only by answers that offer several candidates, and has no lead by the strict rule. "
            "Score the run with --answer-rule strict."
        )
    return None


def _hides_a_result(found: Comparison, case: WorstCase, level: float) -> bool:
    if not found.tasks or case.share_unknown > 1 / 2:
        return True
    return case.share_unknown >= MANY_UNKNOWN and any(test.p <= level for test in case.tests)


def strict_lead(found: Comparison, a: CellTrials, b: CellTrials) -> float | None:
    """The leader's lead if only answers that commit to one value counted. None without a lead."""

    def strictly(trial: TrialRecord) -> float | None:
        grade = trial.grade
        # The given rule passes only answers that commit, and in more spellings than the strict rule knows.
        return trial.score if grade is None or grade.strict is None or grade.rule == "given" else grade.strict

    if not found.diff or not (a.has_loose_answers or b.has_loose_answers):
        return None
    shared = SharedTasks(a, b).tasks
    ours, theirs = (task_means([side.scored[task] for task in shared], strictly) for side in (a, b))
    lead = fmean(ours - theirs)
    return lead if found.diff > 0 else -lead


def way_out(side: CellTrials) -> str:
    """The commonest cause of a cell's unknown trials, and what to do."""
    if not (side.entry and side.entry.budget):
        causes = [trial.error for trial in side.eligible if trial.score is None and trial.error]
        return f"{_commonest(causes)}Supply the scores, or leave those tasks out for both."
    found = (side.spoiled.get(trial.key) or (trial.score is None and trial.error) for trial in side.eligible)
    if not (cause := _commonest([each for each in found if each])):
        return "Run `compare` with the same --out to finish them."
    if "Its check raised" in cause:
        return f"{cause}Have the check return False for such work, and run `score` on this run."
    return f"{cause}Once that is mended, repeat `compare` with the same --out."


def _commonest(causes: Sequence[str]) -> str:
    return "".join(f"{shortened(cause, 500)} " for cause, _ in Counter(causes).most_common(1))


def _outdated(a: CellTrials, b: CellTrials) -> dict[str, CellTrials]:
    """The tasks on which one side had older document readers, or an older scorer, than the other, and that side."""
    if len(a.revisions | b.revisions) < 2:
        return {}
    both_ran_here = all(side.entry and side.entry.controlled for side in (a, b))
    found = {}
    for side, other in ((a, b), (b, a)):
        for task in side.scored.keys() & other.scored.keys():
            entry = side.asked.tasks.get(task)
            may_read = not entry or entry.tools is None or any(tool.startswith("Read") for tool in entry.tools)
            for ours, theirs in product(side.scored[task], other.scored[task]):
                misread = may_read and ours.tool_calls and ours.reader_revision < theirs.reader_revision
                misjudged = ours.kind != "similarity" and ours.scorer_revision < theirs.scorer_revision
                if misjudged or (misread and both_ran_here):
                    found[task] = side
    return found
