"""What stopping early saved."""

from collections.abc import Sequence

from evaluation.summary.schema import Cell, Savings
from evaluation.summary.wording import points
from evaluation.words import counted


def savings(cells: Sequence[Cell], seed: int) -> Savings:
    planned = sum(cell.trials + cell.missing + cell.spared + cell.unused for cell in cells)
    # Where every trial has run, as in a table of scores, the rule tells what it would have saved.
    live = any(cell.spared for cell in cells)
    counts = [cell.spared if live else cell.unused for cell in cells]

    def estimate(measure: str) -> float | None:
        means = [(count, getattr(cell.spend, measure)) for count, cell in zip(counts, cells, strict=True) if count]
        return sum(count * mean for count, mean in means) if all(mean is not None for _, mean in means) else None

    spared, tokens, cost = sum(counts), estimate("tokens"), estimate("cost_usd")
    text = "Stopping early has spared no trial."
    if spared:
        amounts = [f"{tokens:,.0f} tokens"] if tokens else []
        amounts += [f"${cost:,.2f}"] if cost and cost >= 0.005 else []
        text = (
            f"Stopping early {'spared' if live else 'would have spared'} {spared:,} of {counted(planned, 'trial')} "
            f"({points(spared / planned)}%){', about ' if amounts else ''}{' and '.join(amounts)}."
        )
    if live and (unused := sum(cell.unused for cell in cells)):
        text += f" Another {counted(unused, 'trial')} lay past a stop and ran all the same, and count in no score."
    return Savings(seed=seed, planned=planned, spared=spared, tokens=tokens, cost_usd=cost, text=text)
