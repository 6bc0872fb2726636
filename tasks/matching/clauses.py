"""A reply as a series of clauses, with what its layout says of each: emphasised, listed, or quoted from elsewhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from tasks.matching import cues
from tasks.matching.dates import MONTH_NAME
from tasks.matching.wording import FULL_STOP
from tasks.text import plain

HEAD, TAIL = 8_000, 24_000
"""How many characters are read at each end of a longer reply."""

_LONGEST_CLAUSE = 3_000

_BRACES = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*"
_BOXED = re.compile(rf"\\boxed ?\{{({_BRACES})\}}")
_BOLD = re.compile(r"\*\*([^*]{0,100}[^*:])\*\*(?!:)")
_TAGGED = re.compile(r"<(?:final_)?answer>\s*(.{0,500}?)\s*</(?:final_)?answer>", re.DOTALL | re.IGNORECASE)
_FIELD = re.compile(
    r"""["'](?:final[_ ]?)?(?:answer|result|choice)["']\s*:\s*("[^"\n]*"|\[[^\]]{0,500}\]|[^,}\n]+)""", re.I
)
_DATA = re.compile(r"""\s*(?:[\[\]{},\s]+$|[\[{\s]*"[\w ]+"\s*:|>|\(\d+, \d+, \d+, \d+\) )""")
_CALL = re.compile(r'"(?:arguments|parameters|action_input)"\s*:')
_BULLET = re.compile(r"\s*(?:[-+*•◦▪] +|(?P<number>\d{1,3}[.)] +(?=\S))|(?=\|))")
_CITATION = re.compile(r"^\[\^?\d\d?\]:? \w.*|(?<=[\w.] )\[\^?\d\d?\](?=[.,\[]|$)(?<!is \[\d\])(?<!is \[\d\d\])")
_SENTENCE_END = (
    rf"{FULL_STOP}(?!(?<=\bNo\.) \d)(?!(?<=\d\.) {MONTH_NAME})(?<!\bp\.)"
    rf"(?!(?:(?<=\b[A-Z][a-z]{{2}}\.)|(?<=Sept\.)) \d)\s+(?![a-z\s])"
    rf"|(?<=[a-z\d]{{2}}[.!?])(?<![ie][nx]cl\.){FULL_STOP} (?=[a-z])(?!{MONTH_NAME})|(?<=[。！？])"
    r"|(?<=\w [A-Z]\.) (?=(?:The|It|This|That|There|So|We|I)\b)"
)
_AFTER_LETTER = r"|(?<=[\w:,] [A-Z]\.) (?=[A-Z])"
_CLAUSE_END = re.compile(
    r"; (?=if\b|(?:[^\s;]+ ){2})|(?:\.\.\.|…) |, ?(?=而是|所以|但|i\.e\.,? \W?\d)"
    r"|,? (?=(?:but|because|whereas|although|sondern|sino|mais|pero|aber|and (?:so|then|it))\b)"
    r"|(?:,| [-–—]|—) ?(?=(?:so|however|though|while|since|which|who|where|of wh\w+|giving|leaving|making|thus"
    r"|therefore|hence|(?:no,? )?wait|sorry|I mean|actually|assuming|unless|donc|also|it's|it is|c'est|and the"
    r"|then(?= \w+ \w+ ))\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clause:
    text: str
    stressed: tuple[str, ...] = ()
    """What its line has in bold."""
    boxed: tuple[str, ...] = ()
    opens_sentence: bool = True
    is_item: bool = False
    """Whether it is in a list or a table. Items that only give values make one clause, with a line for each."""
    is_quoted: bool = False
    """Whether it is code, data or pasted text."""


def clauses(reply: str, *, letters: bool = False) -> Iterator[Clause]:
    """With `letters`, a full stop after a single capital ends a sentence, and is no initial."""
    for number, part in enumerate(re.split(r"(?:```|~~~)(?:[\w+-]*[ \t]*\n)?", reply)):
        # A fence round one line that is not code, or round a declared answer, is only typography.
        is_fenced = number % 2 and re.search(r"[\n(=]", part.strip()) and not cues.DECLARES.match(part.strip())
        for is_data, run in groupby(part.splitlines(), key=lambda line: bool(is_fenced or _DATA.match(line))):
            lines = list(run)
            for clause in _quoted(lines) if is_data else _prose(lines, letters):
                yield from _shortened(clause)


def _shortened(clause: Clause) -> Iterator[Clause]:
    """Too long a clause is pasted text, though its last words may still declare an answer."""
    if len(clause.text) <= _LONGEST_CLAUSE:
        yield clause
        return
    yield replace(clause, text=clause.text[:_LONGEST_CLAUSE], is_quoted=True)
    if not clause.is_quoted and (
        declared := cues.DECLARES.search(clause.text, len(clause.text) - _LONGEST_CLAUSE // 10)
    ):
        yield replace(clause, text=clause.text[declared.start() :])


def spoken(reply: str) -> str:
    """Without the model's thinking, and of a bounded length."""
    reply = reply.rpartition("</think>")[2].rpartition("</thinking>")[2].partition("<think>")[0]
    if len(reply) > HEAD + TAIL:
        # A cut must not make another number of one, and a fence that was left out is put back.
        head, tail = reply[:HEAD].rstrip("0123456789.,"), re.sub(r"^(?:.{0,500}\n|\S*)", "", reply[-TAIL:], count=1)
        reply = f"{head}\n{'```' * (reply.count('```', len(head), len(reply) - len(tail)) % 2)}\n{tail}"
    return _TAGGED.sub(r"\nAnswer: \1\n", re.sub(r" {20,}", " ", reply))


def _quoted(lines: list[str]) -> Iterator[Clause]:
    text = "\n".join(lines).strip()
    if fields := _FIELD.findall(text):
        yield Clause(f"Answer: {plain(fields[-1]).strip(chr(34))}")
    elif len(lines) == 1 and text.startswith(">"):
        yield from _prose([text.lstrip("> ")], False)
    elif text.startswith((">>> ", "$ ")):
        yield Clause(plain(text.rpartition("\n")[2]))  # What a console printed last.
    elif not _CALL.search(text):
        yield Clause(plain(text), is_quoted=True)


def _prose(lines: list[str], letters: bool) -> Iterator[Clause]:
    is_numbered = False
    items: list[Clause] = []
    for typed in [*lines, ""]:
        # A numbered list starts at 1, so in `12. That is 3 times 4.` the number is the answer.
        is_numbered = is_numbered or bool(re.match(r"\W*1[.)] ", typed))
        typed = _CITATION.sub("", re.sub(r"^#+ (?=\d+\. )", "", typed))
        bullet = _BULLET.match(typed)
        bullet = None if bullet and bullet["number"] and not is_numbered else bullet
        text = re.sub(" +", " ", plain(typed[bullet.end() if bullet else 0 :])).strip()
        stressed, boxed = (tuple(plain(each).strip() for each in marks.findall(typed)) for marks in (_BOLD, _BOXED))
        line = Clause(text, stressed, boxed, is_item=bool(bullet))
        if _is_plain_item(line, is_step=bool(bullet and bullet["number"])):
            items.append(line)
            continue
        if not text and items and items[-1].is_item and lines:
            continue
        yield from _merged(items, letters)
        items = []
        yield from _split(line, letters)
    yield from _merged(items, letters)


def _is_plain_item(line: Clause, is_step: bool) -> bool:
    """Whether the line may be one of several that give a value each, and single none out."""
    text = line.text
    if not text or line.boxed or text.endswith(":") or text.startswith("#") or re.search(r"[=≈]", text):
        return False
    if any(cue.search(text) for cue in (cues.DECLARES, cues.CONCLUDES, cues.PICKS, cues.RETRACTS, cues.OFFERS_ANOTHER)):
        return bool(re.search(r"\w,\w.*,|\t", text)) and not re.search(r"\d,\d{3}", text)
    is_sentence = len(text.split()) > 3 and re.search(r"[.!?。]\W?$|\b(?:is|are|was|were)\b", text)
    return not is_sentence or (line.is_item and not is_step)


def _merged(items: list[Clause], letters: bool) -> Iterator[Clause]:
    # A line of its own before a list is not part of it.
    for is_item, run in groupby(items, key=lambda item: item.is_item):
        lines = list(run)
        if len(lines) > (1 if is_item else 2) or (
            len(lines) == 2 and all(len(line.text.split()) == 1 for line in lines)
        ):
            stressed = tuple(each for line in lines for each in line.stressed)
            yield Clause("\n".join(line.text for line in lines), stressed, is_item=True)
        else:
            yield from (clause for line in lines for clause in _split(line, letters))


def _split(line: Clause, letters: bool) -> Iterator[Clause]:
    for sentence in _outside_brackets(re.compile(_SENTENCE_END + _AFTER_LETTER * letters), line.text):
        parts = _outside_brackets(_CLAUSE_END, sentence)
        parts = [each for part in parts for each in _parted_at_comma(part)]
        for number, part in enumerate(parts):
            if re.search(r"\w", part):
                yield Clause(part.strip(), line.stressed, line.boxed, not number, line.is_item)


def _parted_at_comma(part: str) -> list[str]:
    """A subordinate clause ends at its comma."""
    comma = r"(?<=,) (?=(?:is|are|was|were|has|costs)\b)" if part.startswith("wh") else r"(?<=,) (?!\d{4}\b)"
    return _outside_brackets(re.compile(comma), part, most=1) if cues.SUBORDINATE.match(part) else [part]


def _outside_brackets(separator: re.Pattern[str], text: str, most: int | None = None) -> list[str]:
    masked = re.sub(r"\([^()]{0,300}\)", lambda remark: f"({'_' * (len(remark[0]) - 2)})", text)
    cuts = [place for match in list(separator.finditer(masked))[:most] for place in match.span()]
    return [text[start:end] for start, end in zip([0, *cuts[1::2]], [*cuts[::2], len(text)], strict=True)]
