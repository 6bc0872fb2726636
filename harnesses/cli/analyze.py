"""`analyze`: the statistics of a run, for scores that were made elsewhere."""

from argparse import Namespace
from math import inf
from pathlib import Path

from evaluation.records.conditions import Analysis
from harnesses.study.values import checked_flags
from mcp_tools.core.flags import dashed
from mcp_tools.core.garbage import without_collecting
from tasks.errors import InputError


@without_collecting()
def run(arguments: Namespace) -> int:
    from rich.console import Console

    from evaluation.importers.scores import read_scores
    from evaluation.records.folder import MANIFEST, read_manifest, read_trials
    from evaluation.report.terminal import print_summary
    from evaluation.summary.build import summarize
    from harnesses.improve.ledger import LEDGER
    from harnesses.storage.bundle import Bundle
    from harnesses.study.joining import join_runs

    if not 0 < arguments.max_score < inf:
        raise InputError(f"--max-score must be a number above 0, not {arguments.max_score:g}.")
    analysis = checked_flags(Analysis, arguments)
    paths = arguments.paths
    if [path.suffix.lower() for path in paths] == [".zip"]:
        bundle = Bundle(paths[0], or_search=True)
        paths = [bundle.folder]
    if not paths[1:] and (paths[0] / LEDGER).is_file():
        return _print_search(paths[0], analysis, as_json=arguments.json)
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


def _print_search(folder: Path, analysis: Analysis, *, as_json: bool) -> int:
    from evaluation.report.terminal import print_blocks
    from harnesses.improve.result import race_blocks, read_result, verdict_blocks
    from mcp_tools.core.terminal import plain_console

    for name in analysis.model_fields_set:
        raise InputError(f"--{dashed(name)} cannot change the verdict of a search: give it with one of its runs.")
    found = read_result(folder)
    if as_json:
        print(found.model_dump_json(indent=2, ensure_ascii=True))
    else:
        print_blocks([*race_blocks(found), *verdict_blocks(found)], plain_console())
    return found.exit_status
