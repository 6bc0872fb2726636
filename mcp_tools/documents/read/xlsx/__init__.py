"""Every sheet of a workbook as CSV, followed by its comments, links and drawings."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from mcp_tools.core.errors import ToolError
from mcp_tools.documents.read.layout import boundary, mark
from mcp_tools.documents.read.office.package import main_part
from mcp_tools.documents.read.xlsx.cells import Workbook
from mcp_tools.documents.read.xlsx.sheet import Sheet


def read(path: Path, only: str | None = None, computed: Path | None = None) -> Iterator[str]:
    """`computed` is a copy of the workbook that has the values of the formulas that this one lacks."""
    with ExitStack() as stack:
        book = Workbook(stack.enter_context(main_part(path)))
        copy = Workbook(stack.enter_context(main_part(computed))) if computed else None
        names = list(book.sheets)
        chosen = [name for name in names if only is None or name.strip().lower() == only.strip().lower()]
        if only is not None and not chosen:
            raise ToolError(f"{path.name} has no sheet named {only!r}. Its sheets: {', '.join(names)}.")
        if len(chosen) > 1:
            yield f"Sheets: {', '.join(names)}\n"
        for name in chosen:
            label = f"Sheet: {name}" + " (hidden)" * book.is_hidden(name)
            if not (part := book.part_of(name)):
                yield f"{boundary(label)}{mark('not read', 'the sheet is missing from the file')}\n"
                continue
            sheet = Sheet(book, part, copy.formula_values(name) if copy else {})
            yield boundary(label + (f" (hidden columns: {sheet.hidden_columns})" if sheet.hidden_columns else ""))
            yield from sheet.lines()
