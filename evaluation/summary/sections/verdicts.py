"""The verdicts, with all that must be read beside them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from evaluation.summary.blocks import Block, Card, Fold, Quantity, Sentence, Tone, reach_of
from evaluation.summary.ranks import by_score
from evaluation.summary.schema import Cell, Comparison
from evaluation.summary.sections.audit import audit_finding
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.scores import is_ranked
from evaluation.summary.units import POINTS
from evaluation.words import counted

MOST_CAVEATS = 10
ADVICE = re.compile(r"(?<=\.) (?=That could be chance|Too few tasks|Nor are they)")


def remarks(comparison: Comparison) -> list[Sentence]:
    """What is read below its verdict."""
    return [*(Sentence(caveat.text, "warning") for caveat in comparison.caveats), *map(Sentence, comparison.facts)]


def gathered(named: Iterable[tuple[str, Comparison]]) -> list[tuple[Sentence, list[str]]]:
    """Each remark once, with the names of the comparisons that have it: warnings first, then the most frequent."""
    found: dict[Sentence, list[str]] = {}
    for name, each in named:
        for remark in [Sentence(each.withheld, "warning"), *remarks(each)] if each.withheld else remarks(each):
            found.setdefault(remark, []).append(name)
    return sorted(found.items(), key=lambda item: (item[0].tone != "warning", -len(item[1])))


def difference(comparison: Comparison) -> Quantity:
    """A difference on which the verdict is withheld is not shown."""
    diff, ci, level = (
        (None, None, None) if comparison.withheld else (comparison.diff, comparison.ci, comparison.ci_level)
    )
    return Quantity(diff, POINTS, ci, level, bar=comparison.a, hollow=not comparison.winner)


def gate(run: Findings) -> Iterator[Block]:
    tones: dict[str, Tone] = {"passed": "good", "undecided": "warning", "failed": "bad"}
    if checked := run.summary.gate:
        yield Sentence(checked.text, tones[checked.result])


def verdicts(run: Findings) -> Iterator[Block]:
    summary, most = run.summary, 2 if len(run.models) > 2 else 4
    every = map(Comparison.leader_first, summary.comparisons)
    ordered = sorted(every, key=lambda each: (*_certainty(each), -(each.diff or 0)))
    reach = reach_of([each.ci for each in ordered])
    for model, own in run.by_model(ordered).items():
        cards, shown = [card(each, reach) for each in own], max(most, sum(bool(each.withheld) for each in own))
        if len(run.models) > 1:
            yield Sentence(model, "title")
        yield from cards[:shown]
        if rest := cards[shown:]:
            yield Fold(counted(len(rest), "more comparison"), rest)
    if not ordered:
        alone = "Nothing to compare: a verdict takes two harnesses on one model."
        yield Card(alone if summary.cells else "No trial has finished.")
    notes = [change.text for change in summary.order_changes if change.confirmed]
    notes += [audit_finding(run.audit)] if run.audit and not run.audit.passed else []
    yield from (Sentence(note, "note") for note in (*notes, *summary.notes))


def card(each: Comparison, reach: float) -> Card:
    finding, *advice = ADVICE.split(each.verdict, maxsplit=1)
    figure, tally = difference(each), f"{each.wins:,} won, {each.ties:,} tied, {each.losses:,} lost"
    below = [*map(Sentence, advice), *remarks(each)]
    return Card(finding, below, each.winner, None if figure.value is None else figure, tally, reach)


def brief_verdicts(run: Findings) -> Iterator[Block]:
    """Those of an ablation are left to its table. Among many harnesses, only those that set rank groups apart."""
    summary = run.summary
    arms = {(part.arm, ablation.harness) for ablation in summary.ablations for part in ablation.parts}
    for model, family in run.by_model(each for each in summary.comparisons if (each.a, each.b) not in arms).items():
        yield Sentence(f"Verdicts{run.on(model)}", "title")
        cells = sorted((cell for cell in summary.cells if cell.model == model), key=by_score)
        shown = _between_groups(cells, family) if is_ranked(cells) else family
        for each in sorted(shown, key=_certainty):
            cost = None if each.withheld else each.cost
            below = [Sentence(cost.text)] if cost and cost.ci and (cost.cheaper or cost.ci[0] < cost.ci[1]) else []
            yield Card(each.verdict, below + remarks(each), each.winner)
        if rest := [each for each in family if not any(each is other for other in shown)]:
            decided = sum(each.winner is not None for each in rest)
            text = f"{counted(len(rest), 'more comparison')}, {decided:,} with a winner: see summary.json or --json."
            yield Card(text, _further_warnings(rest, shown))


def _certainty(comparison: Comparison) -> tuple[bool, bool, bool]:
    return not comparison.withheld, comparison.winner is None, not comparison.equal


def _between_groups(cells: Sequence[Cell], comparisons: Sequence[Comparison]) -> list[Comparison]:
    """The best two, and for each group the verdict that sets it apart from the one above."""
    by_pair = {frozenset((each.a, each.b)): each for each in comparisons}
    pairs = [frozenset(cell.harness for cell in cells[:2])]
    for group in range(1, max(cell.rank_group or 0 for cell in cells)):
        first = next(cell.harness for cell in cells if cell.rank_group == group + 1)
        above = (frozenset((cell.harness, first)) for cell in cells if cell.rank_group == group)
        pairs.append(next(pair for pair in above if by_pair[pair].winner))
    return [by_pair[pair] for pair in dict.fromkeys(pairs)]


def _further_warnings(rest: Sequence[Comparison], shown: Sequence[Comparison]) -> list[Sentence]:
    said = {remark for each in shown for remark in remarks(each)}
    texts = [
        f"{pairs[0]}{f', and {len(pairs) - 1:,} more' * (len(pairs) > 1)}: {remark.text}"
        for remark, pairs in gathered((f"{each.a} and {each.b}", each) for each in rest)
        if remark.tone == "warning" and remark not in said
    ]
    more = [f"And {counted(len(texts) - MOST_CAVEATS, 'more caveat')}."] * (len(texts) > MOST_CAVEATS)
    return [Sentence(text, "warning") for text in texts[:MOST_CAVEATS] + more]
