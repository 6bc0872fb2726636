"""Text as LaTeX and Markdown must have it, so that a user's label stays text in a table."""

import re
from typing import TypedDict


class Escapes(TypedDict):
    signs: dict[str, str]
    foreign: str
    """A pattern for the letters that pdfLaTeX stops at, unless a package declares them."""


LATEX = Escapes(
    signs={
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
        "✓": r"$\surd$",
        "✗": r"$\times$",
        "·": r"$\cdot$",
        "…": r"\ldots{}",
    },
    foreign="[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]+",
)
"""The report's own exports follow these too."""


def latex(text: str) -> str:
    """It needs no package. Letters of other scripts are kept for XeLaTeX and LuaLaTeX, and are a ? in pdfLaTeX."""
    escaped = "".join(LATEX["signs"].get(sign, sign) for sign in " ".join(text.split()))
    printable = "".join(sign if sign.isprintable() else "?" for sign in escaped)
    return re.sub(LATEX["foreign"], lambda found: f"\\ifdefined\\Uchar{{{found[0]}}}\\else?\\fi{{}}", printable)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))
