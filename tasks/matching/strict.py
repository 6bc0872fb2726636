"""The strict rule. An answer commits to the right value when its final statement gives it, and few rival candidates."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tasks.matching.numbers import figures
from tasks.matching.phrases import has, spans
from tasks.matching.statements import final_statements
from tasks.matching.wording import HEDGE, NEAR, OR, Span, between, is_asserted, is_range, overlaps
from tasks.text import plain

MOST_RIVALS = 4
"""For each part of the answer: the other numbers or lines in its statement, as in "3 adults for 7 days pay 420"."""
MOST_WORDS = 80
"""For each part of the answer. A longer statement is pasted text."""

_UNIT = r"[^\s\d=≈]{0,12}(?: [a-z]{1,20}){0,2}\)?"
_OPERAND = re.compile(rf"{_UNIT} ?(?:[-+×x*/⁄÷·^] ?[($€£]{{0,3}}\d[^=≈\n,;]{{0,200}}[=≈]|[=≈] ?[-$€£(]{{0,3}}\d)")
_EQUALS = re.compile(rf"{_UNIT} ?[=≈]")
_AFTER_OPERATOR = re.compile(r"[\d)a-z%] ?[+×*/⁄÷·] ?\(?\Z|\d [-x] \Z")
_REMARK = re.compile(r"\((?=[^()\n]*[a-z])[^()\n]{1,100}\)")
_ARRIVES = re.compile(r"\b(?:is|are|gives|makes|leaves|get|left with|total of|comes to) ((?:[^\s,;]+ ){0,2}[^\s;]+)$")
_SEPARATOR = re.compile(r"(?:[\s,;|/、]|\band\b)+")
_NAME = r"[A-Z][\w'.-]{0,30}(?: [A-Z][\w'.-]{0,30}){0,3}"
_NOUN = (
    r"(?!(?:and|but|which|with|as|so|because|since|however|yes|no|the|not|in|at|for|it|[a-z]+ly)\b)[a-z]+(?: [a-z]+)?"
)
_REFERS_BACK = re.compile(
    r"(?:He|His|She|Her|They|Their|Its|These|(?:It|This|That)(?!(?: is|'s| was) (?:[A-Z]|\w+\.$)))\b"
)


def commits(answer: str, groups: Sequence[Sequence[str]]) -> bool:
    """Whether the answer commits to every group of aliases. It goes by the answer alone, without the question."""
    aliases = [alias for group in groups for alias in group]
    numeric = [any(_is_numeric(alias) for alias in group) for group in groups]
    named = all(plain(alias)[:1].isupper() for alias in aliases)

    def has_candidate(text: str) -> bool:
        if has(text, aliases, literal=True) or (any(numeric) and any(figures(text, literal=True))):
            return True
        if all(numeric) or _REFERS_BACK.match(text):
            return False
        return bool(re.search(r"(?<=[\w,:]\s)[A-Z]\w|^\w+\W*$|^[A-Z]\w+ is\b|[^\0-\u024f]\w", text)) or not named

    def holds(text: str) -> bool:
        if len(re.findall(r"[^\W\d]{2,}", text)) > MOST_WORDS * len(groups):
            return False
        found = [list(spans(text, group, literal=True)) for group in groups]
        right = sorted(span for some in found for span in some)
        if len(right) > MOST_WORDS * len(groups):
            return False
        return all(
            any(is_asserted(text, span) for span in some)
            and (_number_stands if is_number else _phrase_stands)(text, some, right, len(groups))
            for some, is_number in zip(found, numeric, strict=True)
        )

    said = plain(answer).strip()
    if len(groups) == 1 and any(end - start + 1 >= len(said) for start, end in spans(said, aliases, literal=True)):
        return True
    statements = final_statements(answer, has_candidate, len(groups), numeric=any(numeric))
    return any(holds(text) or holds(_closing_clause(text)) for text in statements)


def _closing_clause(text: str) -> str:
    """The end of a sentence that works its way to a result, as in "of 3, 4, 5, 6 and 7, the largest is 7"."""
    clause = _ARRIVES.search(text[-NEAR:])
    is_sure = "\n" not in text and not re.search(rf"{HEDGE}|\bwhether\b", text, re.IGNORECASE)
    return clause[1] if clause and is_sure and len(text.split()) <= MOST_WORDS else ""


def _is_numeric(alias: str) -> bool:
    """Whether its rivals are numbers, as those of `16.8`, `$5`, `9:30` and `24 GB` are."""
    return any(number.span[0] == 0 for number in figures(plain(alias), literal=True))


def _number_stands(text: str, own: list[Span], right: list[Span], parts: int) -> bool:
    if all(_is_operand(text, span) and not _is_restated(text, span) for span in own):
        return False
    if len(others := [n.span for n in figures(text, literal=True) if not overlaps(n.span, right)]) > MOST_WORDS * parts:
        return False
    rivals = [span for span in others if not _is_operand(text, span) and is_asserted(text, span)]
    remarks = [match.span() for match in _REMARK.finditer(text)]
    if len({text[slice(*span)] for span in rivals if not overlaps(span, remarks)}) > MOST_RIVALS * parts:
        return False
    # Among lines that each give a number, only the last can be the result, and only of a few.
    lines = {text.count("\n", 0, start) for start, _ in rivals} - {text.count("\n", 0, start) for start, _ in right}
    if len(lines) > 2 * parts or (len(lines) > parts and max(lines) > text.count("\n", 0, right[-1][0])):
        return False
    found = sorted([*right, *rivals])
    run = found[:1]
    for first, second in pairwise(found):
        gap = between(text, first, second)
        if (first in right) != (second in right) and gap is not None and _is_alternative(text, first, gap):
            return False
        run = [*run, second] if gap is not None and _SEPARATOR.fullmatch(gap) else [second]
        # Two numbers may meet by chance in a sentence, as in "In 2024, 12 left". Three are a list.
        if len({each in right for each in run}) > 1 and (len(run) > 2 or not re.search(r"[^\W\d]{4}", text)):
            return False
    return True


def _is_operand(text: str, span: Span) -> bool:
    return bool(_OPERAND.match(text, span[1]) or _AFTER_OPERATOR.search(text, max(span[0] - 5, 0), span[0]))


def _is_restated(text: str, span: Span) -> bool:
    """As 12 is in `x = 12 = 3 * 4`: it is a whole side of the equation."""
    alone = not _AFTER_OPERATOR.search(text, max(span[0] - 5, 0), span[0])
    return alone and _EQUALS.match(text, span[1]) is not None


def _is_alternative(text: str, first: Span, gap: str) -> bool:
    is_hedge = len(gap.split()) <= 8 and re.search(rf"(?:{HEDGE})(?! (?:more|less|fewer|so)\b)", gap, re.IGNORECASE)
    return is_range(text, first, gap) or bool(is_hedge)


def _phrase_stands(text: str, own: list[Span], right: list[Span], parts: int) -> bool:
    marked, end = "", 0
    for start, stop in right:
        marked += f"{text[end:start]}\0" if start >= end else ""
        end = max(end, stop)
    # Each mention of the answer is now one character, and so is a run of them, such as "Tim Cook or Timothy".
    marked = re.sub(r"\0(?:(?:[\s,;/()]|\b(?:and|or|an?|one)\b)*\0)+", "\0", marked + text[end:])
    offered = (
        rf"\0[\s,.(\"']*(?:\w+ )?(?:{OR})"
        rf"|(?:{OR})(?: (?:maybe|perhaps|possibly|it|is|could|might|also|be|an?|the))*[ \"']*\0"
        r"|\0.{0,30}\b(?:(?:could|might|may) also be|(?:it|but) (?:could|might|may) be)\b"
    )
    if re.search(offered, marked, re.IGNORECASE) or re.search(r"\0\W+(?:maybe|perhaps|possibly) [A-Z]", marked):
        return False
    lines = [line for line in marked.splitlines() if "\0" not in line and not line.endswith(":")]
    if len(lines) > MOST_RIVALS * parts or len(re.findall(r"\b[A-Z]\w", marked)) > 3 * MOST_RIVALS * parts:
        return False
    if re.fullmatch(r"(?:(?:\0|[A-Z][a-z]*) ){3,}(?:\0|[A-Z][a-z]*)\.?", marked):
        return False
    item = _NAME if text[own[0][0]].isupper() else _NOUN
    for listed in re.finditer(rf"(?:\0|\b{item})(?:(?:[,;/、] ?(?:and )?| and |\n)(?:\0|{item}\b))+", marked):
        rivals = len([each for each in re.split(r"[,;/、\n]| and ", listed[0]) if each.strip(" \0")])
        # "Cupertino, California, USA" says where the first is.
        is_address = item == _NAME and re.fullmatch(r"\0(?:, [^,\n]+){2}", listed[0]) and " and " not in listed[0]
        if "\0" in listed[0] and rivals > parts and not is_address:
            return False
    return True
