"""The last audit of the run's judge, for the page."""

from pathlib import Path

from evaluation.records.audit import AUDIT, Audit
from tasks.errors import note


def read_audit(folder: Path) -> Audit | None:
    if not (path := folder / AUDIT).exists():
        return None
    try:
        return Audit.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        note(f"{path} is damaged, so the report leaves out the audit.")
        return None
