"""A run as CSV, with a row for each trial. `analyze` reads it back."""

import csv
from pathlib import Path

from evaluation.exporters.rows import TRIAL_COLUMNS, trial_rows
from evaluation.summary.typesetting import as_text


def write_csv(folder: Path, out: Path) -> None:
    with out.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(TRIAL_COLUMNS)
        writer.writerows(map(as_text, row.values()) for row in trial_rows(folder))
