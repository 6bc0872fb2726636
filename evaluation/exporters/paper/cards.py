"""A card for each harness: what a reader must know of it to weigh its score."""

from collections.abc import Mapping, Sequence

from evaluation.records.conditions import Budget
from evaluation.records.manifest import HarnessEntry, Manifest
from evaluation.records.trial import TrialRecord
from evaluation.summary.blocks import Table
from evaluation.summary.schema import Summary
from evaluation.words import by_reason, counted, listed

MOST_NOTES = 8


def harness_cards(manifest: Manifest, summary: Summary, trials: Sequence[TrialRecord]) -> list[Table]:
    return [_card(label, entry, manifest, summary, trials) for label, entry in manifest.harnesses.items()]


def _card(
    label: str, entry: HarnessEntry, manifest: Manifest, summary: Summary, trials: Sequence[TrialRecord]
) -> Table:
    own_tools = sorted({name for trial in trials if trial.harness == label for name in trial.conduct.own_tools_offered})
    versions = {
        "program": entry.version,
        "source hash": entry.source_hash and entry.source_hash[:12],
        **manifest.versions,
    }
    rows = [
        ("Runs", entry.name),
        ("Options", _pairs(entry.options) or "none"),
        ("Tools", _tools(entry, manifest, own_tools)),
        ("Budget", _budget(entry.budget)),
        ("Context handling", entry.context or "not declared"),
        ("Versions", _pairs(versions, " ") or "not recorded"),
        *(("Note", text) for text in _notes(label, entry, summary)),
    ]
    return Table(f"Harness card: {label}", [{"Item": item, "Description": text} for item, text in rows])


def _pairs(values: Mapping[str, object], joint: str = "=") -> str:
    return ", ".join(f"{name}{joint}{value}" for name, value in values.items() if value is not None)


def _tools(entry: HarnessEntry, manifest: Manifest, own: Sequence[str]) -> str:
    if not entry.controlled:
        return "Its own, which were not recorded."
    said = [f"Those that each task names, out of {', '.join(manifest.tools)}." if manifest.tools else "None offered."]
    if own or entry.own_tools:
        said.append(f"Also its own{f': {listed(own, 20)}' if own else ''}.")
    if manifest.missing_tools:
        said.append(f"Not available: {', '.join(manifest.missing_tools)}.")
    return " ".join(said)


def _budget(budget: Budget | None) -> str:
    if budget is None:
        return "not recorded"
    limits = [
        counted(budget.max_model_calls, "model call"),
        counted(budget.max_tool_calls, "tool call"),
        *([counted(budget.max_total_tokens, "token")] if budget.max_total_tokens else []),
        *([f"{budget.max_cost:g} USD"] if budget.max_cost else []),
        f"{budget.timeout:,g} seconds",
    ]
    return f"{listed(limits)} for each trial"


def _notes(label: str, entry: HarnessEntry, summary: Summary) -> list[str]:
    traits = {
        "It ran elsewhere, so its model, tools and budget were not held equal.": not entry.controlled,
        "It is reviewed against the rubric, or handed the reference solution.": entry.sees_rubric,
    }
    several = len(summary.models) > 1
    found = by_reason(
        ((each.b if each.a == label else each.a) + f" on {each.model}" * several, text)
        for each in summary.comparisons
        if label in (each.a, each.b)
        for text in filter(None, [each.withheld, *(caveat.text for caveat in each.caveats), *each.facts])
    )
    texts = [text for text, holds in traits.items() if holds]
    texts += [f"Against {listed(others, 4)}: {text}" for text, others in found.items()]
    more = len(texts) - MOST_NOTES
    return [*texts[:MOST_NOTES], f"And {more:,} more, in summary.json."] if more > 0 else texts
