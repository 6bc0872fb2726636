"""Text with its place on a page that has been turned so that most of its text is upright."""

from collections.abc import Iterable, Sequence
from math import cos, radians, sin
from typing import NamedTuple, Protocol, Self, TypeVar

WIDE_GAP = 0.75
"""In font sizes. A gap of this width parts two columns, and not two words."""

Point = tuple[float, float]


def turned(x: float, y: float, angle: int) -> Point:
    """A point in PDF's coordinates, as the distances along and below a line that rises at this angle."""
    if not angle:
        return x, -y
    along, across = cos(radians(angle)), sin(radians(angle))
    return x * along + y * across, x * across - y * along


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[Point]) -> Self:
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def union(cls, boxes: Iterable["Box"]) -> Self:
        return cls.around(corner for box in boxes for corner in (box[:2], box[2:]))

    @classmethod
    def from_pdf(cls, left: float, bottom: float, right: float, top: float, angle: int) -> Self:
        if not angle and left <= right and bottom <= top:  # Nearly every character comes this way.
            return cls(left, -top, right, -bottom)
        return cls.around(turned(x, y, angle) for x in (left, right) for y in (bottom, top))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        """Whether the middle of the other is in it."""
        return self.left <= other.x < self.right and self.top <= other.y < self.bottom

    def gap(self, other: "Box") -> float:
        """Sideways. It is negative where one stands over the other."""
        return max(other.left - self.right, self.left - other.right)

    def level_with(self, other: "Box") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > 0.6 * min(self.height, other.height)


class PageText(NamedTuple):
    """A word, or several on one line."""

    text: str
    box: Box
    size: float


class Placed(Protocol):
    @property
    def box(self) -> Box: ...


P = TypeVar("P", bound=Placed)


def phrases(words: Iterable[PageText]) -> list[PageText]:
    """Words that follow each other closely on a line, joined."""
    found: list[PageText] = []
    for word in words:
        last = found[-1] if found else None
        if last and last.box.level_with(word.box) and last.box.gap(word.box) < WIDE_GAP * max(last.size, word.size):
            found[-1] = PageText(f"{last.text} {word.text}", Box.union([last.box, word.box]), max(last.size, word.size))
        else:
            found.append(word)
    return found


def rows(texts: Iterable[P]) -> list[list[P]]:
    """From top to bottom and left to right, whatever their order in the file."""
    found: list[list[P]] = []
    for text in sorted(texts, key=lambda text: text.box.y):
        if found and found[-1][0].box.level_with(text.box):
            found[-1].append(text)
        else:
            found.append([text])
    return [sorted(row, key=lambda text: text.box.left) for row in found]


def lines(texts: Sequence[PageText]) -> str:
    """Phrases in the order given, with a tab between two on one line."""
    return "".join(
        ("" if not place else "\t" if texts[place - 1].box.level_with(text.box) else "\n") + text.text
        for place, text in enumerate(texts)
    )
