"""The files and the questions of one brief. Its four answers are a person, a town, a code and a number."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

ROWS = 4

_OPENINGS = (
    "Read {files}, and then answer in four short numbered lines.",
    "I need four facts about our {things}, as a short numbered list.",
    "Please answer these briefly, and number the answers.",
)
_NAMES = ("Alder", "Birch", "Comet", "Delta", "Ember", "Falcon", "Granite", "Heron", "Indigo", "Juniper")
_PEOPLE = ("Amara", "Bruno", "Chloe", "Dmitri", "Elena", "Farid", "Greta", "Hugo", "Imani", "Jonas", "Keiko")
_TOWNS = ("Bergen", "Cork", "Dresden", "Ghent", "Graz", "Leeds", "Lille", "Malmo", "Naples", "Odense", "Porto")


class Subject(NamedTuple):
    thing: str
    things: str
    role: str
    unit: str
    """What each thing has a number of, and the note gives a fee for."""
    amount: str
    """What else each thing has a number of."""
    code: str


class Row(NamedTuple):
    name: str
    person: str
    town: str
    units: int
    amount: int
    code: str


class Part(NamedTuple):
    kind: str
    question: str
    answer: str
    among: Sequence[str] = ()
    """The values of its kind that the files hold."""


class Brief:
    """A table, and in half of the briefs a note, which then holds the codes."""

    def __init__(self, subject: Subject, rng: Random, may_have_note: bool) -> None:
        self._about, self._rng = subject, rng
        self._codes = [f"{''.join(rng.sample('BFHKRTVX', 2))}{n}" for n in rng.sample(range(600, 1000), ROWS)]
        pools = (_NAMES, _PEOPLE, _TOWNS, range(21, 60), range(5, 20), self._codes)
        self._rows = [Row(*values) for values in zip(*(rng.sample(pool, ROWS) for pool in pools), strict=True)]
        self._closed, self._fee = rng.choice(self._rows), rng.randint(5, 9)
        self._has_note = rng.random() < 0.5 and may_have_note

    def files(self) -> dict[str, str]:
        about = self._about
        header = (about.thing, about.role, "town", f"{about.unit}s", about.amount, about.code)
        rows = (row[:-1] if self._has_note else row for row in (header, *self._rows))
        table = {f"{about.things}.csv": "".join(",".join(map(str, row)) + "\n" for row in rows)}
        note = (
            f"Closed this week: {about.thing} {self._closed.name}\n"
            f"The {about.code} in March: {self._codes[0]}\n"
            f"The {about.code} in October: {self._codes[1]}\n"
            f"Fee for one {about.unit}: {self._fee} euros\n"
        )
        return table | {"note.txt": note} if self._has_note else table

    def opening(self) -> str:
        return self._rng.choice(_OPENINGS).format(files=" and ".join(self.files()), things=self._about.things)

    def parts(self) -> list[Part]:
        about, rng, rows = self._about, self._rng, self._rows
        (staffed, first), (placed, second), (coded, third) = rng.sample(self._ways_to_point(), 3)
        months = {"in March": self._codes[0], "in October": self._codes[1]}
        which, code = rng.choice(list(months.items())) if self._has_note else (f"of {coded}", third.code)
        parts = [
            Part("person", f"Who is the {about.role} of {staffed}?", first.person, [row.person for row in rows]),
            Part("town", f"In which town is {placed}?", second.town, [row.town for row in rows]),
            Part("code", f"What is the {about.code} {which}?", code, self._codes),
            self._number(),
        ]
        rng.shuffle(parts)
        return parts

    def _ways_to_point(self) -> list[tuple[str, Row]]:
        about, rows = self._about, self._rows
        return [
            *((f"{about.thing} {row.name}", row) for row in self._rng.sample(rows, 2)),
            (f"the {about.thing} with the most {about.amount}", max(rows, key=lambda row: row.amount)),
            (f"the {about.thing} with the fewest {about.unit}s", min(rows, key=lambda row: row.units)),
            *[(f"the {about.thing} that is closed this week", self._closed)] * self._has_note,
        ]

    def _number(self) -> Part:
        """One that stands in no file, so that pasting them does not give it."""
        about, units = self._about, f"{self._about.unit}s"
        one, other = self._rng.sample(self._rows, 2)
        sums = [
            (f"How many {units} do {one.name} and {other.name} have together?", one.units + other.units),
            (f"How many {units} do all the {about.things} have together?", sum(row.units for row in self._rows)),
            *[(f"What is the fee for all the {units} of {one.name}?", one.units * self._fee)] * self._has_note,
        ]
        shown = {row.units for row in self._rows}
        question, value = self._rng.choice([each for each in sums if each[1] not in shown])
        return Part("number", question, str(value))
