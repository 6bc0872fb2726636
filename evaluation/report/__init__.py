"""What a person reads: the table in the terminal, and `report.html`."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from evaluation.records.audit import read_audit
from evaluation.records.conditions import Analysis
from evaluation.records.folder import read_manifest, read_trials
from evaluation.records.forks import all_decisive
from evaluation.records.trial import TrialRecord
from evaluation.report.answers import answer_keys, without_answers
from evaluation.report.documents import pack_documents
from evaluation.report.labels import hidden_labels, relabelled
from evaluation.report.packs import FOLDER
from evaluation.report.page import render_page
from evaluation.report.pictures import carried_pictures
from evaluation.report.traces import lacks_traces, pack_traces
from evaluation.summary.build import samples_by_cell, summarize
from evaluation.summary.losses import with_patterns
from evaluation.summary.schema import Summary
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.forks import for_viewer
from mcp_tools.core.paths import files_inside
from mcp_tools.core.text import to_utf8
from mcp_tools.core.writing import replacing_folder, write_whole
from tasks.task import Task

SUMMARY = "summary.json"
REPORT = "report.html"
EARLIER = "report-earlier"


def write_report(
    folder: Path,
    analysis: Analysis | None = None,
    tasks: Sequence[Task] = (),
    *,
    all_previews: bool = False,
    trials: Sequence[TrialRecord] = (),
) -> Summary:
    """Writes the summary and the report in a run folder. `analysis` overrides the run's own choices.

    With `tasks` the report holds their expected answers, so no trial of the run may be running.
    `trials` are the run's, where the caller has read them already.
    """
    manifest, trials = read_manifest(folder), trials or read_trials(folder)
    if labels := hidden_labels(manifest.harnesses):
        manifest, analysis = relabelled(manifest, labels), analysis and relabelled(analysis, labels)
        trials = [relabelled(trial, labels) for trial in trials]
    summary = summarize(trials, manifest, analysis)
    if (folder / REPORT).is_file() and lacks_traces(folder, trials):
        _keep_report(folder)
    traces, shown = pack_traces(folder, manifest, trials)
    summary = with_patterns(summary, samples_by_cell(trials, manifest, analysis or manifest.analysis), shown)
    write_whole(folder / SUMMARY, summary.model_dump_json(indent=2).encode() + b"\n")
    beside = {
        "traces": traces,
        "documents": pack_documents(folder, trials, inline=bool(traces["inline"]), unlimited=all_previews),
        "decisive": for_viewer(all_decisive(folder), trials),
        "pictures": carried_pictures(folder, trials if traces["inline"] else ()),
    }
    judge = manifest.conditions.scoring.judge
    run = Findings(summary, trials, read_audit(folder), judge.name if judge else None)
    page = render_page(folder.resolve().name, run, manifest, beside, answer_keys(tasks, manifest))
    write_whole(folder / REPORT, to_utf8(page))
    return summary


def _keep_report(folder: Path) -> None:
    """It may hold the only copy of some traces. One that was kept before may hold others, and stays too."""
    names = chain([EARLIER], (f"{EARLIER}-{number}" for number in count(2)))
    with replacing_folder(next(folder / name for name in names if not (folder / name).exists())) as kept:
        write_whole(kept / REPORT, without_answers((folder / REPORT).read_bytes()))
        for pack in files_inside(folder / FOLDER):
            write_whole(kept / pack.relative_to(folder), pack.read_bytes())


def remove_answers(folder: Path) -> None:
    """Takes the expected answers out of a run's report, before its trials run again."""
    if (path := folder / REPORT).is_file() and (bare := without_answers(page := path.read_bytes())) != page:
        write_whole(path, bare)
