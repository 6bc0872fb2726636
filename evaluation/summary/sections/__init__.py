"""What each output tells of a run. To add a table, write a function that yields it, and name the function here."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from evaluation.summary.blocks import Block
from evaluation.summary.schema import Summary
from evaluation.summary.sections import (
    audit,
    evidence,
    parts,
    robustness,
    rounds,
    scores,
    setups,
    spend,
    variance,
    verdicts,
    why,
)
from evaluation.summary.sections.findings import Findings

Builder = Callable[[Findings], Iterable[Block]]


class Section(NamedTuple):
    id: str
    name: str
    """For a menu."""
    title: str
    builders: tuple[Builder, ...]


FULL = (
    Section("ablations", "Parts", "What each part adds", (parts.parts,)),
    Section("verdicts", "Verdicts", "Verdicts", (verdicts.gate, verdicts.verdicts)),
    Section("robustness", "Faults", "What faults cost", (robustness.robustness,)),
    Section("rounds", "Rounds", "Round by round", (rounds.rounds,)),
    Section("scores", "Scores", "Scores", (scores.scores,)),
    Section("repeats", "Repeats", "Over repeats", (scores.repeats,)),
    Section("why", "Why", "What goes with lost tasks", (why.patterns,)),
    Section("uses", "Use", "What the arms used", (setups.uses,)),
    Section("metrics", "Metrics", "GTA metrics", (scores.metrics,)),
    Section("differences", "Differences", "Paired differences", (evidence.differences,)),
    Section("stopping", "Stopping", "Stopping early", (evidence.savings, evidence.stopping)),
    Section("variance", "Variance", "Harness or model?", (variance.variance, variance.variance_table)),
    Section("cost", "Cost", "What it cost", (spend.spend,)),
    Section("scenarios", "Scenarios", "Scores by scenario", (scores.scenarios,)),
    Section("audit", "Audit", "Can the judge be trusted?", (audit.audit,)),
)
"""The report. Its tables that have a `file` are also the export for a paper."""

BRIEF: tuple[Builder, ...] = (
    scores.brief_scores,
    variance.brief_variance,
    rounds.brief_rounds,
    verdicts.brief_verdicts,
    parts.brief_parts,
    setups.brief_uses,
    robustness.brief_robustness,
    variance.order_changes,
    evidence.savings,
    why.top_patterns,
    verdicts.gate,
)
"""The terminal and the notebook."""


def full(run: Findings) -> Iterator[tuple[Section, list[Block]]]:
    """The sections that apply to the run."""
    for section in FULL:
        blocks = [block for build in section.builders for block in build(run)]
        if blocks and (run.summary.cells or section.id == "verdicts"):
            yield section, blocks


def brief(summary: Summary) -> list[Block]:
    run = Findings(summary)
    return [block for build in BRIEF for block in build(run)]
