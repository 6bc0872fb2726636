"""The tables, sentences and charts in which results are told. `sections` builds them, and each output draws them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Literal, NamedTuple

from evaluation.records.trial import TrialKey
from evaluation.statistics import ALPHA, Interval
from evaluation.summary.units import COUNT, Unit

MODEL = "Model"
"""The heading of the column by which rows are grouped."""


class Link(NamedTuple):
    trial: TrialKey
    remark: str = ""
    step: int = 0
    """The model call at which the trial opens."""


@dataclass(frozen=True)
class Quantity:
    value: float | None
    """None when it could not be measured."""
    unit: Unit = COUNT
    ci: Interval | None = None
    level: float | None = 1 - ALPHA
    """That of `ci`. None where it is only known to be no lower than 95%."""
    out_of: int | None = None
    tasks: int | None = None
    """How many tasks it is over, where the rest of its row does not say."""
    bar: str | None = None
    """The harness in whose colour it is also drawn as a bar."""
    hollow: bool = False
    """Marks a difference that is no finding."""
    trials: Sequence[Link] = ()
    """The trials behind it, which the report links to."""
    filters: Mapping[str, str | None] | None = None
    """For a count that is itself a link: the filters with which the report's matrix shows just those trials."""


def if_known(value: float | None, unit: Unit = COUNT) -> Quantity | None:
    """For a column that is left out when no row has the figure."""
    return None if value is None else Quantity(value, unit)


def reach_of(intervals: Iterable[Interval | None]) -> float:
    """A round difference of scores that none of these goes beyond."""
    return ceil(10 * max([0.1, *(abs(end) for ci in intervals for end in ci or ())])) / 10


class Names(NamedTuple):
    """A harness, or two and the word between them."""

    first: str
    joint: str = ""
    second: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


Entry = Quantity | Names | Link | str | None
Row = Mapping[str, Entry]


@dataclass(frozen=True)
class Table:
    """Rows map headings to entries. The first column after `MODEL` names the row, and one of only None is left out."""

    title: str
    rows: Sequence[Row]
    main: str = ""
    """The column that matters most. Its intervals get a column of their own."""
    caption: str = ""
    glossary: Mapping[str, str] = field(default_factory=dict)
    """What headings mean."""
    file: str = ""
    """With this name, it is a file of the export for a paper."""

    def only(self, headings: Mapping[str, str]) -> "Table":
        """These columns under new headings, with no caption and no bars."""

        def plain(entry: Entry) -> Entry:
            return replace(entry, bar=None) if isinstance(entry, Quantity) else entry

        rows = [{new: plain(row.get(old)) for old, new in headings.items()} for row in self.rows]
        return Table(self.title, rows, headings.get(self.main, ""))


Tone = Literal["plain", "title", "lead", "footnote", "note", "strong", "good", "warning", "bad"]


@dataclass(frozen=True)
class Sentence:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Card:
    """A finding, with what must be read beside it."""

    text: str
    below: Sequence[Sentence] = ()
    winner: str | None = None
    figure: Quantity | None = None
    tally: str = ""
    reach: float = 1
    """The largest difference on the scale of its figure."""


@dataclass(frozen=True)
class Axis:
    label: str
    domain: tuple[float, float]
    log: bool = False
    ticks: Sequence[tuple[float, str]] = ()
    """Places and their names, on an axis that is not a scale of numbers."""


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    harness: str | None = None
    ci: Interval | None = None
    tip: str = ""
    label: str = ""
    style: Literal["filled", "hollow", "ringed", "unmarked"] = "filled"


@dataclass(frozen=True)
class Chart:
    """Places are in the units that the axes show. Ringed points are joined by a dashed line."""

    title: str
    caption: str
    x: Axis
    y: Axis
    points: Sequence[Point]
    curve: Literal["linear", "step-after"] | None = None
    """How the points of one harness are joined."""
    sideways: bool = False
    """Whether intervals and rules belong to x, and not to y."""
    rules: Sequence[float] = ()


@dataclass(frozen=True)
class Fold:
    """What is shown on request."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Choice:
    """One of the options is shown at a time, and the first to begin with."""

    label: str
    options: Sequence[tuple[str, Sequence["Block"]]]


Block = Sentence | Card | Table | Chart | Fold | Choice
