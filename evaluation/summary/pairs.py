"""Which of one model's harnesses are compared."""

from collections.abc import Sequence
from itertools import combinations

from evaluation.records.conditions import Analysis
from evaluation.records.faults import FAULTED, clean_label

Pair = tuple[str, str]


def family(harnesses: Sequence[str], analysis: Analysis) -> list[Pair]:
    """The pairs of clean arms, and then the same pairs of faulted ones."""
    clean = _clean_pairs(list(dict.fromkeys(map(clean_label, harnesses))), analysis)
    return [(a + end, b + end) for end in ("", FAULTED) for a, b in clean if {a + end, b + end} <= set(harnesses)]


def loss_pairs(pairs: Sequence[Pair]) -> list[Pair]:
    """The clean pairs of a family whose losses to faults are compared as well."""
    every = set(pairs)
    return [(a, b) for a, b in pairs if (a + FAULTED, b + FAULTED) in every]


def _clean_pairs(harnesses: Sequence[str], analysis: Analysis) -> list[Pair]:
    """Every pair, or each harness against the baseline. An ablated arm is compared only with its whole harness."""
    ablated = [pair for pair in ablated_pairs(analysis) if set(pair) <= set(harnesses)]
    arms = {arm for arm, _ in ablated}
    others = [harness for harness in harnesses if harness not in arms]
    if analysis.baseline is None:
        pairs = list(combinations(others, 2))
    else:
        pairs = [(a, b) for b in harnesses if b == clean_label(analysis.baseline) for a in others if a != b]
    return [pair for pair in pairs if pair[::-1] not in ablated] + ablated


def ablated_pairs(analysis: Analysis) -> list[Pair]:
    """Each arm that lacks a part, and its whole harness."""
    return [(arm, whole) for whole, parts in analysis.ablations.items() for arm in parts.values()]
