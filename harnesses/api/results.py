"""What `compare`, `score` and `load` return."""

from __future__ import annotations

import io
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from evaluation.report.terminal import print_summary
from evaluation.summary.schema import Summary
from harnesses.progress.console import plain_console
from tasks.errors import InputError, suggest

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """In a notebook it shows as a table with its verdicts. Printed, it looks like the command line's output."""

    def __init__(self, _folder: Path | None, _summary: Summary) -> None:
        self._folder = _folder and _folder.absolute()
        self._summary = _summary

    @property
    def folder(self) -> Path | None:
        """The run folder. A dry run has none."""
        return self._folder

    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return self._summary.model_dump(mode="json")

    def frame(self, kind: Literal["trials", "leaves", "events"] = "trials") -> pd.DataFrame:
        """A row for each trial, each leaf checkpoint of a trial, or each event in a trial's trace."""
        import pandas as pd

        from evaluation.exporters.rows import TABLES

        if kind not in TABLES:
            raise InputError(f"There is no frame {kind}. {suggest(kind, TABLES)}")
        columns, rows = TABLES[kind]
        return pd.DataFrame(rows(self._folder) if self._folder else [], columns=list(columns))

    def __repr__(self) -> str:
        print_summary(self._summary, plain_console(file=(text := io.StringIO()), width=110, force_jupyter=False))
        return text.getvalue().strip("\n")

    def _repr_html_(self) -> str:
        import pandas as pd

        summary, rows = self._summary, []
        for cell in summary.cells:
            shown = cell.score is not None and not cell.mostly_unscored
            rows.append(
                {
                    **cell.model_dump(include={"harness", "model", "tasks"}),
                    "score": f"{100 * (cell.score or 0):.1f}" if shown else "n/a",
                    "95% CI": f"{100 * cell.ci[0]:.0f} to {100 * cell.ci[1]:.0f}" if shown and cell.ci else "n/a",
                    **{
                        name: "n/a" if mean is None else f"{mean:,.4f}".rstrip("0").rstrip(".")
                        for name, mean in cell.spend
                    },
                }
            )
        table = pd.DataFrame(rows).to_html(index=False) if rows else "<p>No trial has finished.</p>"
        said = [f"<p>{escape(note)}</p>" for note in summary.notes]
        for each in summary.comparisons:
            caveats = "".join(f"<li>{escape(caveat.text)}</li>" for caveat in each.caveats)
            said.append(f"<p><b>{escape(each.model)}:</b> {escape(each.verdict)}</p><ul>{caveats}</ul>")
        # Without these classes, Jupyter would typeset what stands between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{"".join(said)}</div>'
