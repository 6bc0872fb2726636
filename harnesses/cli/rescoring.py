"""`score`, from the sources to the table."""

import asyncio
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext

from rich.console import Console
from rich.table import Table

from evaluation.records.manifest import Analysis
from evaluation.report import REPORT, write_report
from evaluation.report.terminal import print_summary
from evaluation.summary.schema import Summary
from harnesses.cli.flags import scoring_entry
from harnesses.cli.views.progress import RunProgress
from harnesses.gateway.call import ModelUnusable
from harnesses.gateway.model import served
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.rescore import Rescoring, extended, plan_rescoring, rescore
from harnesses.runner.rescore_inputs import Source, read_sources
from harnesses.storage.run_folder import RunFolder
from harnesses.study.plan import check_baseline
from harnesses.study.resume import ExistingRun
from tasks.errors import InputError
from tasks.load import load_tasks, select
from tasks.spec import Spec


def score(arguments: Namespace) -> int:
    console = Console(markup=False, highlight=False, emoji=False)
    suite, out = load_tasks(arguments.tasks), arguments.out.expanduser()
    sources = read_sources(arguments.sources, suite)
    if any(source.path.resolve() == out.resolve() for source in sources):
        raise InputError(f"--out {out} is also a source: choose another folder, so that its scores are kept.")
    judge = ModelSettings.parse(Spec.parse(arguments.judge)) if arguments.judge else None
    plan = plan_rescoring(
        select(suite, arguments.only, arguments.limit),
        sources,
        scoring_entry(arguments, judge.entry() if judge else None),
        Analysis(baseline=arguments.baseline, count_similarity=arguments.count_similarity),
    )
    if judge:
        judge.check()
    with RunFolder.locked(out) as folder:
        existing = ExistingRun.of(out)
        manifest = extended(plan, existing, out)
        check_baseline(manifest)
        _print_sources(plan, sources, console)
        done = sum(trial.record.key in existing.scored for trial in plan.trials)
        log = Console(stderr=True, markup=False, highlight=False, emoji=False)
        try:
            folder.begin(manifest)
            with (
                served(judge) if judge and done < len(plan.trials) else nullcontext(None) as running,
                RunProgress(len(plan.trials), done, 0, out, log) as progress,
            ):
                asyncio.run(rescore(plan, existing, folder, running, progress.add))
            summary = write_report(out)
        except KeyboardInterrupt:
            log.print("Stopped. Repeat the command to go on.")
            raise
        except ModelUnusable as error:
            raise InputError(str(error)) from None
        except OSError as error:
            raise InputError(f"{error}. Scored trials are kept: once that is mended, repeat the command.") from None
    print_summary(summary, console)
    _print_metrics(summary, console)
    console.print(f"\nReport: {out / REPORT}", soft_wrap=True)
    if progress.unscored:
        unfinished = any(trial.record.status == "infra_error" for trial in plan.trials)
        remedy = "Finish the source's run with `compare`, then repeat this" if unfinished else "Repeat the"
        console.print(f"{progress.unscored:,} of the trials have no score. {remedy} command to try them again.")
    return int(any(cell.unscored or cell.missing for cell in summary.cells))


def _print_sources(plan: Rescoring, sources: Sequence[Source], console: Console) -> None:
    lines = []
    for source in sources:
        held = {trial.record.task for trial in source.trials}
        mode = ", step by step" if source.mode == "step" else ""
        lines.append(
            f"{source.path}: {source.layout}{mode}, with {len(held & plan.tasks.keys())} of {len(plan.tasks)} tasks"
        )
        if missing := [name for name in plan.tasks if name not in held]:
            lines.append(f"  missing, and counted in no score: {_some(missing)}")
        if source.strangers:
            lines.append(f"  not among the tasks, and passed over: {_some(source.strangers)}")
        doubts = [(trial.record.task, doubt) for trial in source.trials for doubt in trial.doubts]
        lines += [f"  {doubt}: {names}" for doubt, names in _by_reason(d for d in doubts if d[0] in plan.tasks)]
    lines += [f"Left out {names}: {reason}" for reason, names in _by_reason(plan.manifest.left_out.items())]
    console.print("\n".join(lines) + "\n", soft_wrap=True)


def _print_metrics(summary: Summary, console: Console) -> None:
    cells = [cell for cell in summary.cells if cell.metrics and not cell.mostly_unscored]
    table = Table("GTA's metrics", box=None, pad_edge=False)
    for cell in cells:
        table.add_column(f"{cell.harness}\n{cell.model}", justify="right", overflow="fold")
        table.add_column("tasks", justify="right", style="dim")
    for name in dict.fromkeys(name for cell in cells for name in cell.metrics):
        figures = [
            (f"{c.metrics[name]:.2f}", str(c.metric_tasks[name])) if name in c.metrics else ("", "") for c in cells
        ]
        table.add_row(name, *(text for figure in figures for text in figure))
    if cells:
        console.print("", table)


def _by_reason(tasks: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """From pairs of a task and a reason to pairs of a reason and some of its tasks."""
    grouped: defaultdict[str, list[str]] = defaultdict(list)
    for name, reason in tasks:
        grouped[reason].append(name)
    return [(reason, _some(names)) for reason, names in grouped.items()]


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
