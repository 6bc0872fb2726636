"""`compare`, from the plan to the table."""

import asyncio
import gc
import shutil
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Coroutine
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from rich.console import Console

from evaluation.report import write_report
from evaluation.report.terminal import print_summary
from harnesses.cli.flags import DEFAULT_CONCURRENCY
from harnesses.cli.study import read_study
from harnesses.cli.views.plan import print_hosted_hint, print_plan
from harnesses.cli.views.progress import RunProgress
from harnesses.gateway.call import ModelUnusable
from harnesses.gateway.model import served
from harnesses.gateway.rate_limits import RunCost
from harnesses.gateway.settings import ModelSettings
from harnesses.runner.grid import RunningModels, RunResources, run_grid
from harnesses.storage.run_folder import RunFolder, check_usable
from harnesses.study.plan import Plan, check_baseline, make_plan
from harnesses.study.resume import ExistingRun
from harnesses.workers.machines import Machines, ThisMachine, WorkerFailed
from harnesses.workers.ray import check_cluster, cluster
from mcp_tools.core.errors import SettingsError
from tasks.errors import InputError

INTERRUPTED = 130


@dataclass(frozen=True)
class _Ran:
    """All that outlives the plan, whose memory the report of a large run needs."""

    folder: Path
    unscored: int
    run_cost: RunCost


def compare(arguments: Namespace, machine: ThisMachine) -> int:
    console = Console(markup=False, highlight=False, emoji=False)
    plan = _plan(arguments)
    out = Path(arguments.out).expanduser() if arguments.out else None
    if arguments.dry_run:
        if out:
            check_usable(out)
        existing = ExistingRun.of(out) if out else ExistingRun()
        check_baseline(existing.extended(plan.manifest, out or Path()))
        print_plan(plan, _done(plan, existing), console)
        status = 0
    else:
        for model in plan.called_models:
            model.check()
        if not out:
            check_baseline(plan.manifest)
        with RunFolder.locked(out or _new_folder()) as folder:
            try:
                ran = _run(plan, folder, arguments, machine, console)
                del plan
                machine.close()
                gc.collect()
                status = _report(ran, console)
            except (KeyboardInterrupt, asyncio.CancelledError):
                print(f"Stopped. Finished trials are kept: to go on, {_resume(folder.path)}", file=sys.stderr)
                status = INTERRUPTED
            except (ModelUnusable, WorkerFailed, SettingsError) as error:
                raise InputError(str(error)) from None
            except OSError as error:
                remedy = f"Finished trials are kept: once that is mended, {_resume(folder.path)}"
                print(f"error: {_cause(error)}. {remedy}", file=sys.stderr)
                status = 1
    if arguments.model is None:
        print_hosted_hint(console)
    return status


def _plan(arguments: Namespace) -> Plan:
    try:
        plan = asyncio.run(make_plan(read_study(arguments)))
    except SettingsError as error:
        raise InputError(str(error)) from None
    _check_costs(plan, arguments.max_run_cost)
    if arguments.ray:
        check_cluster(arguments.ray, plan)
    return plan


def _run(plan: Plan, folder: RunFolder, arguments: Namespace, machine: Machines, console: Console) -> _Ran:
    existing = ExistingRun.of(folder.path)
    manifest = existing.extended(plan.manifest, folder.path)
    check_baseline(manifest)
    done = _done(plan, existing)
    print_plan(plan, done, console)
    console.print(f"\nWriting {folder.path}. If it is stopped, {_resume(folder.path)}\n", soft_wrap=True)
    log = Console(stderr=True, markup=False, highlight=False, emoji=False)
    progress = RunProgress(plan.size, done, existing.cost_usd, folder.path, log)
    run_cost = RunCost(arguments.max_run_cost, folder.spent() or existing.cost_usd, folder.note_spent)
    folder.begin(manifest)
    if done < plan.size and run_cost.left > 0:
        with ExitStack() as servers:
            machines = servers.enter_context(cluster(arguments.ray, plan)) if arguments.ray else machine
            ready = _serve(plan, servers)
            local = plan.uses_models and all(model.concurrency for model in plan.study.models)
            means = RunResources(arguments.concurrency or (1 if local else DEFAULT_CONCURRENCY), run_cost, machines)
            with progress:
                asyncio.run(_until_stopped(run_grid(plan, existing, folder, ready, means, progress.add)))
    return _Ran(folder.path, plan.size - progress.done + progress.unscored, run_cost)


def _report(ran: _Ran, console: Console) -> int:
    print_summary(write_report(ran.folder), console)
    console.print(f"\nReport: {ran.folder / 'report.html'}", soft_wrap=True)
    if not ran.unscored:
        return 0
    advice = "To try them again,"
    if ran.run_cost.left <= 0:
        advice = f"The run has spent ${ran.run_cost.spent:,.2f}: to go on, raise --max-run-cost and"
    console.print(f"{ran.unscored:,} of the trials have no score. {advice} {_resume(ran.folder)}", soft_wrap=True)
    return 1


def _resume(folder: Path) -> str:
    return f"repeat the command with --out {folder}"


def _cause(error: OSError) -> object:
    """Moving a folder to another disk fails with a list of every file that could not be copied."""
    failures = error.args[0] if isinstance(error, shutil.Error) else None
    return failures[0][-1] if isinstance(failures, list) else error


async def _until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """A scheduler's SIGTERM stops the run as cleanly as Ctrl-C does."""
    task = asyncio.ensure_future(work)
    if threading.current_thread() is threading.main_thread():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    await task


def _serve(plan: Plan, servers: ExitStack) -> RunningModels:
    """A model that is also the judge is loaded once."""
    ready: list[tuple[ModelSettings, ModelSettings]] = []

    def serve(model: ModelSettings) -> ModelSettings:
        if not any(model == other for other, _ in ready):
            ready.append((model, servers.enter_context(served(model))))
        return next(running for other, running in ready if other == model)

    study = plan.study
    models = [serve(model) for model in study.models] if plan.uses_models else study.models
    return RunningModels(models, study.judge and serve(study.judge), study.reviewer and serve(study.reviewer))


def _check_costs(plan: Plan, max_run_cost: float | None) -> None:
    study = plan.study
    limited = [("--max-run-cost", model) for model in plan.called_models if max_run_cost]
    if any(budget.max_cost for budget in (study.budget, *(choice.budget for choice in study.harnesses))):
        limited += [("--max-cost", model) for model in study.models]
    for flag, model in limited:
        if not model.priced:
            raise InputError(
                f"{flag} cannot be enforced, since the price of {model.label} is not known: add "
                "input_price= and output_price=, in dollars for a million tokens, or use --max-total-tokens."
            )


def _done(plan: Plan, existing: ExistingRun) -> int:
    return len(existing.scored.intersection(plan.keys()))


def _new_folder() -> Path:
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    names = (f"{stamp}-{number}" if number > 1 else stamp for number in count(1))
    return next(path for name in names if not (path := Path("runs", name)).exists())
