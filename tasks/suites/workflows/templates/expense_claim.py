"""Three scanned receipts, as a claim for expenses."""

from datetime import date, timedelta
from random import Random

from tasks.suites.workflows.documents import long_date
from tasks.suites.workflows.instance import Instance, cell
from tasks.suites.workflows.pictures import scan

PROMPT = (
    "I need to claim these three receipts back from work. Make expenses.csv with one row for each receipt, "
    "the columns Shop, Date and Amount (what it cost, with tax), and a Total row at the bottom."
)
SHOPS = {
    "Larkfield Cafe": ("Lunch", "Coffee"),
    "Penmoor Stationers": ("Paper", "Markers"),
    "Quillon Taxis": ("Fare", "Waiting time"),
    "Tarnside Hardware": ("Cable", "Batteries"),
    "Ostler Print": ("Posters", "Binding"),
    "Wrenbury Books": ("Street atlas", "Notebook"),
}


def make(rng: Random) -> Instance:
    task = Instance(PROMPT, ("OCR", "Calculator", "CsvFileGenerator", "ReadCSV"))
    day = date(2026, rng.randint(1, 11), rng.randint(13, 19))
    rows, total = [], 0
    for number, shop in enumerate(rng.sample(list(SHOPS), 3), 1):
        day += timedelta(rng.randint(1, 3))
        cents = [rng.randrange(1200, 3800, 5), rng.randrange(250, 900, 5)]
        cents.append(round(sum(cents) * 0.08))
        total += (paid := sum(cents))
        sums = zip((*SHOPS[shop], "Tax", "TOTAL", "Cash", "Change"), (*cents, paid, 6000, 6000 - paid), strict=True)
        name, amount = f"receipt{number}.jpg", f"{paid / 100:.2f}"
        task.files[name] = scan(rng, shop, [long_date(day), *((item, f"{c / 100:.2f}") for item, c in sums)], 480)
        task.read(name, shop, long_date(day), amount)
        rows.append((shop, str(day), amount))
    shops, days, amounts = zip(*rows, strict=True)
    keys = [shop.split()[0] for shop in shops]
    claim = task.asks_for("expenses.csv")

    task.group("claim", "The claim is delivered.", 1)
    claim.opens()
    claim.must("shops", "It names the shop of every receipt.", text=keys)
    for what, weight, values in (("date", 2, days), ("amount", 4, map(float, amounts))):
        task.group(f"{what}s", f"The {what}s are right.", weight)
        for n, (key, value) in enumerate(zip(keys, values, strict=True), 1):
            claim.must(f"{what}-{n}", f"The {what} of receipt{n}.jpg is right.", cells=[cell(key, what.title(), value)])
    claim.states("total", "The Total row is right.", "total", total / 100)

    task.call("Calculator", total / 100, expression=f"round({' + '.join(amounts)}, 2)")
    claim.write([("Shop", "Date", "Amount"), *rows, ("Total", "", f"{total / 100:.2f}")])
    return task.ending("The claim is in expenses.csv.")
