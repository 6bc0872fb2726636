"""The cheapest trains there and back, under footnotes, a railcard, connections and a scanned notice."""

from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from tasks.suites.workflows.documents import pdf_file
from tasks.suites.workflows.instance import Instance, cell, html_table
from tasks.suites.workflows.pictures import scan

PROMPT = """\
We are two adults and a nine-year-old, with three bikes and a Family Railcard. We go from {0} to {3} on Friday, \
leaving at 08:00 or later and arriving by 16:00, and come back on Sunday, leaving at 11:00 or later and arriving by \
19:00. We will not wait more than 50 minutes at a change. Find the cheapest trains from timetable.pdf and fares.pdf. \
I took a photo of a notice at the station too (notice.jpg).

Make trip.html for my phone: a table with one row for each train that we take and the columns Train, Departs, Arrives \
and Fare (one amount for all of us, bikes included), and a line "Total fare:". Do not mention any other train."""
STATIONS = ("Averley", "Brindle Cross", "Coldharbour", "Dunwater", "Eastmarch", "Foxmere", "Glenorrin")
KEY = "Notes: W runs Monday to Friday only. S runs Saturday and Sunday only. N carries no bikes."
FARES = (
    "There are no through tickets: each train is paid for by itself. The timetable shows the adult fare.",
    "Children under 16 pay half the adult fare. Each bike costs $2 on each train.",
    "A Family Railcard takes 25% off the fares of adults, but not of children or bikes. On Monday to Friday it is not "
    "valid on trains that depart before 10:00.",
)
LONGEST_WAIT = 50
SLACK = 3
"""Other trains that a page may name before it counts as a copy of the timetable."""


@dataclass(frozen=True)
class Train:
    code: str
    departs: int
    arrives: int
    adult: int
    notes: str


@dataclass(frozen=True)
class Journey:
    stations: list[str]
    legs: list[list[Train]]
    changes: list[int]
    """The minutes that each change takes."""
    earliest: int
    weekday: bool

    def fare(self, train: Train) -> float:
        railcard = 1 if self.weekday and train.departs < 600 else 0.75
        return train.adult * (2 * railcard + 0.5) + 3 * 2

    def cheapest(self, overlooked: str = "") -> tuple[Train, ...] | None:
        """None unless exactly one way is the cheapest. `overlooked` are notes that a careless reader misses."""
        barred = {"N", "S" if self.weekday else "W"} - set(overlooked)
        first, *later = ([train for train in leg if barred.isdisjoint(train.notes)] for leg in self.legs)
        ways: list[tuple[Train, ...]] = [(train,) for train in first if train.departs >= self.earliest]
        for leg, change in zip(later, self.changes, strict=True):
            ways = [(*way, t) for way in ways for t in leg if change <= t.departs - way[-1].arrives <= LONGEST_WAIT]
        costs = {way: sum(map(self.fare, way)) for way in ways if way[-1].arrives <= self.earliest + 8 * 60}
        best = [way for way, cost in costs.items() if cost == min(costs.values())]
        return best[0] if len(best) == 1 else None

    def changed(self, old: Train, new: Train | None) -> "Journey":
        legs = [[kept for train in leg if (kept := new if train == old else train)] for leg in self.legs]
        return replace(self, legs=legs)


def make(rng: Random) -> Instance:
    stations, changes = rng.sample(STATIONS, 4), rng.sample((8, 12, 15, 20), 2)
    codes = [f"R{number}" for number in rng.sample(range(100, 1000), 6 * 18)]
    printed_out, out, cancelled = _journey(rng, stations, changes, codes[:54], weekday=True)
    printed_back, back, delayed = _journey(rng, stations[::-1], changes[::-1], codes[54:], weekday=False)
    notice = ["Engineering work this week", "", "Friday only:", f"Train {cancelled.code} is cancelled.", ""]
    notice += ["Sunday only:", f"Train {delayed.code} departs and arrives", "25 minutes later than shown."]
    allow = f"Allow at least {changes[0]} minutes to change at {stations[1]}, and {changes[1]} at {stations[2]}."
    timetable: list[str | list[tuple[str, ...]]] = ["# Timetable", KEY, allow]
    for journey in (printed_out, printed_back):
        for (start, end), leg in zip(pairwise(journey.stations), journey.legs, strict=True):
            rows = [(t.code, _clock(t.departs), _clock(t.arrives), f"${t.adult}", " ".join(t.notes)) for t in leg]
            timetable += [f"# {start} to {end}", [("Train", "Departs", "Arrives", "Adult fare", "Notes"), *rows]]

    fares = [journey.fare(train) for journey in (out, back) for train in journey.cheapest() or ()]

    task = Instance(PROMPT.format(*stations))
    task.files["timetable.pdf"] = pdf_file(*timetable)
    task.files["fares.pdf"] = pdf_file("# Fares", *FARES)
    task.files["notice.jpg"] = scan(rng, "Service changes", notice, 520)
    page, sections = task.asks_for("trip.html"), ""

    task.group("page", "The page is delivered, with the total.", 2)
    page.opens()
    page.states("total", "The total fare is right.", "total fare", sum(fares), 3)
    for way, day, journey in (("out", "Friday", out), ("back", "Sunday", back)):
        task.group(way, f"{day}'s journey is the cheapest that works.", 4)
        table = [("Train", "From", "Departs", "Arrives", "Fare")]
        for number, (start, train) in enumerate(zip(journey.stations, journey.cheapest() or (), strict=False), 1):
            times, fare = (_clock(train.departs), _clock(train.arrives)), journey.fare(train)
            table.append((train.code, start, *times, f"${fare:.2f}"))
            columns = zip(("Depart*", "Arriv*", "Fare"), (*times, fare), strict=True)
            page.must(
                f"{way}-{number}",
                f"Train {number} on {day} is the right one, with its times and its fare.",
                cells=[cell(train.code, column, value) for column, value in columns],
                python="checks.listing:names_few",
                arguments={"codes": codes, "most": 6 + SLACK},
            )
        sections += f"<h2>{day}</h2>{html_table(table)}"

    task.read("timetable.pdf", KEY, allow, *codes)
    task.read("fares.pdf", *FARES)
    task.read("notice.jpg", *filter(None, notice))
    task.call("Calculator", f"{sum(fares):g}", expression=" + ".join(map(str, fares)))
    page.write(f"<h1>Our trip</h1>{sections}<p>Total fare: ${sum(fares):.2f}</p>")
    return task.ending("The trains are in trip.html.")


def _journey(
    rng: Random, stations: list[str], changes: list[int], codes: list[str], *, weekday: bool
) -> tuple[Journey, Journey, Train]:
    """As printed, as it runs, and the train on the notice. The notice, the notes and the changes all matter."""
    earliest = 8 * 60 if weekday else 11 * 60
    while True:
        legs = []
        for leg in range(3):
            minutes, trains = rng.randint(40, 65), []
            for slot, code in enumerate(codes[18 * leg : 18 * leg + 18]):
                departs = earliest - 60 + 50 * leg + 27 * slot + rng.randint(0, 15)
                notes = rng.choices(("", "W", "S"), (6, 1, 1))[0] + "N" * (rng.random() < 0.2)
                trains.append(Train(code, departs, departs + minutes + rng.randint(0, 9), rng.randint(9, 34), notes))
            legs.append(trains)
        printed = Journey(stations, legs, changes, earliest, weekday)
        if not (tempting := printed.cheapest()):
            continue
        train = rng.choice(tempting)
        late = replace(train, departs=train.departs + 25, arrives=train.arrives + 25)
        actual = printed.changed(train, None if weekday else late)
        careless = (tempting, actual.cheapest("N"), actual.cheapest("WS"), replace(actual, changes=[0, 0]).cheapest())
        if (best := actual.cheapest()) and best not in careless:
            return printed, actual, train


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
