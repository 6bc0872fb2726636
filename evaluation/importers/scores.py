"""Scores from any source that `analyze` takes: CSV tables, Inspect's logs and Harbor's jobs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from evaluation.importers.attempts import labelled
from evaluation.importers.bare_scores import BareTrial, as_records
from evaluation.importers.harbor_jobs import RESULT, HarborTrial, harbor_attempts, read_harbor
from evaluation.importers.inspect_files import read_log
from evaluation.importers.inspect_logs import inspect_attempts
from evaluation.importers.inspect_samples import Json
from evaluation.importers.scores_csv import read_table
from evaluation.records.folder import MANIFEST
from evaluation.records.table_plan import TablePlan
from evaluation.records.trial import TrialRecord
from tasks.errors import InputError

LOG_SUFFIXES = (".eval", ".json")


class Scores(NamedTuple):
    trials: list[TrialRecord]
    notes: list[str]
    """How they were read."""
    plan: TablePlan | None


def read_scores(paths: Sequence[Path], max_score: float = 1, scorer: str | None = None) -> Scores:
    plans: set[str] = set()
    notes: list[str] = []
    trials: list[BareTrial] = []
    harbor: list[HarborTrial] = []
    logs: dict[Path, Json] = {}
    for path in {path.resolve(): path for path in paths}.values():
        folder = path.parent if path.name == RESULT and path.is_file() else path
        if (folder / MANIFEST).is_file():
            raise InputError(f"{path} is a run folder. To set it beside other scores, export it as CSV.")
        if folder.is_dir() and (found := read_harbor(folder, notes)):
            harbor += found
        elif path.is_dir() or path.suffix.lower() in LOG_SUFFIXES:
            logs |= _logs(path)
        else:
            trials += read_table(path, max_score, notes, plans)
    logged = [*harbor_attempts(harbor, scorer, notes), *inspect_attempts(logs, scorer, notes)]
    if scorer and not logged:
        raise InputError("--scorer chooses among the scores in a log. A table has one column, score.")
    if not (trials := trials + labelled(logged, max_score, notes)):
        raise InputError(f"{paths[0]} holds no samples. Inspect writes them unless it runs with --no-log-samples.")
    return Scores(as_records(trials, notes), list(dict.fromkeys(notes)), _plan(plans | {""} if logged else plans))


def _plan(texts: set[str]) -> TablePlan | None:
    """The plan that all the trials share. An empty text stands for trials that have none."""
    try:
        plans = [TablePlan.model_validate_json(text) for text in texts if text]
    except ValidationError:
        raise InputError("The column plan is not as `export` wrote it. Export the run again.") from None
    if len(texts) > 1 and any(plan.analysis.stop_early for plan in plans):
        raise InputError(
            "Some of these scores are of a run that stopped early, whose intervals must allow for its stop. "
            "Analyze that run's table alone, or add the other harnesses to the run."
        )
    return plans[0] if plans and len(texts) == 1 else None


def _logs(path: Path) -> dict[Path, Json]:
    files = sorted(each for each in path.rglob("*") if each.suffix in LOG_SUFFIXES) if path.is_dir() else [path]
    if logs := {file: log for file in files if (log := read_log(file))}:
        return logs
    raise InputError(f"{path} holds neither a log of Inspect nor a job of Harbor. A table of scores is a CSV file.")
