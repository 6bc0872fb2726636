"""The files of a run folder: their names, and reading them."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from evaluation.records import upgrade
from evaluation.records.grade import ScoredCheckpoint
from evaluation.records.manifest import FORMAT, Manifest
from evaluation.records.trial import TrialRecord
from evaluation.words import listed
from tasks.errors import InputError

MANIFEST = "run.json"
TRIALS = "trials.jsonl"
UNSCORED = "unscored"
WORKSPACE = "workspace"
ROUNDS = "rounds"
STATE = "state"
ROUND_STATES = "round-states"
CHECKPOINTS = "checkpoints.json"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        runs = listed(sorted(str(each.parent) for each in folder.glob(f"*/{MANIFEST}")), 3)
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}." + f" It holds {runs}." * bool(runs))
    try:
        data = upgrade.manifest(json.loads(path.read_bytes()))
        if data["format"] != FORMAT:
            raise InputError(
                f"{path} has format {data['format']}, and this version reads {FORMAT}: upgrade gta-harness."
            )
        return Manifest.model_validate(data)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {_cause(error)}.") from None


def read_trials(folder: Path) -> list[TrialRecord]:
    """The last record of each trial, in the order in which the trials first appear."""
    return list({record.key: record for record in iter_lines(folder)}.values())


def read_held(folder: Path) -> Iterator[TrialRecord]:
    """The trials that were being scored when the run stopped. A line of `trials.jsonl` with a score overrules one."""
    for path in sorted((folder / UNSCORED).glob("*.json")):
        with suppress(OSError, ValidationError):  # The trial then runs again.
            yield TrialRecord.model_validate_json(path.read_bytes())


def iter_lines(folder: Path) -> Iterator[TrialRecord]:
    """Every record in the order written, less a last line that a crash tore."""
    path = folder / TRIALS
    if not path.exists():
        return
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield TrialRecord.model_validate_json(line)
            except ValidationError as error:
                if line.endswith(b"\n"):
                    raise InputError(
                        f"{path}, line {number}, is damaged: {_cause(error)}. Delete the line to run that trial again."
                    ) from None


def read_checkpoints(folder: Path) -> ScoredCheckpoint | None:
    """The root of the scored tree in a trial's folder. None when there is no such file."""
    path = folder / CHECKPOINTS
    try:
        return ScoredCheckpoint.model_validate_json(path.read_bytes()) if path.is_file() else None
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {_cause(error)}.") from None


def _cause(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return f"it lacks {error}" if isinstance(error, KeyError) else str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()


def read_start(path: Path, limit: int) -> bytes:
    """Up to `limit` bytes; none when the file is gone, since people prune run folders."""
    try:
        with path.open("rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size))
    except OSError:
        return b""


def trial_folder(run: Path, relative: str) -> Path:
    """A run folder may come from someone else, and must not lead its reader to other files."""
    path = Path(relative)
    if path.anchor or ".." in path.parts:
        raise InputError(f"{run}: the trial folder {relative} is outside the run folder. Correct it in trials.jsonl.")
    return run / path
