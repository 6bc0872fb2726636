"""What is on a page besides text: rules, pictures and drawings."""

from collections.abc import Iterator
from ctypes import c_float, c_int
from dataclasses import dataclass, field
from typing import Any

from pypdfium2 import raw

from mcp_tools.documents.read.pdf.geometry import Box, Point, turned

THIN = 3
"""In points. A filled shape that is no thicker is a rule, and rules that are no further apart meet."""
_MAX_SEGMENTS = 60_000
"""Following more would take many seconds. The paths after these count as a drawing."""


@dataclass
class Graphics:
    rules: list[Box] = field(default_factory=list)
    """Horizontal and vertical lines."""
    shades: list[Box] = field(default_factory=list)
    images: list[Box] = field(default_factory=list)
    curves: list[Box] = field(default_factory=list)
    """Shapes with bent or slanting lines."""


def page_graphics(page: Any, angle: int) -> Graphics:
    found, segments = Graphics(), 0
    forms: list[Any] = []
    for item in page.get_objects():
        del forms[item.level :]
        if item.type == raw.FPDF_PAGEOBJ_FORM:
            forms.append(item.get_matrix())
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            found.images.append(_bounds(item, forms, angle))
        elif item.type == raw.FPDF_PAGEOBJ_PATH:
            segments += raw.FPDFPath_CountSegments(item)
            if segments > _MAX_SEGMENTS:
                found.curves.append(_bounds(item, forms, angle))
            else:
                _add_path(found, item, [*forms, item.get_matrix()], angle)
    return found


def _bounds(item: Any, forms: list[Any], angle: int) -> Box:
    left, bottom, right, top = item.get_bounds()
    return Box.around(_placed((x, y), forms, angle) for x in (left, right) for y in (bottom, top))


def _placed(point: Point, matrices: list[Any], angle: int) -> Point:
    for matrix in reversed(matrices):
        point = matrix.on_point(*point)
    return turned(*point, angle)


def _add_path(found: Graphics, path: Any, matrices: list[Any], angle: int) -> None:
    filled, stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    for shape in _shapes(path, matrices, angle):
        whole = Box.union(side for side, _ in shape)
        straight = [side for side, bent in shape if not bent and min(side.width, side.height) < 1]
        if min(whole.width, whole.height) <= THIN:
            found.rules.append(whole)
        elif stroked.value:
            found.rules += straight
        elif len(straight) == len(shape):
            found.shades.append(whole)
        if len(straight) < len(shape) and min(whole.width, whole.height) > THIN:
            found.curves.append(whole)


def _shapes(path: Any, matrices: list[Any], angle: int) -> Iterator[list[tuple[Box, bool]]]:
    """The sides of each figure in a path, and whether each is bent."""
    x, y = c_float(), c_float()
    sides: list[tuple[Box, bool]] = []
    last = (0.0, 0.0)
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point, kind = _placed((x.value, y.value), matrices, angle), raw.FPDFPathSegment_GetType(segment)
        if kind != raw.FPDF_SEGMENT_MOVETO:
            sides.append((Box.around([last, point]), kind == raw.FPDF_SEGMENT_BEZIERTO))
        elif sides:
            yield sides
            sides = []
        last = point
    if sides:
        yield sides
