"""Which of one model's harnesses are compared."""

from collections.abc import Sequence
from itertools import combinations

from evaluation.records.conditions import Analysis

Pair = tuple[str, str]


def family(harnesses: Sequence[str], analysis: Analysis) -> list[Pair]:
    """Every pair, or each harness against the baseline. An ablated arm is compared only with its whole harness."""
    ablated = [pair for pair in ablated_pairs(analysis) if set(pair) <= set(harnesses)]
    arms = {arm for arm, _ in ablated}
    others = [harness for harness in harnesses if harness not in arms]
    if analysis.baseline is None:
        pairs = list(combinations(others, 2))
    else:
        pairs = [(a, b) for b in harnesses if b == analysis.baseline for a in others if a != b]
    return [pair for pair in pairs if pair[::-1] not in ablated] + ablated


def ablated_pairs(analysis: Analysis) -> list[Pair]:
    """Each arm that lacks a part, and its whole harness."""
    return [(arm, whole) for whole, parts in analysis.ablations.items() for arm in parts.values()]
