"""How every reader writes a boundary and a table."""

from collections.abc import Sequence


def boundary(label: str) -> str:
    return f"\n--- {label} ---\n"


def table(rows: Sequence[Sequence[str]]) -> str:
    """A Markdown table whose header is the first row."""
    width = max(map(len, rows), default=0)
    if not width:
        return ""
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] + [""] * (width - len(row)) for row in rows]
    cells.insert(1, ["---"] * width)
    return "".join(f"| {' | '.join(row)} |\n" for row in cells)
