"""What a template makes from a seed, and the words that it is written in."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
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

_READERS = {".csv": ("ReadCSV", "csv_file"), ".txt": ("ReadText", "file"), ".jpg": ("OCR", "image")}
"""A tool and its argument for the file. The reader of any other format is named after it."""
_CONTENT_ARGUMENTS = {".csv": "data_str", ".xlsx": "data_str", ".pptx": "slides_content_str", ".html": "html_code"}


@dataclass
class Instance:
    """Its checkpoints, and the steps of its reference solution, stand in the order in which a template adds them."""

    prompt: str
    tools: tuple[str, ...] = OFFICE_TOOLS
    files: dict[str, bytes] = field(default_factory=dict)
    corpus: dict[str, bytes] = field(default_factory=dict)
    checkpoints: list[Checkpoint] = field(default_factory=list)
    chain: list[Step] = field(default_factory=list)

    def asks_for(self, name: str) -> "RequestedFile":
        return RequestedFile(self, name)

    def group(self, id: str, requirements: str, weight: float) -> None:
        """The leaves that follow belong to it."""
        self.checkpoints.append(Checkpoint(id=id, requirements=requirements, weight=weight))

    def call(self, tool: str, *shows: object, **arguments: object) -> None:
        self.chain.append(call(tool, *shows, **arguments))

    def read(self, name: str, *shows: object) -> None:
        suffix = PurePath(name).suffix
        tool, argument = _READERS.get(suffix, (f"Read{suffix[1:].upper()}", "file"))
        self.call(tool, *shows, **{argument: name})

    def run(self, function: Callable[..., object], *shows: object, **arguments: object) -> None:
        """In Solver. The function goes there as source, so it imports what it needs itself."""
        source = f"{inspect.getsource(function)}\n\ndef solution():\n    return {function.__name__}(**{arguments!r})\n"
        self.call("Solver", *shows, command=f"from __future__ import annotations\n\n{source}")

    def bar_chart(self, title: str, bars: Mapping[str, float]) -> None:
        """Draw chart.png."""
        command = f"import matplotlib.pyplot as plt\nplt.bar({list(bars)}, {list(bars.values())})\nplt.title({title!r})"
        self.call("Plot", command=command, filename="chart.png")

    def ending(self, reply: str) -> "Instance":
        self.chain.append(Step(text=reply))
        return self


@dataclass(frozen=True)
class RequestedFile:
    """A file that the prompt asks for. Requirements are quoted to agents, so they never hold an expected value."""

    task: Instance
    name: str

    def must(self, id: str, requirements: str, weight: float = 1, **check: Any) -> None:
        if "python" in check:
            check["python"] = f"{__package__}.{check['python']}"
        leaf = Checkpoint(id=id, requirements=requirements, weight=weight, check=Check(file=self.name, **check))
        group = self.task.checkpoints.pop()
        self.task.checkpoints.append(group.model_copy(update={"sub_tasks": (*group.sub_tasks, leaf)}))

    def opens(self) -> None:
        # Counting its words also turns away a document that only repeats the prompt.
        self.must("opens", f"{self.name} opens, and has content of its own.", words={"min": 3})

    def charts(self) -> None:
        """Any picture counts: no program can tell a good chart from a bad one."""
        self.must("chart", f"{self.name} has a chart.", images={"min": 1})

    def states(self, id: str, requirements: str, label: str, value: float, weight: float = 1, **more: object) -> None:
        self.must(id, requirements, weight, number={"label": label, "value": value, **more})

    def picks(self, id: str, requirements: str, label: str, value: str, among: Iterable[str], weight: int = 1) -> None:
        rivals = [other for other in among if other != value]
        self.must(id, requirements, weight, choice={"label": label, "value": value, "rivals": rivals})

    def write(self, content: object) -> None:
        """The step of the reference solution that makes this file."""
        suffix = PurePath(self.name).suffix
        given = {_CONTENT_ARGUMENTS.get(suffix, "content"): content}
        self.task.call(f"{suffix[1:].title()}FileGenerator", filename=self.name, **given)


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


def markdown_table(rows: Rows) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def html_table(rows: Rows) -> str:
    def line(row: Sequence[object], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{content}</{tag}>' for content in row)}</tr>"

    return f"<table>{line(rows[0], 'th')}{''.join(line(row, 'td') for row in rows[1:])}</table>"
