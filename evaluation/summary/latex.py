"""A table as LaTeX that needs no package and fits the page of a default article."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from evaluation.summary.blocks import MODEL, Table
from evaluation.summary.columns import Column, columns_of, side_by_side
from evaluation.summary.typesetting import Piece

SIGNS = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*`"},
        **{sign: f"${sign}$" for sign in "<>|"},
        "\\": r"$\backslash$",
        "^": r"\^{}",
        "~": r"\~{}",
        '"': "''",
        "\N{MINUS SIGN}": "$-$",
        "\N{EN DASH}": "--",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "≈": r"$\approx$",
        "…": r"\ldots{}",
    }
)
_LINE_END = r"\\"
FOREIGN = re.compile("[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]+")
"""The letters that pdfLaTeX stops at, unless a package declares them."""
PAGE_WIDTH, GAP, NARROWEST, PAGE_LINES = 37, 0.65, 9, 40
"""Widths are in ems of the small type. Words wrap to `NARROWEST` before the columns go on in a second table."""
LETTER_WIDTHS = {
    **dict.fromkeys("0123456789$/_abcdefghknopqrstuvxyz", 0.56),
    **dict.fromkeys(" .,:;()'-ijlfrt", 0.39),
    **dict.fromkeys("ABCDEFGHIJKLNOPQRSTUVXYZmw%+=<>&#\N{MINUS SIGN}", 0.84),
}
"""No letter is wider than this says, and none that it leaves out is wider than 1.05."""


class _Set(NamedTuple):
    """A column with its texts and their widths."""

    heading: list[str]
    texts: list[str]
    has_figures: bool
    least: float
    most: float


def latex(text: str) -> str:
    """Letters of other scripts are kept for XeLaTeX and LuaLaTeX, and are a ? in pdfLaTeX."""
    escaped = " ".join(text.split()).translate(SIGNS)
    printable = escaped if escaped.isprintable() else "".join(sign if sign.isprintable() else "?" for sign in escaped)
    return FOREIGN.sub(r"\\ifdefined\\Uchar{\g<0>}\\else?\\fi{}", printable)


def as_latex(table: Table) -> list[Piece]:
    """A float, or where it is too long for one, tables that go on from page to page."""
    columns = list(columns_of(table))
    models = columns.pop(0).texts() if columns[0].heading.text == MODEL else [""] * len(table.rows)
    sets = list(map(_measured, columns))
    groups = side_by_side([each.least + GAP for each in sets], PAGE_WIDTH)
    found = [each for group in groups for each in _tabulars([sets[number] for number in group], models)]
    caption = _breakable(f"{table.title}. {table.caption}")
    opening, closing = "\\begin{table}[htbp]", "\\end{table}"
    if sum(lines for _, lines in found) > PAGE_LINES:
        opening, closing = (
            "\\par\\bigskip\\begingroup\\expandafter\\def\\csname @captype\\endcsname{table}",
            "\\endgroup",
        )
    start = f"{opening}\n\\centering\\small\\setlength{{\\tabcolsep}}{{3pt}}\n\\caption[]{{{caption}}}\\smallskip\n"
    return [Piece(start), *(piece for piece, _ in found), Piece(f"{closing}\n")]


def _measured(column: Column) -> _Set:
    texts = column.texts()
    # A heading folds between its words, to leave the room to more columns.
    name, remark = column.heading.text, column.heading.remark
    fold = min(14, max(5, *map(len, name.split() or [""]))) if column.has_figures else 16
    heading = [*(textwrap.wrap(name, fold) or [""]), *([f"({remark})"] if remark else [])]
    most = max(map(_width, {*heading, *texts}))
    least = most if column.has_figures else min(most, max(NARROWEST, *map(_width, heading)))
    return _Set(heading, texts, column.has_figures, least, most)


def _tabulars(columns: Sequence[_Set], models: Sequence[str]) -> Iterator[tuple[Piece, int]]:
    """The columns in tables of at most a page, each with the number of its lines."""
    spare = PAGE_WIDTH - sum(each.least + GAP for each in columns)
    share = max(0, spare) / (sum(each.most - each.least for each in columns) or 1)
    widths = [min(each.most, each.least + share * (each.most - each.least)) for each in columns]
    kinds = [
        "r" if c.has_figures else "l" if w == c.most else f"p{{{w:.1f}em}}"
        for c, w in zip(columns, widths, strict=True)
    ]
    headings = (
        rf"\shortstack[{'r' if each.has_figures else 'l'}]{{{_LINE_END.join(map(latex, each.heading))}\strut}}"
        for each in columns
    )
    before = f"\\begin{{tabular}}{{{''.join(kinds)}}}\n\\hline\n{' & '.join(headings)} \\tabularnewline\n\\hline\n"
    after, head_lines = "\\hline\n\\end{tabular}\\par\\medskip\n", 1 + max(len(each.heading) for each in columns)
    rows: dict[int, str] = {}
    lines = head_lines
    for number, texts in enumerate(zip(*(each.texts for each in columns), strict=True)):
        cells, heights = zip(*map(_cell, texts, widths, kinds), strict=True)
        if rows and lines + max(heights) > PAGE_LINES:
            yield Piece(before, rows, after), lines
            rows, lines = {}, head_lines
        group = ""
        if models[number] and (not rows or models[number] != models[number - 1]):
            name = rf"\makebox[0pt][l]{{\parbox[t]{{20em}}{{\raggedright\itshape {_breakable(models[number])}\strut}}}}"
            group, lines = f"\\multicolumn{{{len(columns)}}}{{l}}{{{name}}} \\tabularnewline\n", lines + 1
        rows[number] = f"{group}{' & '.join(cells)} \\tabularnewline\n"
        lines += max(heights)
    yield Piece(before, rows, after), lines


@lru_cache(maxsize=1024)
def _cell(text: str, width: float, kind: str) -> tuple[str, int]:
    """The text for a column of this kind, and about how many lines it takes there."""
    if kind in "lr":
        return latex(text), 1
    return rf"\raggedright {_breakable(text, width)}", ceil(_width(text) / width) or 1


def _breakable(text: str, width: float = 20) -> str:
    """A word that is wider than its column may break after a comma or a slash, or failing that anywhere."""

    def word(whole: str) -> str:
        parts = [whole] if _width(whole) < width else re.split("(?<=[,/])", whole)
        return r"\allowbreak{}".join(latex(bit) for part in parts for bit in ([part] if _width(part) < width else part))

    return " ".join(map(word, text.split()))


def _width(text: str) -> float:
    return sum(LETTER_WIDTHS.get(letter, 1.05) for letter in text)
