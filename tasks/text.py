"""The one normalisation of answers, deliverables and the phrases that are looked for in them."""

import re
import unicodedata
from functools import lru_cache

_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff"
LETTER = rf"[^\W\d_{_UNSPACED}]"
"""A letter of a script that parts its words by spaces. In Chinese, Korean or Thai one word may touch another."""
ALPHANUMERIC = rf"[^\W_{_UNSPACED}]"
FRACTION_SLASH = "⁄"
"""What `½` and `\\frac{1}{2}` are written with afterwards. A typed `1/2` may also be a score or a date."""

# These come before Unicode's own folding, which would make `Intel™` one word and a Chinese list of numbers one.
_BEFORE = str.maketrans({"™": "", "℠": "", "º": "°", "´": "'", "，": ", "})
_AFTER = str.maketrans(
    dict.fromkeys("’‘‚ʼ′", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("−‐‒", "-") | {"∕": "/"}
) | dict.fromkeys(map(ord, "`\u00ad\u200b\u200e\u200f\u2060\ufeff\ufe0f"))

_THIN_SPACE = r"(?:[\u00a0\u2009\u202f]|\\[,; ]|\\thinspace ?|,\\!)"
_GROUPED = re.compile(rf"(?<![\d.,])[1-9]\d{{0,2}}(?:{_THIN_SPACE}\d{{3}})+(?!\d)")
_MATH = re.compile(r"(?<![\\$\d])\$(?=[^\s$])((?:\\\$|[^$|\n]){1,300}?)(?<![\s\\])\$(?!\d)")
_STRUCK = re.compile(r"(?<!~)~~[^~\n]+~~(?!~)")
_EMPHASIS = re.compile(rf"(?<!{ALPHANUMERIC})(?<![)\\])([*_])(?=\S)([^*\n]{{1,300}}?)(?<=\S)\1(?!{ALPHANUMERIC})")
_STYLES = r"boxed|fbox|mbox|text(?:bf|it|rm|tt|sf|normal)?|math(?:bf|it|rm|tt|sf)|boldsymbol|operatorname|underline"
_COMMAND = re.compile(
    rf"""\\(?:{_STYLES})\ ?\{{(?P<styled>[^{{}}]*)\}}
    | \\[dtc]?frac\ ?(?:\{{(?P<top>[^{{}}]*)\}}\ ?\{{(?P<bottom>[^{{}}]*)\}} | (?P<digits>\d\d))
    | (?:\\sqrt|√)\ ?(?:[{{(](?P<root>[^{{}}()]*)[}})] | (?P<bare_root>\d+(?:\.\d+)?))
    | \^\{{(?P<raised>[^{{}}]*)\}} | _\{{(?P<lowered>[^{{}}]*)\}}""",
    re.VERBOSE,
)
_MOST_NESTING = 8
_SYMBOLS = {"times": "×", "cdot": "·", "div": "÷", "pm": "±", "approx": "≈", "le": "≤", "leq": "≤", "ge": "≥"}
_SYMBOLS |= {"geq": "≥", "ne": "≠", "neq": "≠", "pi": "π", "mu": "μ", "infty": "∞", "circ": "°", "degree": "°"}
_SYMBOLS |= {"euro": "€", "pounds": "£", "left": "", "right": "", "displaystyle": "", "quad": " ", "qquad": " "}
_SYMBOL = re.compile(rf"\\({'|'.join(_SYMBOLS)})(?![A-Za-z])")


@lru_cache(maxsize=16)  # The rules ask for one answer and its key many times.
def plain(text: str) -> str:
    """Without LaTeX, Markdown's emphasis, accents, ligatures and typographic marks, none of which changes what is said.

    Lines, tables and headings stay. Raised digits follow a `^`, and what is struck out is dropped.
    """
    text = _GROUPED.sub(lambda number: re.sub(r"\D", "", number[0]), text)
    text = _MATH.sub(r"\1", _STRUCK.sub("", text))
    if re.search(r"[\\{√]|\$\$", text):
        text = _without_latex(text)
    if "*" in text or "_" in text:
        text = re.sub(r"(?<=\d)\*\*(?=\d)", "^", text)
        text = re.sub(r"\\(?=[*_])", "", _EMPHASIS.sub(r"\2", re.sub(r"\*\*+|__+", "", text)))
    if text.isascii():
        return text.replace("`", "")
    text = re.sub(r"[⁺⁻]?[²³¹⁰⁴-⁹]+", r"^\g<0>", text.translate(_BEFORE))
    text = re.sub(r"(?<=\d)[₀-₉]+", r"_\g<0>", text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    letters = unicodedata.normalize("NFKD", text).translate(_AFTER)
    return unicodedata.normalize("NFC", re.sub(r"[\u0300-\u036f]", "", letters))


def _without_latex(text: str) -> str:
    text = _SYMBOL.sub(lambda command: _SYMBOLS[command[1]], text)
    text = re.sub(r"(?<=\d)\{([,.:])\}", r"\1", text)
    text = re.sub(r"\\[()\[\]!]|(?<![\\$])\$\$(?!\$)|\\(?:begin|end)\{\w+\*?\}|&(?= ?=)", "", text)
    for _ in range(_MOST_NESTING):
        text, changes = _COMMAND.subn(_spelled_out, text)
        if not changes:
            break
    return re.sub(r"\\(?=[$%&#{}])|\^(?=°)", "", re.sub(r"\\[,;: ]|\\\\(?=\s)", " ", text))


def _spelled_out(command: re.Match[str]) -> str:
    def grouped(part: str) -> str:
        return part if re.fullmatch(r"-?[\w.,°]+|sqrt\(\w+\)", part := part.strip()) else f"({part})"

    if (root := command["root"] or command["bare_root"]) is not None:
        return f"sqrt({root})"
    if command["raised"] is not None:
        return f"^{grouped(command['raised'])}"
    if command["digits"] or command["top"] is not None:
        top, bottom = tuple(command["digits"] or ()) or command.group("top", "bottom")
        after_digit = command.string[command.start() - 1 : command.start()].isdigit()
        return f"{' ' * after_digit}{grouped(top)}{FRACTION_SLASH}{grouped(bottom)}"
    return command["styled"] or command["lowered"] or ""
