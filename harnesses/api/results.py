"""What `compare`, `score` and `load` return."""

from __future__ import annotations

import io
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from evaluation.report.markup import as_html
from evaluation.report.terminal import print_blocks
from evaluation.summary.blocks import Block
from evaluation.summary.schema import Summary
from evaluation.summary.sections import brief
from mcp_tools.core.terminal import plain_console
from tasks.errors import InputError, suggest

if TYPE_CHECKING:
    import pandas as pd


class Displayed(ABC):
    """In a notebook it shows as tables and sentences. Printed, it looks like the command line's output."""

    @abstractmethod
    def blocks(self) -> list[Block]: ...

    def __repr__(self) -> str:
        print_blocks(self.blocks(), plain_console(file=(text := io.StringIO()), width=110, force_jupyter=False))
        return text.getvalue().strip("\n")

    def _repr_html_(self) -> str:
        # Without these classes, Jupyter would typeset what stands between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{as_html(self.blocks())}</div>'


class Results(Displayed):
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

    def blocks(self) -> list[Block]:
        return brief(self._summary)
