"""Tables without rules between their columns, known by the blank strips that run down them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from mcp_tools.documents.read.pdf.cells import Line, is_number, joined
from mcp_tools.documents.read.pdf.geometry import Box, PageText, rows

_ROW_PITCH = 4
"""In font sizes. Lines that are further apart are not of one table."""
_PROSE_CHARS = 25
_COLUMN_LINES = 8
_LIST_MARK = re.compile(r"\W|[(.]?\w{1,3}[.)]|\.?\d{1,2}(\.\d+)*|\[\d+\]")


def tables(texts: list[PageText], floors: list[Box]) -> Iterator[tuple[list[PageText], list[list[str]]]]:
    """The phrases of each table, and its cells. `floors` are the horizontal rules and the edges of shading."""
    order = {text: place for place, text in enumerate(texts)}
    for flow in _flows(texts):
        lines, start = rows(flow), 0
        while start < len(lines):
            run = _run(lines[start:])
            cells = _in_columns(run)
            if _is_table(cells, order):
                columns = sorted(set().union(*cells))
                yield [text for line in run for text in line], [joined(row, columns) for row in _rows(cells, floors)]
            start += max(1, len(run))


def _flows(texts: list[PageText]) -> list[list[PageText]]:
    """A page's columns of prose, apart: the file goes back up the page, past many long lines, to begin another."""
    flows: list[list[PageText]] = [[]]
    for text in texts:
        if flows[-1] and text.box.bottom < flows[-1][-1].box.top:
            passed = [other for other in flows[-1] if other.box.bottom > text.box.top]
            if sum(len(other.text) > _PROSE_CHARS for other in passed) >= _COLUMN_LINES:
                flows.append([])
        flows[-1].append(text)
    return flows


def _columns(texts: list[Box]) -> list[Box]:
    columns: list[Box] = []
    for box in sorted(texts):
        if columns and box.left < columns[-1].right:
            columns[-1] = Box.union([columns[-1], box])
        else:
            columns.append(box)
    return columns


def _run(lines: list[list[PageText]]) -> list[list[PageText]]:
    """The first lines, for as long as they keep to common columns."""
    if len(lines[0]) < 2:
        return []
    run, columns = [lines[0]], _columns([text.box for text in lines[0]])
    for line in lines[1:]:
        touched = [[column for column in columns if column.gap(text.box) < 0] for text in line]
        every = [column for some in touched for column in some]
        far = _pitch(run[-1], line) > _ROW_PITCH * line[0].size
        if far or any(len(some) > 1 for some in touched) or len(set(every)) < len(every):
            break
        run.append(line)
        columns = _columns([*columns, *(text.box for text in line)])
    # A line alone at the end is the text after the table, unless it is the rest of a cell or a last figure.
    while len(run[-1]) == 1 and not _ends_table(run[-1][0], run[-2], columns):
        run.pop()
    return run


def _ends_table(text: PageText, above: list[PageText], columns: list[Box]) -> bool:
    close = _pitch(above, [text]) < 1.5 * text.size
    if text.box.left < columns[0].right:
        return close and text.text[0].islower()
    return (close or is_number([text])) and any(c.gap(text.box) < 0 and c.top < text.box.top for c in columns)


def _pitch(above: list[PageText], below: list[PageText]) -> float:
    return below[0].box.y - above[0].box.y


def _in_columns(run: list[list[PageText]]) -> list[Line]:
    columns = _columns([text.box for line in run for text in line])
    lines: list[Line] = [{} for _ in run]
    for cells, line in zip(lines, run, strict=True):
        for text in line:
            cells.setdefault(next(n for n, c in enumerate(columns) if text.box.left <= c.right), []).append(text)
    # A heading at the left of its column need not stand over figures at the right of it.
    used = set().union(*lines[1:])
    for lone in sorted(lines[0].keys() - used) if lines else ():
        if bare := sorted({lone - 1, lone + 1} & used - lines[0].keys(), reverse=True):
            lines[0][bare[0]] = lines[0].pop(lone)
    return lines


def _is_table(lines: list[Line], order: dict[PageText, int]) -> bool:
    columns = [[line[n] for line in lines if n in line] for n in sorted(set().union(*lines))]
    wide = [line for line in lines if len(line) > 1]
    if len(wide) < (2 if len(columns) > 2 else 3) or sum(len(column) > 1 for column in columns) < min(2, len(wide) - 1):
        return False
    if all(median(len(cell[0].text) for cell in column) > _PROSE_CHARS for column in columns):
        return False
    if all(len(line) == 2 and _LIST_MARK.fullmatch(line[min(line)][0].text) for line in wide):
        return False
    # Lists that stand side by side are written one after the other. So are some tables, which their figures give away.
    places = [[order[cell[0]] for cell in line.values()] for line in wide]
    by_rows = sum(max(above) < min(below) for above, below in pairwise(places)) * 2 >= len(places) - 1
    return by_rows or any(sum(map(is_number, column)) * 2 > len(column) for column in columns)


def _rows(lines: list[Line], floors: list[Box]) -> list[list[Line]]:
    """A line goes on with the row above if it is closer to it than rows are to each other, and no rule parts them."""
    firsts = [next(iter(line.values()))[0] for line in lines]
    pitches = [below.box.y - above.box.y for above, below in pairwise(firsts)]
    usual = sorted(pitches)[len(pitches) * 3 // 4]
    width = len(set().union(*lines))
    found = [[lines[0]]]
    for line, pitch, (above, first) in zip(lines[1:], pitches, pairwise(firsts), strict=True):
        ruled = any(above.box.y < floor.y < first.box.y and floor.gap(first.box) < 0 for floor in floors)
        figures = any(is_number(line[n]) and n in earlier for earlier in found[-1] for n in line)
        whole = len(line) == width and any(len(earlier) == width for earlier in found[-1])
        lower_case = all(cell[0].text[0].islower() for cell in line.values())
        tight = pitch < 0.85 * usual
        goes_on = (tight and (lower_case or not whole)) or (lower_case and min(line) > min(lines[0]))
        if ruled or figures or pitch > 1.6 * first.size or not goes_on:
            found.append([])
        found[-1].append(line)
    return found
