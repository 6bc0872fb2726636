"""The patterns that go with lost tasks."""

from collections.abc import Iterable, Iterator, Sequence

from evaluation.patterns.counts import Outcome, PatternCount
from evaluation.records.trial import TrialKey
from evaluation.summary.blocks import Block, Card, Choice, Fold, Link, Quantity, Row, Sentence, Table
from evaluation.summary.losses import EXAMPLES
from evaluation.summary.sections.findings import Findings
from evaluation.summary.units import MEAN
from evaluation.summary.wording import in_points
from evaluation.words import counted, grouped, listed

TOP = 3
OTHERS = "Also seen, with no clear tie to the losses"
ASSOCIATION = "A pattern goes with a loss, and need not be its cause. A trial can show several, so points overlap."


def patterns(run: Findings) -> Iterator[Block]:
    """For the report: a table for each harness on each model."""
    options = [
        (counts[0].harness + run.on(counts[0].model), list(_table(counts))) for counts in _by_cell(run.summary.patterns)
    ]
    if options:
        yield from [Choice("Harness", options)] if len(options) > 1 else options[0][1]


def top_patterns(run: Findings) -> Iterator[Block]:
    withheld = {(each.model, frozenset((each.a, each.b))) for each in run.summary.comparisons if each.withheld}
    # Without traces, the endings alone would pass for the top three.
    counts = [each for each in run.summary.patterns if each.stands_out and not each.untraced]
    if top := [each for each in counts if (each.model, frozenset((each.harness, each.against))) not in withheld][:TOP]:
        yield Sentence("What goes with lost tasks (`gta-harness why` has more)", "title")
        for each in top:
            yield Card(f"{each.harness}{run.on(each.model)} {each.did}: {_figures(each)}")


def in_full(counts: Sequence[PatternCount]) -> Iterator[Block]:
    """What `why` prints."""
    for own in _by_cell(counts):
        yield Sentence(_title(own[0]), "title")
        for each in filter(_is_told, own):
            examples = [f"{link.trial.task} {link.remark}".strip() for link in _examples(each)]
            below = [f"See {listed(examples)}.", each.mend]
            yield Card(f"{each.did} ({each.name}): {_figures(each)}", [Sentence(text) for text in below if text])
        if rest := [f"{each.name} ({each.trials:,})" for each in own if not _is_told(each)]:
            yield Card(f"{OTHERS}: {listed(rest, len(rest))}.")
    yield Sentence(ASSOCIATION if counts else "No pattern was found in the traces that the run holds.", "lead")
    yield from _lacking(counts)


def _lacking(counts: Sequence[PatternCount]) -> Iterator[Sentence]:
    if any(count.untraced for count in counts):
        yield Sentence("Where a trial's trace is lacking, only how it ended is counted.", "footnote")


def _is_told(count: PatternCount) -> bool:
    """A harness that lost to no other may still have failed."""
    return count.stands_out or not (count.all_lost or count.won)


def _by_cell(counts: Sequence[PatternCount]) -> Iterable[list[PatternCount]]:
    return grouped(((count.harness, count.model), count) for count in counts).values()


def _title(count: PatternCount) -> str:
    against = f", against {count.against}" if count.against else ""
    return f"{count.harness} on {count.model}{against}: {counted(count.all_trials, 'trial')}, {count.all_lost:,} lost"


def _figures(count: PatternCount) -> str:
    parts = [f"{count.lost:,} of {count.all_lost:,} lost"] * bool(count.all_lost)
    parts += [f"{count.won:,} of {count.all_won:,} won"] * bool(count.all_won)
    often = f"in {counted(count.trials, 'trial')}{f' ({listed(parts)})' if parts else ''}."
    return f"{in_points(count.points / 100)} at stake, {often}" if count.points else often


def _examples(count: PatternCount) -> list[Link]:
    first = {each.task: each for each in reversed(count.sightings)}
    return [
        Link(
            TrialKey(each.task, count.harness, count.model, each.repeat),
            f"(repeat {each.repeat}) " * bool(each.repeat) + f"at step {each.step}" * bool(each.step),
            each.step,
        )
        for each in map(first.__getitem__, count.tasks[:EXAMPLES])
    ]


def _table(counts: Sequence[PatternCount]) -> Iterator[Block]:
    def row(count: PatternCount) -> Row:
        def linked(trials: int, out_of: int, among: Outcome | None = None) -> Quantity:
            chosen = {"pattern": count.name, "of": count.harness, "model": count.model, "among": among}
            return Quantity(trials, out_of=out_of, filters=chosen if trials else None)

        return {
            "Pattern": count.did[:1].upper() + count.did[1:],
            "Points at stake": Quantity(count.points, MEAN),
            "Trials": linked(count.trials, count.all_trials),
            "Lost": linked(count.lost, count.all_lost, "lost"),
            "Won": linked(count.won, count.all_won, "won"),
            "Example": _examples(count)[0],
            "What usually mends it": count.mend,
        }

    against = counts[0].against
    lost = f"on tasks that {against} did better" if against else "on tasks that were not solved"
    caption = f"Ranked by the points at stake {lost}, less what its rate on won tasks accounts for. {ASSOCIATION}"
    told, rest = [row(each) for each in counts if _is_told(each)], [row(each) for each in counts if not _is_told(each)]
    yield Table(_title(counts[0]), told, "Points at stake", caption) if told else Sentence(_title(counts[0]), "title")
    if rest:
        others = Table(OTHERS, rest, "Points at stake")
        yield Fold(OTHERS, [others]) if told else others
    yield from _lacking(counts)
