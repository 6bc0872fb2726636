"""How often each skill and tool that an arm adds was used."""

from collections.abc import Iterator

from evaluation.summary.blocks import Block, Quantity, Sentence, Table
from evaluation.summary.sections.findings import Findings
from evaluation.words import counted, listed

TITLE = "Use of added skills and tools"
CAPTION = "A tool is used when it is called, and a skill when its instructions are read."


def uses(run: Findings) -> Iterator[Block]:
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
    if cells := [cell for cell in run.summary.cells if cell.uses]:
        yield Sentence(TITLE, "title")
    for cell in cells:
        said = [
            f"{name} {counted(use.times, 'time')}, in {use.trials:,} of {counted(cell.trials, 'trial')}"
            for name, use in cell.uses.items()
            if use.times
        ]
        if unused := [name for name, use in cell.uses.items() if not use.times]:
            said.append(f"never {listed(unused)}")
        yield Sentence(f"{cell.harness}{run.on(cell.model)}: {'; '.join(said)}.")
