"""A page's words as text, with each table in the place of its first word and a mark where a picture stands."""

import re
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from mcp_tools.documents.read.layout import mark, table
from mcp_tools.documents.read.pdf import aligned, ruled
from mcp_tools.documents.read.pdf.geometry import Box, PageText, lines, phrases, rows
from mcp_tools.documents.read.pdf.graphics import Graphics

_ORNAMENT = 20
"""In points. A picture or a drawing that is no larger is a bullet or the like."""
_MAX_SHAPES = 500
"""More than these count as one drawing, since grouping them would take long."""


class _Block(NamedTuple):
    """Text that is already laid out."""

    text: str
    box: Box


def arrange(words: list[PageText], graphics: Graphics) -> str:
    items: list[PageText | _Block] = list(words)
    for grid in ruled.grids(graphics.rules):
        inside = [item for item in items if isinstance(item, PageText) and grid.box.holds(item.box)]
        cells, edges = ruled.cells_of(grid, inside)
        if ruled.are_panels(cells):
            panels = (lines([text for row in rows(cell) for text in row]) for cell in cells.values())
            items = _replaced(items, inside, "\n\n".join(panels))
        elif found := ruled.table_rows(cells, edges):
            items = _replaced(items, inside, table(found))
    items = _in_phrases(items)
    floors = [rule for rule in graphics.rules if rule.width > rule.height]
    floors += [shade._replace(top=y, bottom=y) for shade in graphics.shades for y in (shade.top, shade.bottom)]
    for taken, found in aligned.tables([item for item in items if isinstance(item, PageText)], floors):
        items = _replaced(items, taken, table(found))
    items = _in_reading_order(items)
    # A rounded frame round some text is not a drawing.
    drawings = [box for box in _merged(graphics.curves) if not _is_frame(box, graphics.curves, words)]
    for kind, boxes in (("image", _merged(graphics.images)), ("drawing", drawings)):
        for box in boxes:
            if max(box.width, box.height) > _ORNAMENT:
                items.insert(_place_below(items, box), _Block(mark(kind), box))
    parts: list[str] = []
    for _, group in groupby(items, type):
        same = list(group)
        parts += filter(None, [lines([item for item in same if isinstance(item, PageText)])])
        parts += [item.text for item in same if isinstance(item, _Block)]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(parts)).strip()


def with_fields(words: list[PageText], fields: list[PageText]) -> list[PageText]:
    """Each value goes beside the words on its line or, if there are none, after those above it."""
    words = list(words)
    for field in fields:
        box = field.box
        level = [(word.box.gap(box), place) for place, word in enumerate(words) if word.box.level_with(box)]
        if level:
            place = min(level)[1]
            beside = words[place].box
            words.insert(
                place + (beside.x < box.x), field._replace(box=box._replace(top=beside.top, bottom=beside.bottom))
            )
        else:
            words.insert(_place_below(list(words), box), field)
    return words


def _replaced(items: list[PageText | _Block], taken: list[PageText], text: str) -> list[PageText | _Block]:
    gone = set(taken)
    place = next(place for place, item in enumerate(items) if item in gone)
    block = _Block(f"\n{text.rstrip()}\n", Box.union(item.box for item in taken))
    return [*items[:place], block, *(item for item in items[place:] if item not in gone)]


def _in_phrases(items: list[PageText | _Block]) -> list[PageText | _Block]:
    found: list[PageText | _Block] = []
    for kind, group in groupby(items, type):
        same = list(group)
        found += phrases(item for item in same if isinstance(item, PageText)) if kind is PageText else same
    return found


def _in_reading_order(items: list[PageText | _Block]) -> list[PageText | _Block]:
    """From the top down, unless blocks of lines stand side by side. The file's order keeps those apart."""
    returns = (item.box.y < last.box.top for last, item in pairwise(items))
    passes = dict(zip(items, accumulate(returns, initial=0), strict=False))
    by_height = sorted(items, key=lambda item: item.box.top)
    beside = [
        Box.union([upper.box, lower.box])
        for upper, lower in pairwise(by_height)
        if passes[upper] != passes[lower] and lower.box.top < upper.box.bottom
    ]
    if any(lower.top - upper.bottom < min(upper.height, lower.height) for upper, lower in pairwise(beside)):
        return items
    order = {item: place for place, item in enumerate(items)}
    # One pass along a line knows which way its script runs.
    ordered = (sorted(row, key=order.__getitem__) if len({passes[i] for i in row}) == 1 else row for row in rows(items))
    return [item for row in ordered for item in row]


def _place_below(items: list[PageText | _Block], box: Box) -> int:
    """After the line that is nearest above a box, in the box's own column if that has one."""
    above = [(item.box.gap(box) < 0, item.box.y, place) for place, item in enumerate(items) if item.box.y < box.top]
    if not above:
        return 0
    place = max(above)[2] + 1
    # Short lines may follow, which do not reach over the box.
    while place < len(items) and items[place - 1].box.top < items[place].box.y < box.top:
        place += 1
    return place


def _merged(boxes: list[Box]) -> list[Box]:
    """One picture is often stored in strips, and a drawing has many shapes."""
    if len(boxes) > _MAX_SHAPES:
        return [Box.union(boxes)]
    found: list[Box] = []
    for box in boxes:
        near = [o for o in found if max(o.gap(box), o.top - box.bottom, box.top - o.bottom) < _ORNAMENT / 4]
        found = [*(other for other in found if other not in near), Box.union([box, *near])]
    return found


def _is_frame(box: Box, curves: list[Box], words: list[PageText]) -> bool:
    shapes = (curve for curve in curves if box.holds(curve))
    return all(any(shape.holds(word.box) for word in words) for shape in shapes)
