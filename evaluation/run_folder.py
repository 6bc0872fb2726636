"""Reading a run folder."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from evaluation.manifest import FORMAT, Manifest
from evaluation.records import TrialRecord
from tasks.errors import InputError

MANIFEST = "run.json"
TRIALS = "trials.jsonl"
WORKSPACE = "workspace"
ROUNDS = "rounds"
CHECKPOINTS = "checkpoints.json"


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}.")
    try:
        data = json.loads(path.read_bytes())
        if isinstance(data, dict) and data.get("format", FORMAT) != FORMAT:
            raise InputError(
                f"{path} has format {data['format']}, and this version reads {FORMAT}: upgrade gta-harness."
            )
        return Manifest.model_validate(data)
    except ValueError as error:
        raise InputError(f"{path} is damaged: {_cause(error)}.") from None


def read_trials(folder: Path) -> list[TrialRecord]:
    """The last record of each trial, in the order in which the trials first appear."""
    return list({record.key: record for record in iter_lines(folder)}.values())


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


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
