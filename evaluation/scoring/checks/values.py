"""Whether a document states a number, a choice or a table cell. Each function gives the reason why not, or None.

A reason goes to the agent as feedback, so it tells nothing of what was expected, or of how near a guess came.
"""

import re
from collections.abc import Iterator, Sequence

from evaluation.scoring.checks.claims import Claim, Finder, claims
from evaluation.scoring.checks.outline import Outline, OutlineTable
from evaluation.words import grouped
from tasks.check import ExpectedCell, ExpectedChoice, ExpectedNumber
from tasks.matching.mentions import Mention, apart
from tasks.matching.numbers import MONTH, figures, uses_decimal_commas
from tasks.matching.phrases import has, is_only, spans

OTHER_NUMBERS = 3
"""How many other plausible numbers may stand with the label: last year's, the target, the figure before tax."""
PLAUSIBLE_FACTOR = 3
PLAUSIBLE_DISTANCE = 5

NOT_STATED = "does not state this clearly and correctly"
"""One reason for absent, wrong and buried among guesses: telling them apart would let an agent search for the value."""

_FALL = re.compile(
    r"\b(?:fell|fall|drop|declin|decreas|down|loss|lost|deficit|short|lower|less|below|under|minus)", re.I
)
_RUNNER_UP = re.compile(r"\b(?:second|next|third|runner-up)[ -]\w+ (?:is|was) $", re.IGNORECASE)
_NOT_IT = re.compile(
    r" (?:looks|seems|appears|\w+n't|(?:is|was|are|does|should|would) (?:not|(?:the )?(?:next|second)))\b"
)
_DENIAL = re.compile(r"\b(?:not|never|no longer)\b|n't\b", re.IGNORECASE)
_OR_DATE = re.compile(rf"\W*(?:or\b|[/,;] ?(?:{MONTH} )?\d)")


def number_fault(outline: Outline, text: str, number: ExpectedNumber) -> str | None:
    find = _numbers(number.value, number.tolerance, number.percent, uses_decimal_commas(text))
    return None if _settled(claims(outline, number.label, find), OTHER_NUMBERS) else NOT_STATED


def choice_fault(outline: Outline, choice: ExpectedChoice) -> str | None:
    found = claims(outline, choice.label, _names(choice))
    # Under a heading the first name is the choice, and the rest is discussion.
    found = [claim for claim in found if claim.direct] or found[:1]
    # One rival may follow with the label ("the cheapest shipping"), unless that would be all of them.
    settled = _settled(found, 1 if len(choice.rivals) > 1 else 0) and found[0].mention.right
    return None if settled else NOT_STATED


def _settled(found: list[Claim], others: int) -> bool:
    """Whether the right value is claimed, among no more than that many others."""
    if any(claim.direct for claim in found):
        found = [claim for claim in found if claim.direct]
    by_table = grouped((claim.table, claim) for claim in found)
    # A table of source data has many values for one label. It settles nothing, and spoils no summary beside it.
    kept = [claim for some in by_table.values() if _wrong(some) <= others for claim in some if not claim.hedged]
    return any(claim.mention.right for claim in kept) and _wrong(kept) <= others


def _wrong(found: list[Claim]) -> int:
    return len({claim.mention.value for claim in found if not claim.mention.right})


def _numbers(value: float, tolerance: float, percent: bool, decimal_commas: bool) -> Finder:
    def find(text: str) -> list[Mention]:
        mentions = []
        falls = value < 0 and _FALL.search(text)
        for figure in figures(text, decimal_commas=decimal_commas):
            if not (readings := list(map(float, figure.readings))):
                continue
            readings += [-reading for reading in readings if falls]
            if figure.percent != percent:
                readings += [reading * 100 if percent else reading / 100 for reading in readings]
            right = any(abs(reading - value) <= tolerance + 1e-12 * max(abs(value), 1) for reading in readings)
            near = figure.percent if percent and figure.percent else any(_is_near(r, value) for r in readings)
            # A count of days beside a sum of money could not be taken for the answer.
            doubt = not right and not (near and (percent or not figure.percent))
            mentions.append(Mention(figure.span, value if right else figure.readings[0], right, is_doubtful=doubt))
        return mentions

    return find


def _is_near(reading: float, value: float) -> bool:
    reading, value = abs(reading), abs(value)
    return value / PLAUSIBLE_FACTOR <= reading <= value * PLAUSIBLE_FACTOR or abs(reading - value) <= PLAUSIBLE_DISTANCE


def _names(choice: ExpectedChoice) -> Finder:
    def find(text: str) -> list[Mention]:
        found = [
            Mention(span, number, number == 0)
            for number, aliases in enumerate((choice.value, *choice.rivals))
            for span in spans(text, aliases)
        ]
        # The longest wins: "North East" is no mention of "North".
        mentions = apart(sorted(found, key=lambda mention: (mention.span[0], -mention.span[1])))
        return [mention._replace(is_doubtful=_is_set_aside(text, mention)) for mention in mentions]

    return find


def _is_set_aside(text: str, mention: Mention) -> bool:
    """As Bolt is in "Acme over Bolt", "do not choose Bolt" and "Bolt is not the cheapest"."""
    start, end = mention.span
    before = re.split(r"[,;:.]|\bbut\b", text[max(start - 30, 0) : start])[-1]
    passed_over = re.search(
        r"\b(?:over|than|beats?|beating|(?:moved|changed) from)\s+$", before, re.IGNORECASE
    ) or _DENIAL.search(before)
    return bool(passed_over or _RUNNER_UP.search(before) or _NOT_IT.match(text, end))


def cell_fault(outline: Outline, text: str, cell: ExpectedCell) -> str | None:
    def is_right(content: str) -> bool:
        if isinstance(cell.value, tuple):
            return _says(content, cell.value)
        mentions = _numbers(cell.value, cell.tolerance, cell.percent, uses_decimal_commas(text))(content)
        return bool(mentions) and mentions[0].right and all(m.right or m.is_doubtful for m in mentions)

    found = [cells for table in outline.tables for cells in _cells(table, cell)]
    are_few = len({tuple(cells) for cells in found}) <= OTHER_NUMBERS + 1
    if are_few and any(all(map(is_right, cells)) for cells in found):
        return None
    return "has a table cell that is wrong or given several times" if found else "has no table with this row and column"


def _says(content: str, aliases: Sequence[str]) -> bool:
    """Whether a cell gives this, and neither denies it nor offers something else as well."""
    if not (span := max(spans(content, aliases), key=lambda span: span[1] - span[0], default=None)):
        return False
    before, after = content[: span[0]], content[span[1] :]
    if any(re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?:\d\d", alias) for alias in aliases):
        # Only another date or time can rival one, so words after it are a remark: "4 March (can no longer be met)".
        return not (_DENIAL.search(before) or re.search(r"\d.*(?:\bor\b|[/,;])\W*$", before) or _OR_DATE.match(after))
    return not _DENIAL.search(rest := f"{before} {after}") and not re.search(r"\bor\b|[/,;]", rest)


def _cells(table: OutlineTable, cell: ExpectedCell) -> Iterator[list[str]]:
    """For each column with that name, its cells in the rows with that name."""
    for rows in (table.rows, tuple(zip(*table.rows, strict=True))):
        # A title or a band of merged cells may lie above the header.
        for top, header in enumerate(rows[:3]):
            named = _named(rows[top + 1 :], cell.row)
            columns = [column for column, name in enumerate(header) if has(name, cell.column)]
            if named and columns:
                yield from ([row[column] for row in named] for column in columns)
                break
    # In long form one row names both, and the value is its last cell.
    if long_form := _named(table.rows[1:], (*cell.row, cell.column)):
        yield [next(content for content in reversed(row) if content) for row in long_form]


def _named(rows: Sequence[Sequence[str]], name: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """Rows with cells that are exactly the name, or else with cells that hold it."""
    for matches in (is_only, has):
        if found := [row for row in rows if all(any(matches(content, group) for content in row) for group in name)]:
            return found
    return []
