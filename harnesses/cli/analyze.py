"""`analyze`: the statistics of a run, for scores that were made elsewhere."""

from argparse import Namespace
from math import inf

from evaluation.records.conditions import Analysis
from harnesses.study.values import checked_flags
from mcp_tools.core.garbage import without_collecting
from tasks.errors import InputError


@without_collecting()
def run(arguments: Namespace) -> int:
    from rich.console import Console

    from evaluation.importers.scores import read_scores
    from evaluation.records.folder import MANIFEST, read_manifest, read_trials
    from evaluation.report.terminal import print_summary
    from evaluation.summary.build import summarize
    from harnesses.storage.bundle import Bundle
    from harnesses.study.joining import join_runs

    if not 0 < arguments.max_score < inf:
        raise InputError(f"--max-score must be a number above 0, not {arguments.max_score:g}.")
    analysis = checked_flags(Analysis, arguments)
    paths = arguments.paths
    if [path.suffix.lower() for path in paths] == [".zip"]:
        bundle = Bundle(paths[0])
        paths = [bundle.folder]
    if all((path / MANIFEST).is_file() for path in paths):
        manifest, trials = join_runs(paths)[:2] if paths[1:] else (read_manifest(paths[0]), read_trials(paths[0]))
        summary = summarize(trials, manifest, analysis.over(manifest.analysis))
    else:
        trials, notes, plan = read_scores(paths, arguments.max_score, arguments.scorer)
        analysis = analysis.over(plan.analysis) if plan else analysis
        summary = summarize(trials, analysis=analysis, plan=plan)
        summary = summary.model_copy(update={"notes": (*notes, *summary.notes)})
    if arguments.json:
        print(summary.model_dump_json(indent=2, ensure_ascii=True))
    else:
        print_summary(summary, Console())
    return summary.exit_status
