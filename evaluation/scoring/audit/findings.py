"""From a judge's answers to the result of each probe, and to its agreement with other raters."""

from collections.abc import Iterator, Mapping
from typing import Literal

from evaluation.records.audit import Agreement, Miss, ProbeResult
from evaluation.records.trial import TrialKey
from evaluation.scoring.audit.probes import DRIFT, PROBES, UNMET, Expected
from evaluation.scoring.audit.questions import REAL, Answers
from evaluation.scoring.audit.sample import LeafKey, Submission
from evaluation.scoring.checkpoints import Mark
from evaluation.statistics.agreement import kappa
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.means import mean_interval

Ratings = Mapping[LeafKey, bool | None]
"""Whether each leaf passes. None where a judge gave no verdict."""


class AuditFindings:
    def __init__(self, answers: Answers, submissions: Mapping[TrialKey, Submission], threshold: float) -> None:
        self._marks = answers.marks
        self._submissions = submissions
        self._threshold = threshold
        self.ratings: Ratings = {
            key: None if mark.score is None else mark.score > threshold for key, mark in self._marks[REAL].items()
        }
        self.truth = {key: score > threshold for key, score in self._checked()}
        """What the run's checks say of the leaves that the judge was asked about."""

    def probes(self) -> tuple[ProbeResult, ...]:
        return tuple(map(self._probe, PROBES))

    def agreement(self, source: Literal["checks", "labels", "judge"], other: Ratings) -> Agreement:
        shared = sorted(key for key in other if key in self.ratings)
        rated = [key for key in shared if None not in (self.ratings[key], other[key])]
        clusters = [self._submissions[trial].task.cluster for trial, _ in rated]
        counts = Agreement(
            source=source, leaves=len(rated), clusters=len(set(clusters)), unanswered=len(shared) - len(rated)
        )
        if not rated:
            return counts
        ours, theirs = ([bool(ratings[key]) for key in rated] for ratings in (self.ratings, other))
        pairs = list(zip(ours, theirs, strict=True))
        agreeing = Clusters.of([one == another for one, another in pairs], clusters)
        value, interval = kappa(ours, theirs, clusters) or (None, None)
        return counts.model_copy(
            update={
                "share": agreeing.mean,
                "share_ci": mean_interval(agreeing),
                "kappa": value,
                "kappa_ci": interval,
                "too_kind": pairs.count((True, False)),
                "too_harsh": pairs.count((False, True)),
            }
        )

    def _checked(self) -> Iterator[tuple[LeafKey, float]]:
        """The checks' scores. Checks of the state are left out, because the judge is not shown the state."""
        for trial, submission in self._submissions.items():
            if grade := submission.record.grade:
                for leaf in submission.task.leaves():
                    if leaf.check and not submission.task.needs_state(leaf.check) and (trial, leaf.id) in self.ratings:
                        yield (trial, leaf.id), grade.leaves[leaf.id]

    def _probe(self, name: str) -> ProbeResult:
        shown, expected, tolerance = PROBES[name]
        marks = self._marks[name]
        if expected in ("pass", "fail"):
            # A check that gives part marks leaves room for opinion.
            clear = 10 if expected == "pass" else 0
            marks = {key: self._marks[REAL][key] for key, score in self._checked() if score == clear}
        elif name in ("padded", "diluted"):
            # Counted apart, or the many leaves that have no room to rise would hide a fondness for length.
            passed = name == "diluted"
            marks = {key: mark for key, mark in self._marks["padded"].items() if bool(self.ratings[key]) == passed}
        misses = [self._miss(key, marks[key], expected) for key in sorted(marks)]
        wrong = tuple(filter(None, misses))
        allowed = int(tolerance * len(marks))
        return ProbeResult(
            name=name,
            shown=shown,
            expected=self._in_words(expected),
            leaves=len(marks),
            wrong=len(wrong),
            unanswered=sum(miss.score is None for miss in wrong),
            allowed=allowed,
            passed=len(wrong) <= allowed if marks else None,
            misses=wrong,
        )

    def _miss(self, key: LeafKey, mark: Mark, expected: Expected) -> Miss | None:
        score, reason = mark.score, mark.reason
        if score is None:
            right = False
        elif expected == "same":
            first = self._marks[REAL][key]
            if first.score is None:
                right, score, reason = False, None, first.reason
            else:
                right, reason = abs(score - first.score) <= DRIFT, f"It first gave {first.score:g}. {reason}"
        else:
            right = score <= UNMET if expected == "unmet" else (score > self._threshold) == (expected == "pass")
        record = self._submissions[key[0]].record
        return None if right else Miss(task=record.task, checkpoint=key[1], dir=record.dir, score=score, reason=reason)

    def _in_words(self, expected: Expected) -> str:
        return {
            "unmet": f"{UNMET} or less",
            "same": f"same +/- {DRIFT}",
            "pass": f"above {self._threshold:g}",
            "fail": f"{self._threshold:g} or less",
        }[expected]
