"""A table of text, and its two written forms."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluation.summary.typesetting import latex, markdown

LABEL_WIDTH = 16
"""A column of labels with a longer one wraps."""


@dataclass(frozen=True)
class Table:
    caption: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    """How many columns on the left hold words. The rest hold figures."""

    def as_markdown(self) -> str:
        rule = ["---" if n < self.labels else "---:" for n in range(len(self.head))]
        head, *rows = ([markdown(text) for text in row] for row in (self.head, *self.rows))
        return "".join([f"{markdown(self.caption)}\n\n", *(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))])

    def as_latex(self) -> str:
        head, *rows = (" & ".join(map(_breakable, row)) + r" \tabularnewline" for row in (self.head, *self.rows))
        lines = [
            *(r"\begin{table}[htbp]", r"\centering\small\setlength{\tabcolsep}{4pt}"),
            rf"\caption[]{{{latex(self.caption)}}}",
            rf"\begin{{tabular}}{{{''.join(map(self._column, range(len(self.head))))}}}",
            *(r"\hline", head, r"\hline", *rows, r"\hline"),
            *(r"\end{tabular}", r"\end{table}"),
        ]
        return "\n".join(lines) + "\n"

    def _column(self, number: int) -> str:
        if number >= self.labels:
            return "r"
        if max(len(row[number]) for row in (self.head, *self.rows)) <= LABEL_WIDTH:
            return "l"
        return rf"p{{{0.72 if self.labels == len(self.head) else 0.2}\linewidth}}"


def _breakable(text: str) -> str:
    """A label with options has no spaces, and may break after its commas."""
    return r",\allowbreak{}".join(map(latex, text.split(","))) if " " not in text and "=" in text else latex(text)
