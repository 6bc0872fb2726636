"""Rank groups, which sum up the verdicts among many harnesses."""

from collections import Counter
from collections.abc import Sequence

from evaluation.summary.schema import Cell, Comparison


def with_rank_groups(cells: Sequence[Cell], comparisons: Sequence[Comparison]) -> tuple[Cell, ...]:
    """Down the order of scores, a new group begins at a harness that has a verdict with one of the present group.

    Only on a model where every pair was compared, and among harnesses that have no verdict withheld between them.
    """
    groups: dict[tuple[str, str], int] = {}
    for model in dict.fromkeys(cell.model for cell in cells):
        own = [cell for cell in cells if cell.model == model]
        family = [each for each in comparisons if each.model == model]
        if not family or 2 * len(family) < len(own) * (len(own) - 1):
            continue
        decided = {frozenset((each.a, each.b)) for each in family if each.winner}
        number, members, unranked = 1, list[str](), _unranked(family)
        for cell in sorted((c for c in own if c.shown_score is not None and c.harness not in unranked), key=by_score):
            if any(frozenset((cell.harness, member)) in decided for member in members):
                number, members = number + 1, []
            members.append(cell.harness)
            groups[cell.harness, model] = number
    return tuple(cell.model_copy(update={"rank_group": groups.get((cell.harness, cell.model))}) for cell in cells)


def _unranked(family: Sequence[Comparison]) -> set[str]:
    """Those with the most verdicts withheld go first, so that one spoiled harness leaves the others their ranks."""
    unranked: set[str] = set()
    withheld = [{each.a, each.b} for each in family if each.withheld]
    while counts := Counter(side for pair in withheld if not pair & unranked for side in pair):
        most = max(counts.values())
        unranked |= {side for side, count in counts.items() if count == most}
    return unranked


def by_score(cell: Cell) -> float:
    """A key that puts the best first, and last those that show no score."""
    return 1 if cell.shown_score is None else -cell.shown_score
