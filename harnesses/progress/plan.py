"""Prints a plan, before anything is spent."""

from collections.abc import Iterator

from rich.console import Console
from rich.table import Table

from evaluation.records.conditions import Budget, ScoringEntry
from evaluation.statistics.power import too_few_clusters
from evaluation.summary.pairs import family, loss_pairs
from evaluation.words import by_reason, counted, listed
from harnesses.gateway.settings import ModelSettings
from harnesses.study.arms import NO_TIME_LIMIT
from harnesses.study.models import sees_pictures
from harnesses.study.plan import Plan
from mcp_tools.core.terminal import print_unpadded


def print_plan(plan: Plan, scoring: ScoringEntry, done: int, console: Console) -> None:
    manifest, budget = plan.manifest, plan.manifest.conditions.budget
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("Tasks", f"{len(plan.tasks)}: {listed(plan.tasks)}")
    budgets = {label: _limits(entry.budget or budget) for label, entry in manifest.harnesses.items()}
    usual = next(iter(budgets.values())) if len(set(budgets.values())) == 1 else _limits(budget)
    harnesses = [label if limits == usual else f"{label} ({limits})" for label, limits in budgets.items()]
    table.add_row("Harnesses", "\n".join(harnesses) if manifest.mode != "step" else "none: step mode")
    models = (
        m.label if m.priced or plan.config.replay_only else f"{m.label} (price unknown)" for m in plan.models.compared
    )
    table.add_row("Models", "\n".join(models))
    for part in ("judge", "reviewer", "user"):
        if model := getattr(plan.models, part):
            table.add_row(part.title(), model.label)
    own = (name for task in plan.tasks.values() for name in plan.served[task.id].own_tools(task))
    if tools := dict.fromkeys([*own, *manifest.tools]):
        table.add_row("Tools", f"{len(tools)}: {listed(tools)}")
    table.add_row("Budget", f"{usual} for each trial")
    repeats = f", with {manifest.repeats} repeats" if manifest.repeats > 1 else ""
    table.add_row("Trials", f"{plan.size:,}{repeats}" + (f"; {done:,} are done" if done else ""))
    print_unpadded(console, table)
    for warning in [*_warnings(plan), *missing_layout(scoring, plan.models.judge)]:
        console.print(warning, style="yellow")


def missing_layout(scoring: ScoringEntry, judge: ModelSettings | None) -> list[str]:
    if not sees_pictures(scoring.judge_pictures, judge):
        return []
    from mcp_tools.documents.render import advice, installed

    if later := installed().keys() - scoring.renderer.keys():
        return [f"This run began without {listed(sorted(later))}, so its judge goes on without the pages drawn by it."]
    return advice(scoring.renderer)


def _warnings(plan: Plan) -> Iterator[str]:
    manifest = plan.manifest
    for reason, tasks in by_reason(manifest.left_out.items()).items():
        yield f"{len(tasks)} {'task is' if len(tasks) == 1 else 'tasks are'} left out ({listed(tasks, 5)}): {reason}"
    for reason, tools in by_reason(manifest.missing_tools.items()).items():
        yield f"Not offered: {', '.join(tools)} ({reason.rstrip('.')})."
    compared = [task for task in plan.tasks.values() if task.kind != "similarity" or manifest.analysis.count_similarity]
    if uncounted := len(plan.tasks) - len(compared):
        yield f"{uncounted} of the tasks are scored by likeness: they count in GTA's metrics, and not in verdicts."
    pairs = family(list(manifest.harnesses), manifest.analysis)
    comparisons = len(pairs) + len(loss_pairs(pairs))
    if warning := too_few_clusters(len({task.cluster for task in compared}), comparisons):
        yield warning


def _limits(budget: Budget) -> str:
    limits = [counted(budget.max_model_calls, "model call"), counted(budget.max_tool_calls, "tool call")]
    if budget.max_total_tokens:
        limits.append(f"{budget.max_total_tokens:,} tokens")
    if budget.max_cost:
        limits.append(f"${budget.max_cost:g}")
    minutes, seconds = divmod(budget.timeout, 60)
    time = f"{budget.timeout:g} s" if seconds else f"{minutes:g} min"
    return ", ".join([*limits, "no time limit" if budget.timeout == NO_TIME_LIMIT else time])
