"""Ranks the patterns in a harness's trials by how much of what it lost goes with each."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import fsum
from statistics import fmean

from evaluation.patterns import BUILT_IN, UNTRACED, Pattern, Shown, wording
from evaluation.patterns.counts import Outcome, PatternCount, Sighting
from evaluation.records.faults import is_faulted
from evaluation.records.trial import TrialKey
from evaluation.statistics.paired import TIE
from evaluation.summary.sample import CellTrials, Grid
from evaluation.summary.schema import Summary
from evaluation.words import grouped

EXAMPLES = 3


def with_patterns(summary: Summary, grid: Grid, shown: Mapping[TrialKey, Shown]) -> Summary:
    return summary.model_copy(update={"patterns": rank_patterns(grid, shown)})


def rank_patterns(
    grid: Grid, shown: Mapping[TrialKey, Shown], against: str | None = None, patterns: Sequence[Pattern] = BUILT_IN
) -> tuple[PatternCount, ...]:
    """Each harness is held against `against`, or else the best other one on its model, or else full marks."""
    counts: list[PatternCount] = []
    for own in grid.values():
        others = [each for each in grid.values() if each.model == own.model and each is not own]
        if against is None and not is_faulted(own.harness):
            others = [each for each in others if not is_faulted(each.harness)]
        rivals = [each for each in others if against in (None, each.harness) and each.scores.keys() & own.scores.keys()]
        if rivals or against is None:
            rival = max(rivals, key=lambda each: fmean(each.scores.values()), default=None)
            counts += _counts(own, rival, shown, patterns)
    return tuple(
        sorted(counts, key=lambda each: (not each.stands_out, -round(each.excess, 9), not each.lost, each.won))
    )


def _standings(own: CellTrials, rival: CellTrials | None) -> dict[TrialKey, tuple[Outcome, float]]:
    """Each trial's outcome, and its part of the points by which its task was lost."""
    found: dict[TrialKey, tuple[Outcome, float]] = {}
    tasks = len(own.scores.keys() & rival.scores.keys() if rival else own.scores)
    for task, trials in own.scored.items():
        score = own.scores[task]
        mark = rival.scores.get(task, score) if rival else score if all(each.solved for each in trials) else 1
        shortfalls = [max(0, mark - (trial.score or 0)) for trial in trials]
        for trial, shortfall in zip(trials, shortfalls, strict=True):
            if mark - score >= TIE:
                found[trial.key] = "lost", 100 * (mark - score) / tasks * shortfall / fsum(shortfalls)
            else:
                won = trial.solved or (trial.score or 0) - mark >= TIE
                found[trial.key] = "won" if won else "neither", 0
    return found


def _counts(
    own: CellTrials, rival: CellTrials | None, shown: Mapping[TrialKey, Shown], patterns: Sequence[Pattern]
) -> Iterator[PatternCount]:
    standings = _standings(own, rival)
    totals = Counter(outcome for outcome, _ in standings.values())
    wins = [key for key, (outcome, _) in standings.items() if outcome == "won"]
    if rival and not wins:  # Only the other's wins can then show what is harmless.
        wins = [key for key, (outcome, _) in _standings(rival, own).items() if outcome == "won"]
    on_wins = Counter(name for key in wins for name in shown.get(key, ()))
    costliest_first = sorted(standings, key=lambda key: (-standings[key][1], standings[key][0]))
    having = grouped((name, key) for key in costliest_first for name in shown.get(key, ()))
    for pattern in patterns:
        if not (keys := having.get(name := pattern.__name__)):
            continue
        seen = tuple(Sighting(key.task, key.repeat, shown[key][name], standings[key][0]) for key in keys)
        outcomes, points = Counter(each.outcome for each in seen), fsum(standings[key][1] for key in keys)
        harmless = on_wins[name] / len(wins) / (outcomes["lost"] / totals["lost"]) if wins and points else 0
        did, mend = wording(pattern)
        yield PatternCount(
            name=name,
            harness=own.harness,
            model=own.model,
            against=rival.harness if rival else None,
            trials=len(seen),
            lost=outcomes["lost"],
            won=outcomes["won"],
            all_trials=len(standings),
            all_lost=totals["lost"],
            all_won=totals["won"],
            untraced=len(having.get(UNTRACED, ())),
            points=points,
            excess=points * max(0, 1 - harmless),
            tasks=tuple(dict.fromkeys(key.task for key in keys)),
            did=did,
            mend=mend,
            examples=tuple(each._asdict() for each in seen[:EXAMPLES]),
            sightings=seen,
        )
