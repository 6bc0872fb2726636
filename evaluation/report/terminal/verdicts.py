"""The verdicts on one model, with their caveats."""

from collections.abc import Iterable, Sequence

from rich.console import Console

from evaluation.report.terminal.layout import say
from evaluation.summary.ranks import by_score
from evaluation.summary.schema import Cell, Comparison, Summary
from evaluation.words import counted

RANKED_FROM = 6
"""From this many harnesses on a model, rank groups replace most of the verdicts."""
MOST_CAVEATS = 10
RANK_LEGEND = "There is no verdict between two harnesses of one group."


def is_ranked(cells: Sequence[Cell]) -> bool:
    return sum(cell.rank_group is not None for cell in cells) >= RANKED_FROM


def print_verdicts(summary: Summary, model: str, name_model: bool, console: Console) -> None:
    arms = {(part.arm, ablation.harness) for ablation in summary.ablations for part in ablation.parts}
    comparisons = [each for each in summary.comparisons if each.model == model and (each.a, each.b) not in arms]
    if not comparisons:
        return
    console.print()
    say(console, f"Verdicts on {model}" if name_model else "Verdicts", style="bold")
    cells = sorted((cell for cell in summary.cells if cell.model == model), key=by_score)
    shown = _between_groups(cells, comparisons) if is_ranked(cells) else comparisons
    for comparison in sorted(shown, key=lambda each: (each.winner is None, not each.equal)):
        say(console, comparison.verdict, indent=4, first=2, style="green" if comparison.winner else "")
        if (cost := comparison.cost) and cost.ci and (cost.cheaper or cost.ci[0] < cost.ci[1]):
            say(console, cost.text, indent=6, first=4)
        print_caveats((caveat.text for caveat in comparison.caveats), console)
    if rest := [each for each in comparisons if not any(each is other for other in shown)]:
        decided = sum(each.winner is not None for each in rest)
        text = f"{counted(len(rest), 'more comparison')}, {decided:,} with a winner: see summary.json or --json."
        say(console, text, indent=4, first=2)
        print_caveats(_further_caveats(rest, shown), console)


def print_caveats(texts: Iterable[str], console: Console) -> None:
    for text in texts:
        say(console, f"! {text}", indent=6, first=4, style="yellow")


def _between_groups(cells: Sequence[Cell], comparisons: Sequence[Comparison]) -> list[Comparison]:
    """The best two, and for each group the verdict that sets it apart from the one above."""
    by_pair = {frozenset((each.a, each.b)): each for each in comparisons}
    pairs = [frozenset(cell.harness for cell in cells[:2])]
    for group in range(1, max(cell.rank_group or 0 for cell in cells)):
        first = next(cell.harness for cell in cells if cell.rank_group == group + 1)
        above = (frozenset((cell.harness, first)) for cell in cells if cell.rank_group == group)
        pairs.append(next(pair for pair in above if by_pair[pair].winner))
    return [by_pair[pair] for pair in dict.fromkeys(pairs)]


def _further_caveats(rest: Sequence[Comparison], shown: Sequence[Comparison]) -> list[str]:
    """The caveats of the comparisons that are not shown, each once, the most frequent first."""
    said = {caveat.text for each in shown for caveat in each.caveats}
    found: dict[str, list[Comparison]] = {}
    for each in rest:
        for caveat in each.caveats:
            if caveat.text not in said:
                found.setdefault(caveat.text, []).append(each)
    texts = [
        f"{of[0].a} and {of[0].b}{f', and {len(of) - 1:,} more' * (len(of) > 1)}: {text}"
        for text, of in sorted(found.items(), key=lambda item: -len(item[1]))
    ]
    more = len(texts) - MOST_CAVEATS
    return [*texts[:MOST_CAVEATS], f"And {counted(more, 'more caveat')}."] if more > 0 else texts
