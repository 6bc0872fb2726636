"""A run as tidy rows: of trials, of leaf checkpoints and of events. What was not measured is None."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evaluation.records.events import Event, ModelEvent, NoteEvent, ReviewEvent, ToolEvent, TurnEvent, read_events
from evaluation.records.folder import read_checkpoints, read_manifest, read_trials, trial_folder
from evaluation.records.manifest import Manifest
from evaluation.records.table_plan import TablePlan
from evaluation.records.trial import TrialKey, TrialRecord
from evaluation.summary.build import keeping_stops, samples_by_cell, summarize
from evaluation.summary.causes import failure
from evaluation.summary.sample import Grid

Row = dict[str, Any]

IDENTITY = ("task", "harness", "model", "repeat", "cluster", "scenario", "kind", "status", "score", "solved")
SPEND = {
    "model_calls": "model_calls",
    "tool_calls": "tool_calls",
    "input_tokens": "tokens",
    "cached_tokens": "tokens",
    "output_tokens": "tokens",
    "cost_usd": "cost_usd",
    "seconds": "seconds",
}
"""Maps each column to a measure of spend. The column is empty when that measure is unknown."""
DETAIL = ("answer", "error", "dir", "cause", "replayed_calls")
LAST = ("answer_rule", "reason", "faults")
TRIAL_COLUMNS = (*IDENTITY, "failure", *SPEND, *DETAIL, "user_cost_usd", "metadata", "spoiled", "plan", *LAST)
LEAF_COLUMNS = (*TrialKey._fields, "leaf", "score", "passed", "weight", "requirements", "reason")
EVENT_COLUMNS = (*TrialKey._fields, "step", "type", "at", "seconds", "name", "arguments", "text", "error")
USAGE_COLUMNS = ("input_tokens", "cached_tokens", "output_tokens", "cost_usd")


def trial_rows(folder: Path) -> Iterator[Row]:
    manifest, trials = read_manifest(folder), read_trials(folder)
    grid = samples_by_cell(trials, manifest, manifest.analysis)
    plan = _plan(manifest, trials, grid)
    for sample in grid.values():
        for trial in sample.trials:
            known = {name for name, measure in sample.measures.items() if measure(trial) is not None}
            metadata = manifest.tasks[trial.task].metadata if trial.task in manifest.tasks else None
            grade = trial.grade if trial.kind == "answer" else None
            yield {
                **{column: getattr(trial, column) for column in IDENTITY},
                "failure": failure(trial),
                **{column: getattr(trial, column) if measure in known else None for column, measure in SPEND.items()},
                **{column: getattr(trial, column) for column in DETAIL},
                "user_cost_usd": trial.user_usage.cost_usd if trial.user_usage else None,
                "metadata": json.dumps(metadata, ensure_ascii=False) if metadata else None,
                "spoiled": sample.spoiled.get(trial.key),
                "plan": plan,
                "answer_rule": (grade.rule or manifest.scoring.answer_rule) if grade else None,
                "reason": (grade.reason or None) if grade else None,
                "faults": trial.faults,
            }


def _plan(manifest: Manifest, trials: Sequence[TrialRecord], grid: Grid) -> str | None:
    """None for a run whose rows tell all. Without it, a part of a run would pass for a sample of a fixed size."""
    analysis = manifest.analysis
    lacks = any(len(sample.trials) < len(manifest.tasks) * sample.asked.repeats for sample in grid.values())
    withheld = tuple(
        (each.model, each.a, each.b, each.withheld)
        for each in summarize(trials, manifest).comparisons
        if each.withheld and not (grid[each.a, each.model].unknown or grid[each.b, each.model].unknown)
    )
    if not (analysis.stop_early or lacks or withheld):
        return None
    counted = [task for task in manifest.tasks.values() if analysis.count_similarity or task.kind != "similarity"]
    return TablePlan(
        tasks=len(counted),
        clusters=len({task.cluster for task in counted}),
        repeats=manifest.repeats,
        analysis=keeping_stops(trials, manifest).model_copy(update={"fail_if_worse": None}),
        withheld=withheld,
    ).model_dump_json(exclude_defaults=True)


def leaf_rows(folder: Path) -> Iterator[Row]:
    threshold = read_manifest(folder).scoring.threshold
    for trial in read_trials(folder):
        nodes = [root] if trial.grade and (root := read_checkpoints(trial_folder(folder, trial.dir))) else []
        for node in nodes:
            nodes += node.sub_tasks
        details = {node.id: node.model_dump(include={"weight", "requirements", "reason"}) for node in nodes}
        for leaf, score in trial.grade.leaves.items() if trial.grade else ():
            yield {
                **trial.key._asdict(),
                "leaf": leaf,
                "score": score,
                "passed": score > threshold,
                **details.get(leaf, {}),
            }


def event_rows(folder: Path) -> Iterator[Row]:
    for trial in read_trials(folder):
        for step, event in enumerate(read_events(trial_folder(folder, trial.dir)), 1):
            yield {**trial.key._asdict(), "step": step, "type": event.type, "at": event.at, **_details(event)}


def _details(event: Event) -> Row:
    if isinstance(event, ModelEvent):
        calls = event.reply.tool_calls if event.reply else ()
        reply = {"name": ", ".join(call.name for call in calls) or None, "text": event.reply and event.reply.text}
        usage = {} if event.usage.unmetered_calls else {name: getattr(event.usage, name) for name in USAGE_COLUMNS}
        return {"seconds": event.seconds, "error": event.error, **reply, **usage}
    if isinstance(event, ToolEvent):
        call = {"name": event.name, "arguments": json.dumps(event.arguments, ensure_ascii=False)}
        return {"seconds": event.seconds, "error": event.error, "text": event.text, **call}
    if isinstance(event, TurnEvent):
        return {"arguments": json.dumps({"message": event.agent}, ensure_ascii=False), "text": event.user}
    if isinstance(event, NoteEvent):
        return {"name": event.topic, "text": event.text}
    return {"text": ", ".join(event.failed) if isinstance(event, ReviewEvent) else event.answer}


TABLES = {
    "trials": (TRIAL_COLUMNS, trial_rows),
    "leaves": (LEAF_COLUMNS, leaf_rows),
    "events": ((*EVENT_COLUMNS, *USAGE_COLUMNS), event_rows),
}
