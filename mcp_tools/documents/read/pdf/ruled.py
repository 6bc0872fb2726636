"""Tables whose columns are parted by rules. A rule need not follow every row, nor go round the outside."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from mcp_tools.documents.read.pdf.cells import Line, is_number, joined
from mcp_tools.documents.read.pdf.geometry import Box, PageText, phrases, rows
from mcp_tools.documents.read.pdf.graphics import THIN

_MAX_RULES = 1000
"""More rules than this, after their pieces are joined, are a drawing and not a table."""
_PANEL_LINES = 8


class Grid(NamedTuple):
    box: Box
    floors: list[Box]
    walls: list[Box]


def grids(rules: list[Box]) -> Iterator[Grid]:
    """Each set of horizontal and vertical rules that touch, the smallest first."""
    floors = _joined_rules([rule for rule in rules if rule.width > rule.height])
    walls = [_flipped(rule) for rule in _joined_rules([_flipped(rule) for rule in rules if rule.width < rule.height])]
    if len(floors) + len(walls) > _MAX_RULES:
        return
    groups: list[tuple[set[Box], list[Box]]] = []
    for wall in walls:
        met = {f for f in floors if f.gap(wall) <= THIN and wall.top - THIN <= f.y <= wall.bottom + THIN}
        touched = [group for group in groups if group[0] & met]
        groups = [group for group in groups if not group[0] & met]
        groups.append((met.union(*(g[0] for g in touched)), [wall, *(other for g in touched for other in g[1])]))
    found = [Grid(Box.union([*across, *down]), list(across), down) for across, down in groups if across]
    yield from sorted(found, key=lambda grid: grid.box.width * grid.box.height)


def cells_of(grid: Grid, words: list[PageText]) -> tuple[dict[tuple[int, int], list[PageText]], list[float]]:
    """The phrases of each cell by its first band and column, and the edges of the columns."""
    xs = _edges([grid.box.left, grid.box.right, *(wall.x for wall in grid.walls)])
    ends = (end for wall in grid.walls for end in (wall.top, wall.bottom))
    ys = _edges([*ends, *(floor.y for floor in grid.floors)])

    @cache
    def sides(band: int, column: int) -> tuple[int, int]:
        y = (ys[band] + ys[band + 1]) / 2
        walls = [_index(xs, wall.x + THIN / 2, 0) for wall in grid.walls if wall.top <= y <= wall.bottom]
        left = max((wall for wall in walls if wall <= column), default=0)
        return left, min((wall for wall in walls if wall > column), default=len(xs) - 1)

    @cache
    def first(band: int, column: int) -> tuple[int, int]:
        x = (xs[column] + xs[column + 1]) / 2
        ceilings = [_index(ys, floor.y + THIN / 2, 0) for floor in grid.floors if floor.left <= x <= floor.right]
        while band and band not in ceilings and sides(band - 1, column) == sides(band, column):
            band -= 1
        return band, sides(band, column)[0]

    cells = defaultdict(list)
    for word in words:
        cells[first(_index(ys, word.box.y, 1), _index(xs, word.box.x, 1))].append(word)
    found: dict[tuple[int, int], list[PageText]] = {}
    for (band, column), own in cells.items():
        texts = phrases(own)
        # A row of headings often has no rules between them.
        places = [{_index(xs, x, 1) for x in (text.box.left + 1, text.box.right - 1)} for text in texts]
        apart = len(set().union(*places)) > 1 and all(len(place) == 1 for place in places)
        for text, place in zip(texts, places, strict=True):
            found.setdefault((band, min(place) if apart else column), []).append(text)
    return dict(sorted(found.items())), xs


def has_inner_columns(cell: list[PageText]) -> bool:
    lines = rows(cell)
    return sum(len(line) > 1 and len(line[0].text) > 2 for line in lines) * 4 > len(lines)


def are_panels(cells: dict[tuple[int, int], list[PageText]]) -> bool:
    """Whether the rules only frame parts of the page, each with a layout of its own."""
    return sum(len(rows(cell)) >= _PANEL_LINES and has_inner_columns(cell) for cell in cells.values()) > 1


def table_rows(cells: dict[tuple[int, int], list[PageText]], xs: list[float]) -> list[list[str]] | None:
    """None if the rules do not part the columns of a table."""
    columns, bands = (sorted({place[axis] for place in cells}) for axis in (1, 0))
    if len(columns) < 2 or sum(map(has_inner_columns, cells.values())) * 4 > len(cells):
        return None
    # The grid lines of a chart make cells too, but nearly all of them are empty.
    if len(cells) * 4 < len(bands) * (len(xs) - 1) and len(cells) < len(xs) + len(bands):
        return None
    found: list[list[str]] = []
    for band in bands:
        column_of = {text: column for column in columns for text in cells.get((band, column), ())}
        lines: list[Line] = [{} for _ in rows(column_of)]
        for line, row in zip(lines, rows(column_of), strict=True):
            for text in row:
                line.setdefault(column_of[text], []).append(text)
        heading = band == bands[0] and len(bands) > 1
        found += [joined(row, columns) for row in _rows_in_band(lines, xs, heading)]
    return found if len(found) > 1 else None


def _rows_in_band(lines: list[Line], xs: list[float], heading: bool) -> list[list[Line]]:
    """The lines between two rules are one row whose cells wrap, unless some of them are plainly rows of their own."""

    def breaks(above: Line, line: Line) -> list[bool]:
        """For each cell that has text on both lines, whether the lower text would have fitted on the upper line."""
        return [not _wraps(above[c], line[c], xs[c + 1] - xs[c]) for c in line.keys() & above.keys()]

    def figures(above: Line, line: Line) -> bool:
        return any(is_number(above[column]) and is_number(line[column]) for column in line.keys() & above.keys())

    def plainly(above: Line, line: Line) -> bool:
        fitted = breaks(above, line)
        return len(fitted) > 1 and (figures(above, line) or (all(fitted) and not heading))

    def starts(above: Line, line: Line) -> bool:
        return figures(above, line) or any(breaks(above, line)) or not line.keys() <= above.keys()

    filled = set().union(*lines)
    full = [line for line in lines if line.keys() == filled]
    # Figures on lines that each have a label are rows, also where blank cells keep them from standing in one column.
    labelled = [line for line in lines if min(filled) in line and any(map(is_number, list(line.values())[1:]))]
    if not any(plainly(*pair) for some in (lines, full) for pair in pairwise(some)) and len(labelled) < 2 + heading:
        return [lines]
    found = [[lines[0]]]
    for above, line in pairwise(lines):
        if starts(above, line) or line in labelled or line.keys() == filled:
            found.append([])
        found[-1].append(line)
    return found


def _wraps(above: list[PageText], below: list[PageText], width: float) -> bool:
    first = below[0]
    word = first.box.width * len(first.text.split()[0]) / len(first.text)
    # Two font sizes allow for the space and the cell's padding.
    return above[-1].box.right - above[0].box.left + word + 2 * first.size > width


def _joined_rules(rules: list[Box]) -> list[Box]:
    """Horizontal rules are often drawn in pieces, one for each cell."""
    by_height = sorted(rules, key=lambda rule: rule.y)
    breaks = [at for at, (above, below) in enumerate(pairwise(by_height), 1) if below.y > above.y + THIN]
    whole: list[Box] = []
    for level in (by_height[start:end] for start, end in pairwise([0, *breaks, len(rules)]) if rules):
        y = fmean(rule.y for rule in level)
        for left, _, right, _ in sorted(level):
            if whole and whole[-1].top == y and left <= whole[-1].right + THIN:
                left, right = whole[-1].left, max(right, whole.pop().right)
            whole.append(Box(left, y, right, y))
    return [rule for rule in whole if rule.width > THIN]


def _flipped(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _edges(places: list[float]) -> list[float]:
    first, *others = sorted(places)
    edges = [first]
    for place in others:
        if place - edges[-1] > THIN:
            edges.append(place)
    return edges if len(edges) > 1 else [first, first + THIN]


def _index(edges: list[float], place: float, spare: int) -> int:
    """The index of the last edge before a place, leaving out the last `spare` edges."""
    return min(max(bisect(edges, place) - 1, 0), len(edges) - 1 - spare)
