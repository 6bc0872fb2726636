"""The last audit of the run's judge, for the page."""

from collections.abc import Sequence
from pathlib import Path

from evaluation.records.audit import AUDIT, Audit
from evaluation.records.trial import TrialRecord
from tasks.errors import note


def audit_data(folder: Path, trials: Sequence[TrialRecord]) -> dict[str, object] | None:
    if not (path := folder / AUDIT).exists():
        return None
    try:
        audit = Audit.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        note(f"{path} is damaged, so the report leaves out the audit.")
        return None
    missed = {miss.dir for probe in audit.probes for miss in probe.misses}
    return {**audit.model_dump(), "numbers": {each.dir: n for n, each in enumerate(trials) if each.dir in missed}}
