"""Prints a plan, before anything is spent."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.table import Table

from evaluation.records.manifest import Budget
from evaluation.statistics.power import too_few_clusters
from evaluation.words import counted
from harnesses.study.plan import Plan

_HOSTED = {"ANTHROPIC_API_KEY": "anthropic/claude-sonnet-4-5", "OPENAI_API_KEY": "openai/gpt-5"}


def print_plan(plan: Plan, done: int, console: Console) -> None:
    study, manifest = plan.study, plan.manifest
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("Tasks", f"{len(plan.tasks)}: {_some(list(plan.tasks))}")
    harnesses = [
        label if entry.budget in (None, study.budget) else f"{label} ({_limits(entry.budget or study.budget)})"
        for label, entry in manifest.harnesses.items()
    ]
    table.add_row("Harnesses", "\n".join(harnesses) if study.mode != "step" else "none: step mode")
    table.add_row("Models", "\n".join(m.label + ("" if m.priced else " (price unknown)") for m in study.models))
    if study.judge:
        table.add_row("Judge", study.judge.label)
    if study.reviewer:
        table.add_row("Reviewer", study.reviewer.label)
    if manifest.tools:
        table.add_row("Tools", f"{len(manifest.tools)}: {_some(list(manifest.tools))}")
    table.add_row("Budget", f"{_limits(study.budget)} for each trial")
    repeats = f", with {study.repeats} repeats" if study.repeats > 1 else ""
    table.add_row("Trials", f"{plan.size:,}{repeats}" + (f"; {done:,} are done" if done else ""))
    console.print(table)
    for warning in _warnings(plan):
        console.print(warning, style="yellow")


def print_hosted_hint(console: Console) -> None:
    """Says how a key would be used. Its presence alone never spends anything."""
    for variable, model in _HOSTED.items():
        if os.environ.get(variable):
            console.print(f"\n{variable} is set, and was not used. To compare on a paid model, add:")
            console.print(f"  --model {model} --max-cost 0.50", soft_wrap=True)


def _warnings(plan: Plan) -> Iterator[str]:
    manifest = plan.manifest
    for reason, tasks in _by_reason(manifest.left_out).items():
        yield f"{len(tasks)} {'task is' if len(tasks) == 1 else 'tasks are'} left out ({_some(tasks, 5)}): {reason}"
    for reason, tools in _by_reason(manifest.missing_tools).items():
        yield f"Not offered: {', '.join(tools)} ({reason.rstrip('.')})."
    compared = [task for task in plan.tasks.values() if task.kind != "similarity" or manifest.analysis.count_similarity]
    if uncounted := len(plan.tasks) - len(compared):
        yield f"{uncounted} of the tasks are scored by likeness: they count in GTA's metrics, and not in verdicts."
    harnesses = len(manifest.harnesses)
    comparisons = harnesses - 1 if manifest.analysis.baseline else math.comb(harnesses, 2)
    if warning := too_few_clusters(len({task.cluster for task in compared}), comparisons):
        yield warning


def _by_reason(reasons: dict[str, str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for name, reason in reasons.items():
        grouped[reason].append(name)
    return grouped


def _limits(budget: Budget) -> str:
    limits = [counted(budget.max_model_calls, "model call"), counted(budget.max_tool_calls, "tool call")]
    if budget.max_total_tokens:
        limits.append(f"{budget.max_total_tokens:,} tokens")
    if budget.max_cost:
        limits.append(f"${budget.max_cost:g}")
    minutes, seconds = divmod(budget.timeout, 60)
    return ", ".join([*limits, f"{budget.timeout:g} s" if seconds else f"{minutes:g} min"])


def _some(names: Sequence[str], most: int = 9) -> str:
    return ", ".join(names) if len(names) <= most else f"{', '.join(names[: most - 1])} ... {names[-1]}"
