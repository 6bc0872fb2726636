"""The cheapest week's rota under rules that interact, with absences that messages add and take back."""

from random import Random
from typing import Any

from tasks.suites.workflows.checks.rota import DAYS, SHIFTS
from tasks.suites.workflows.documents import docx_file, text_file, xlsx_file
from tasks.suites.workflows.instance import Instance

PROMPT = """\
Please do next week's rota for the shop, Monday to Sunday. The team is in staff.xlsx, our rules are in rules.docx, and \
messages.txt is the team chat, which is more recent than the spreadsheet. Money is tight, so I want the lowest wage \
bill that keeps every rule.

Make rota.xlsx with the columns Day, Shift and Name, one row for each person on each shift. Add a line "Wage bill:" \
with what the week costs."""
NAMES = ("Aiko", "Boris", "Carmen", "Deepak", "Edith", "Femi", "Goran", "Hana", "Idris")
RULES = {
    "cover": "Every shift has exactly the number of people that it needs.",
    "keys": "Every shift has someone who holds a key next week.",
    "absences": "Nobody works when they cannot.",
    "hours": "Everyone's hours are within their limits for next week.",
    "rest": "Nobody works twice in a day, or an early shift after a late one.",
    "apart": "People who must not share a shift do not.",
}


def make(rng: Random) -> Instance:
    names = rng.sample(NAMES, len(NAMES))
    rates = sorted((fifths / 5 for fifths in rng.sample(range(70, 120), len(names))), reverse=True)
    staff: dict[str, dict[str, Any]] = {
        name: {"rate": rate, "key": rank < 4, "least": rng.choice((6, 12, 14)), "most": rng.choice((26, 30, 34, 38))}
        for rank, (name, rate) in enumerate(zip(names, rates, strict=True))
    }
    day_off = {name: rng.randrange(7) for name in names}
    sheet = [("Name", "Hourly rate", "Keyholder", "Minimum hours", "Maximum hours", "Cannot work")] + [
        (name, p["rate"], "yes" if p["key"] else "no", p["least"], p["most"], DAYS[day_off[name]])
        for name, p in sorted(staff.items())
    ]

    promoted, student, dentist, swapped, *apart = names[4], names[5], names[3], names[6], *names[7:]
    wedding, appointment, wrong_day, right_day = (
        rng.choice([day for day in range(7) if day != day_off[swapped]]),
        *rng.sample(range(5), 3),
    )
    messages = [
        f"{dentist}: I have the dentist on {DAYS[appointment]} morning, so no early shift for me that day.",
        f"{apart[0]}: I can't do {DAYS[wrong_day]} next week either, sorry.",
        f"{student}: Exams next week. Please give me 14 hours at most, and no late shifts.",
        f"Manager: {promoted} has passed the training and holds a key from Monday. The rate stays the same.",
        f"{swapped}: My course is over, so I can work on my usual day off. But I'm at a wedding all {DAYS[wedding]}.",
        f"{apart[0]}: I mixed up the days! It's {DAYS[right_day]} that I can't do, not {DAYS[wrong_day]}.",
        f"Manager: {apart[0]} and {apart[1]} are both new, so never put them on the same shift.",
    ]
    days_away = {name: [day] for name, day in day_off.items()} | {swapped: [wedding]}
    days_away[apart[0]].append(right_day)
    for name, person in staff.items():
        person["away"] = [[day, shift] for day in days_away[name] for shift in (0, 1)]
    staff[dentist]["away"].append([appointment, 0])
    staff[student]["away"] += [[day, 1] for day in range(7)]
    staff[student] |= {"most": 14, "least": min(staff[student]["least"], 12)}
    staff[promoted]["key"] = True
    stated_least = next(row[3] for row in sheet if row[0] == student)
    shop: dict[str, Any] = {
        "staff": staff,
        "hours": [6, 7],
        "needed": [[2, 2]] * 4 + [[2, 3], [3, 3], [2, 2]],
        "premium": [1] * 6 + [1.5],
        "apart": apart,
    }
    solved = cheapest_rota(shop)
    if not solved or stated_least != staff[student]["least"] or day_off[apart[0]] in (wrong_day, right_day):
        return make(rng)
    bill, duties = solved
    rules = [
        "There are two shifts a day: Early (8:00 to 14:00) and Late (14:00 to 21:00). All hours are paid, and Sunday "
        "is paid at time and a half.",
        "Each shift has exactly two people, except Friday Late and both shifts on Saturday, which have three. At least "
        "one person on each shift holds a key.",
        "Nobody works two shifts in a day, or an Early on the day after a Late. Last week's shifts do not matter.",
        "Everyone gets at least their minimum hours and at most their maximum, and nobody works when they cannot.",
    ]
    rows = [("Day", "Shift", "Name"), *((DAYS[day], SHIFTS[shift], name) for day, shift, name in duties)]

    task = Instance(PROMPT)
    task.files["staff.xlsx"] = xlsx_file({"Staff": sheet})
    task.files["rules.docx"] = docx_file("# Rota rules", *rules)
    task.files["messages.txt"] = text_file("Team chat, oldest first", "", *messages)
    rota = task.asks_for("rota.xlsx")

    def keeps(rule: str, requirements: str, weight: float = 1) -> None:
        arguments = {"rule": rule, "shop": shop | {"bill": bill}}
        rota.must(rule, requirements, weight, python="checks.rota:keeps", arguments=arguments)

    task.group("rules", "The rota keeps the rules.", 3)
    for rule, requirements in RULES.items():
        keeps(rule, requirements)
    task.group("cost", "The rota is as cheap as it can be.", 2)
    keeps("cheapest", "It keeps every rule, and no cheaper rota does.", 2)
    rota.states("bill", "The stated wage bill is the lowest.", "wage bill", bill)

    task.read("staff.xlsx", *names)
    task.read("rules.docx", *rules)
    task.read("messages.txt", *messages)
    task.run(cheapest_rota, bill, shop=shop)
    rota.write({"Rota": rows, "Cost": [("Wage bill:", bill)]})
    return task.ending("The rota is in rota.xlsx.")


def cheapest_rota(shop: dict[str, Any]) -> tuple[float, list[tuple[int, int, str]]] | None:
    from itertools import product

    from scipy.optimize import LinearConstraint, milp

    staff, hours = shop["staff"], shop["hours"]
    duties = [(d, s, n) for d, s, n in product(range(7), range(2), staff) if [d, s] not in staff[n]["away"]]
    limits: list[tuple[dict[tuple[int, int, str], int], int, int]] = []
    for day, shift in product(range(7), range(2)):
        needed = shop["needed"][day][shift]
        limits.append(({(day, shift, name): 1 for name in staff}, needed, needed))
        limits.append(({(day, shift, name): 1 for name in staff if staff[name]["key"]}, 1, needed))
        limits.append(({(day, shift, name): 1 for name in shop["apart"]}, 0, 1))
        # This shift and the next, which for a late one is tomorrow's early.
        limits += [({(day, shift, name): 1, (day + shift, 1 - shift, name): 1}, 0, 1) for name in staff]
    for name, person in staff.items():
        limits.append(({duty: hours[duty[1]] for duty in duties if duty[2] == name}, person["least"], person["most"]))
    terms, least, most = zip(*limits, strict=True)
    costs = [staff[name]["rate"] * hours[shift] * shop["premium"][day] for day, shift, name in duties]
    constraints = LinearConstraint([[term.get(duty, 0) for duty in duties] for term in terms], least, most)
    found = milp(costs, constraints=constraints, integrality=1, bounds=(0, 1), options={"mip_rel_gap": 0})
    if not found.success:
        return None
    return round(float(found.fun), 2), [duty for duty, taken in zip(duties, found.x, strict=True) if taken > 0.5]
