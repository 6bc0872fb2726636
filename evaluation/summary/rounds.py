"""What later rounds gained on the first, and how much of that a second attempt alone explains."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from statistics import fmean

from evaluation.records.faults import is_faulted
from evaluation.records.reveal import revealed
from evaluation.records.trial import Round, TrialRecord
from evaluation.statistics.clusters import Clusters
from evaluation.statistics.means import mean_interval
from evaluation.statistics.paired import TIE, PairedTest
from evaluation.summary.sample import CellTrials, task_mean, tokens
from evaluation.summary.schema import Comparison, Gain, LeafChanges, Progress, Reviews, RoundMean, Split
from evaluation.summary.wording import gain_in_words

ByTask = Mapping[str, float]


def rounds_of(trial: TrialRecord) -> tuple[Round, ...]:
    """The trial's rounds. One that ended in its first has none on record, and gets one here so that it still counts."""
    if trial.rounds:
        return trial.rounds
    only = Round(
        score=trial.score or 0,
        solved=trial.solved,
        leaves=trial.grade.leaves if trial.grade else {},
        model_calls=trial.model_calls,
        tokens=trial.input_tokens + trial.output_tokens,
        cost_usd=trial.cost_usd,
        seconds=trial.seconds,
    )
    return (only,)


def describe_rounds(
    samples: Sequence[CellTrials], comparisons: Sequence[Comparison], threshold: float
) -> list[Progress]:
    """The progress of each of one model's harnesses that works in rounds."""
    arms = [sample for sample in samples if _shows_score(sample) and _works_in_rounds(sample)]
    most = max((len(rounds_of(trial)) for arm in arms for trial in _trials(arm)), default=0)
    shares = sorted({share for arm in arms if (share := _reveal(arm)) and share < 1})
    described = []
    for arm in arms:
        control = next((other for other in arms if is_control(other, arm)), None)
        goes_on = any(len(trial.rounds) > 1 for trial in _trials(arm))
        progress = Progress(
            harness=arm.harness,
            model=arm.model,
            rounds=tuple(_round_mean(arm, number) for number in range(1, most + 1)),
            gain=_gain(arm, _by_task(arm, _score_gain)) if goes_on else None,
            leaves=_leaf_changes(arm, threshold),
            cut_short=sum(trial.status != "completed" for trial in _trials(arm)),
            reviews=_reviews(arm),
            splits=tuple(filter(None, (_split(arm, control, share) for share in shares))) if goes_on else (),
        )
        comparison = None
        if control:
            found = (each for each in comparisons if {each.a, each.b} == {arm.harness, control.harness} and each.tasks)
            comparison = next((each.seen_from(arm.harness) for each in found), None)
            progress = progress.model_copy(update=_against(arm, control, comparison))
        described.append(progress.model_copy(update={"text": gain_in_words(progress, comparison)}))
    return described


def _shows_score(sample: CellTrials) -> bool:
    return bool(sample.scored) and 2 * sum(trial.score is None for trial in sample.trials) <= len(sample.trials)


def _works_in_rounds(sample: CellTrials) -> bool:
    return any(trial.rounds for trial in sample.eligible) or bool(sample.entry and sample.entry.between_rounds)


def _trials(sample: CellTrials) -> Iterable[TrialRecord]:
    return (trial for repeats in sample.scored.values() for trial in repeats)


def _reveal(sample: CellTrials) -> float | None:
    return max(filter(None, (trial.reveal for trial in _trials(sample))), default=None)


def is_control(other: CellTrials, arm: CellTrials) -> bool:
    """Whether `other` is the same harness as `arm`, except that it gives its agent no feedback."""
    ours, theirs = arm.entry, other.entry
    if not (ours and theirs and ours.between_rounds and theirs.between_rounds):
        return False
    others = {*ours.options, *theirs.options} - set(ours.between_rounds.options)
    alike = (ours.name, ours.budget, is_faulted(arm.harness)) == (theirs.name, theirs.budget, is_faulted(other.harness))
    alike = alike and ours.inputs == theirs.inputs
    alike = alike and all(ours.options.get(key) == theirs.options.get(key) for key in others)
    return alike and ours.between_rounds.tells and not theirs.between_rounds.tells


def _against(arm: CellTrials, control: CellTrials, comparison: Comparison | None) -> dict[str, object]:
    """The fields that compare an arm with its control. `added` copies the verdict's figures, so that the two agree."""
    gains = {task: gain for task, gain in _by_task(control, _score_gain).items() if task in arm.scored}
    added = None
    if comparison and not comparison.withheld and comparison.diff is not None and comparison.ci:
        added = Gain(tasks=comparison.tasks, diff=comparison.diff, ci=comparison.ci)
    return {"control": control.harness, "second_attempt": _gain(control, gains), "added": added}


def _round_mean(arm: CellTrials, number: int) -> RoundMean:
    def then(trial: TrialRecord) -> Round:
        return rounds_of(trial)[:number][-1]

    by_task = _by_task(arm, lambda trial: then(trial).score)
    scores, tasks = _clusters(arm, by_task), arm.scored.values()
    spent = task_mean(tasks, lambda trial: None if tokens(trial) is None else then(trial).tokens)
    return RoundMean(
        tasks=len(by_task),
        clusters=len(scores),
        score=scores.mean,
        ci=mean_interval(scores, arm.alpha),
        trials=sum(len(rounds_of(trial)) >= number for trial in _trials(arm)),
        tokens=spent if "tokens" in arm.measures else None,
        cost_usd=task_mean(tasks, lambda trial: then(trial).cost_usd) if "cost_usd" in arm.measures else None,
    )


def _by_task(sample: CellTrials, measure: Callable[[TrialRecord], float | None]) -> ByTask:
    means = {task: task_mean([repeats], measure) for task, repeats in sample.scored.items()}
    return {task: mean for task, mean in means.items() if mean is not None}


def _clusters(sample: CellTrials, values: ByTask) -> Clusters:
    return Clusters.of(list(values.values()), sample.cluster_names(values))


def _gain(sample: CellTrials, gains: ByTask) -> Gain | None:
    if not gains:
        return None
    clusters = _clusters(sample, gains)
    diff = clusters.mean if abs(clusters.mean) >= TIE else 0.0
    return Gain(tasks=len(gains), diff=diff, ci=PairedTest(clusters).interval(sample.alpha))


def _score_gain(trial: TrialRecord) -> float:
    rounds = rounds_of(trial)
    return rounds[-1].score - rounds[0].score


def _leaf_changes(arm: CellTrials, threshold: float) -> LeafChanges:
    def passed(work: Round) -> list[bool]:
        if work.leaves:
            return [score > threshold for _, score in sorted(work.leaves.items())]
        return [] if work.solved is None else [work.solved]

    moves: Counter[tuple[bool, bool]] = Counter()
    for rounds in map(rounds_of, _trials(arm)):
        moves.update(zip(passed(rounds[0]), passed(rounds[-1]), strict=True))
    fixed, broken = moves[False, True], moves[True, False]
    return LeafChanges(
        failing=fixed + moves[False, False], fixed=fixed, passing=broken + moves[True, True], broken=broken
    )


def _reviews(arm: CellTrials) -> Reviews | None:
    def spent(trial: TrialRecord) -> int | None:
        if not (usage := trial.review_usage):
            return 0
        return None if usage.unmetered_calls else usage.input_tokens + usage.output_tokens

    tasks = arm.scored.values()
    if not (count := task_mean(tasks, lambda trial: trial.conduct.reviews)):
        return None
    cost = task_mean(tasks, lambda trial: trial.review_usage.cost_usd if trial.review_usage else 0)
    return Reviews(count=count, reveal=_reveal(arm), tokens=task_mean(tasks, spent), cost_usd=cost)


def _split(arm: CellTrials, control: CellTrials | None, share: float) -> Split | None:
    def leaf_scores(sample: CellTrials, hidden: bool, place: int) -> ByTask:
        return _by_task(sample, partial(_leaf_score, share=share, hidden=hidden, place=place))

    def gains(hidden: bool) -> tuple[Gain | None, Gain | None]:
        last = leaf_scores(arm, hidden, -1)
        earlier = leaf_scores(arm, hidden, 0), leaf_scores(control, hidden, -1) if control else {}
        on_first, on_control = ({task: last[task] - each[task] for task in last if task in each} for each in earlier)
        return _gain(arm, on_first), _gain(arm, on_control)

    (shown, shown_added), (hidden, hidden_added) = gains(hidden=False), gains(hidden=True)
    if not (shown and hidden):
        return None
    return Split(reveal=share, revealed=shown, hidden=hidden, revealed_added=shown_added, hidden_added=hidden_added)


def _leaf_score(trial: TrialRecord, share: float, hidden: bool, place: int) -> float | None:
    """The mean of a round's hidden or revealed leaves. None if none is hidden, so that both cover the same tasks."""
    leaves = rounds_of(trial)[place].leaves
    shown = revealed(trial.task, leaves, share)
    if len(shown) == len(leaves):
        return None
    return fmean(score / 10 for leaf, score in leaves.items() if (leaf not in shown) == hidden)
