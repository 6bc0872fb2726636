"""Prints what `score` found in its sources."""

from rich.console import Console

from evaluation.words import by_reason, listed
from harnesses.runner.rescore import Rescoring


def print_sources(plan: Rescoring, console: Console) -> None:
    lines = []
    for source in plan.sources:
        held = {trial.record.task for trial in source.trials}
        mode = ", step by step" if source.mode == "step" else ""
        path = source.bundle.path if source.bundle else source.path
        lines.append(f"{path}: {source.layout}{mode}, with {len(held & plan.tasks.keys())} of {len(plan.tasks)} tasks")
        if missing := [name for name in plan.tasks if name not in held]:
            lines.append(f"  missing, and counted in no score: {listed(missing)}")
        if source.strangers:
            lines.append(f"  not among the tasks, and passed over: {listed(source.strangers)}")
        doubts = ((t.record.task, doubt) for t in source.trials for doubt in t.doubts if t.record.task in plan.tasks)
        lines += [f"  {doubt}: {listed(names)}" for doubt, names in by_reason(doubts).items()]
        if any(trial.record.status == "infra_error" for trial in source.trials):
            lines.append(
                "  some of its agents never finished: finish that run with `compare`, then repeat this command"
            )
    lines += [f"Left out {listed(names)}: {why}" for why, names in by_reason(plan.planned.left_out.items()).items()]
    console.print("\n".join(lines) + "\n", soft_wrap=True)
