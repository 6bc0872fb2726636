"""What a template makes from a seed, and the words that it is written in."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tasks.check import Check
from tasks.task import Checkpoint, Step

Rows = Sequence[Sequence[object]]

OFFICE_TOOLS = (
    *("ReadCSV", "ReadDOCX", "ReadPDF", "ReadPPTX", "ReadText", "ReadXLSX", "OCR", "Calculator", "Solver", "Plot"),
    *("CsvFileGenerator", "DocxFileGenerator", "HtmlFileGenerator", "PdfFileGenerator", "PptxFileGenerator"),
    "XlsxFileGenerator",
)
"""Listed, so that a task is the same with and without the optional backends."""


@dataclass(frozen=True)
class Instance:
    prompt: str
    tools: tuple[str, ...]
    checkpoints: Sequence[Checkpoint]
    chain: Sequence[Step]
    files: Mapping[str, bytes] = field(default_factory=dict)
    corpus: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class RequestedFile:
    """A file that the prompt asks for. Requirements are quoted to agents, so they never hold an expected value."""

    name: str

    def must(self, id: str, requirements: str, weight: float = 1, **check: Any) -> Checkpoint:
        if "python" in check:
            check["python"] = f"{__package__}.{check['python']}"
        return Checkpoint(id=id, requirements=requirements, weight=weight, check=Check(file=self.name, **check))

    def opens(self) -> Checkpoint:
        # Counting its words also turns away a document that only repeats the prompt.
        return self.must("opens", f"{self.name} opens, and has content of its own.", words={"min": 3})

    def charts(self) -> Checkpoint:
        """Any picture counts: no program can tell a good chart from a bad one."""
        return self.must("chart", f"{self.name} has a chart.", images={"min": 1})


def group(id: str, requirements: str, weight: float, *leaves: Checkpoint) -> Checkpoint:
    return Checkpoint(id=id, requirements=requirements, weight=weight, sub_tasks=leaves)


def alphabetical(name: str, among: Iterable[str]) -> str:
    """Points to a thing without naming it, where the names are what another checkpoint expects."""
    return f"{sorted(among).index(name) + 1} in alphabetical order"


def cell(row: object, column: object, value: object, **more: object) -> dict[str, object]:
    """`row` and `column` are each a name or a list of its aliases."""
    return {"row": [row], "column": column, "value": value, **more}


def call(tool: str, *shows: object, **arguments: object) -> Step:
    """A step of the reference solution. `shows` are the parts of its result that the solution rests on."""
    given = {name: json.dumps(value) if name.endswith("_str") else value for name, value in arguments.items()}
    return Step(tool=tool, arguments=given, text="\n".join(map(str, shows)))


def program(function: Callable[..., object], *shows: object, **arguments: object) -> Step:
    """Run a function in Solver. It goes there as source, so it imports what it needs itself."""
    source = f"{inspect.getsource(function)}\n\ndef solution():\n    return {function.__name__}(**{arguments!r})\n"
    return call("Solver", *shows, command=f"from __future__ import annotations\n\n{source}")


def bar_chart(title: str, bars: Mapping[str, float]) -> Step:
    """Draw chart.png."""
    lines = (
        "import matplotlib.pyplot as plt",
        f"plt.bar({list(bars)}, {list(bars.values())})",
        f"plt.title({title!r})",
    )
    return call("Plot", command="\n".join(lines), filename="chart.png")


def reply(text: str) -> Step:
    return Step(text=text)


def markdown_table(rows: Rows) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def html_table(rows: Rows) -> str:
    def line(row: Sequence[object], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{content}</{tag}>' for content in row)}</tr>"

    return f"<table>{line(rows[0], 'th')}{''.join(line(row, 'td') for row in rows[1:])}</table>"
