"""How every reader writes a boundary, a table, and what plain text cannot show."""

import re
from collections.abc import Sequence

_RAISED_BY_CUSTOM = {"st", "nd", "rd", "th", "®", "™", "©", "°", "*", "**", "†", "‡"}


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


def raised(text: str) -> str:
    """So that 10⁶ is not read as 106."""
    if citation := re.fullmatch(r"\[(\d+)\]", text):
        return f"[^{citation[1]}]"
    return text if text.strip() in _RAISED_BY_CUSTOM else _shifted(text, "^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def lowered(text: str) -> str:
    return _shifted(text, "_", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")


def _shifted(text: str, sign: str, small: str) -> str:
    # A comma may part two note marks, as in 900¹,².
    if re.fullmatch(r"[0-9+−–,\s-]*", text):
        return text.translate(str.maketrans("0123456789+-−–", small))
    return around(text, f"{sign}(", ")")


def struck(text: str) -> str:
    return "\n".join(around(line, "~~", "~~") for line in text.split("\n"))


def hidden(text: str) -> str:
    return "\n".join(mark("hidden", line) if line.strip() else line for line in text.split("\n"))


def link(text: str, target: str | None) -> str:
    return around(text, "[", f"]({target})") if target and text.strip() != target else text


def around(text: str, before: str, after: str) -> str:
    """The marks go inside any space at the ends, and not at all round blank text."""
    words = text.strip()
    return text.replace(words, f"{before}{words}{after}", 1) if words else text


def mark(kind: str, detail: str | None = None) -> str:
    """What stands in the place of something that is not text, as `[image: a cup]`."""
    detail = " ".join((detail or "").split()).replace("[", "(").replace("]", ")")
    return f"[{kind}: {detail}]" if detail else f"[{kind}]"
