"""How often each skill and tool that an arm adds was used."""

from collections.abc import Iterator

from evaluation.summary.blocks import Block, Quantity, Sentence, Table
from evaluation.summary.sections.findings import Findings

TITLE = "Use of added skills and tools"
CAPTION = "A tool is used when it is called, and a skill when its instructions are read."


def uses(run: Findings) -> Iterator[Table]:
    rows = [
        {
            **run.row(cell),
            "Added": name,
            "Trials": Quantity(use.trials, out_of=cell.trials),
            "Times": Quantity(use.times),
        }
        for cell in run.summary.cells
        for name, use in cell.uses.items()
    ]
    if rows:
        yield Table(TITLE, rows, caption=CAPTION, file="uses")


def brief_uses(run: Findings) -> Iterator[Block]:
    for table in uses(run):
        yield Sentence(TITLE, "title")
        yield table.only({"Harness": "harness", "Added": "added", "Trials": "in trials", "Times": "times"})
