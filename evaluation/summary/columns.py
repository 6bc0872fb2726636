"""A table as columns of text, which is the same wherever it is drawn."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evaluation.statistics import ALPHA
from evaluation.summary.blocks import Entry, Link, Quantity, Table
from evaluation.summary.units import COUNT, MISSING
from evaluation.summary.wording import percent
from evaluation.words import counted

AT_LEAST = f"{percent(1 - ALPHA)}+"


@dataclass(frozen=True)
class Written:
    text: str
    interval: str = ""
    remark: str = ""

    def __str__(self) -> str:
        beside = ", ".join(filter(None, [self.interval, self.remark]))
        return f"{self.text} ({beside})" if beside else self.text


@dataclass(frozen=True)
class Column:
    heading: Written
    cells: Sequence[Written]
    has_figures: bool
    entries: Sequence[Entry] = ()
    """What the cells were written from. A column of intervals has none."""

    def texts(self) -> list[str]:
        return [typographic(str(each)) if self.has_figures else str(each) for each in self.cells]


def entries_of(table: Table) -> dict[str, list[Entry]]:
    headings = dict.fromkeys(heading for row in table.rows for heading in row)
    found = {heading: [row.get(heading) for row in table.rows] for heading in headings}
    return {heading: entries for heading, entries in found.items() if any(each is not None for each in entries)}


def columns_of(table: Table, interval: str = "interval") -> Iterator[Column]:
    """`interval` is the word that heads the main column's intervals."""
    for heading, entries in entries_of(table).items():
        figures = [each if isinstance(each, Quantity) else None for each in entries]
        if not any(figures):
            yield Column(Written(heading), [Written(words_of(each)) for each in entries], False, entries)
            continue
        ranges = [each.unit.between(each.ci) if each and each.ci else "" for each in figures]
        levels = [(percent(each.level) if each.level else AT_LEAST) if each and each.ci else "" for each in figures]
        remarks = [counted(each.tasks, "task") if each and each.tasks else "" for each in figures]
        apart = heading == table.main and any(each.ci or each.unit.show_end for each in figures if each)
        if not apart and set(levels) - {"", percent(1 - ALPHA), AT_LEAST}:
            remarks = [", ".join(filter(None, pair)) for pair in zip(levels, remarks, strict=True)]
        shared, remarks = _shared(remarks)
        cells = list(map(Written, map(_figure, figures), [""] * len(ranges) if apart else ranges, remarks))
        yield Column(Written(heading, remark=shared), cells, True, entries)
        if apart:
            level, levels = _shared(levels)
            cells = [Written(text or MISSING, remark=own) for text, own in zip(ranges, levels, strict=True)]
            yield Column(Written(f"{level} {interval}" if level else "Interval"), cells, True)


def words_of(entry: Entry) -> str:
    return entry.trial.task if isinstance(entry, Link) else str(entry or "")


def typographic(figures: str) -> str:
    """With the dashes of print, which a terminal may lack."""
    return re.sub(r"(?<=\d)-", "\N{EN DASH}", figures).replace("-", "\N{MINUS SIGN}") if "-" in figures else figures


def side_by_side(widths: Sequence[float], room: float) -> list[list[int]]:
    """The numbers of the columns, in as many groups as it takes to fit. Each group begins with the first column."""
    groups = [[0]]
    for number in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[each] for each in (*groups[-1], number)) > room:
            groups.append([0])
        groups[-1].append(number)
    return groups


def _figure(quantity: Quantity | None) -> str:
    if quantity is None:
        return MISSING
    return quantity.unit(quantity.value) + ("" if quantity.out_of is None else f" of {COUNT(quantity.out_of)}")


def _shared(remarks: list[str]) -> tuple[str, list[str]]:
    """A remark that every row has is made once, in the heading."""
    different = set(remarks) - {""}
    return (different.pop(), [""] * len(remarks)) if len(different) == 1 else ("", remarks)
