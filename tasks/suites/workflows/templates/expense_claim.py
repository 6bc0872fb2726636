"""Three scanned receipts, as a claim for expenses."""

from datetime import date, timedelta
from random import Random

from tasks.suites.workflows.documents import long_date
from tasks.suites.workflows.instance import Instance, RequestedFile, call, cell, group, reply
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
    claim = RequestedFile("expenses.csv")
    day = date(2026, rng.randint(1, 11), rng.randint(13, 19))
    files, rows, readings, dates, amounts, total = {}, [], [], [], [], 0
    for number, shop in enumerate(rng.sample(list(SHOPS), 3), 1):
        day += timedelta(rng.randint(1, 3))
        cents = [rng.randrange(1200, 3800, 5), rng.randrange(250, 900, 5)]
        cents.append(round(sum(cents) * 0.08))
        total += (paid := sum(cents))
        sums = zip((*SHOPS[shop], "Tax", "TOTAL", "Cash", "Change"), (*cents, paid, 6000, 6000 - paid), strict=True)
        name, amount, key = f"receipt{number}.jpg", f"{paid / 100:.2f}", shop.split()[0]
        files[name] = scan(rng, shop, [long_date(day), *((item, f"{c / 100:.2f}") for item, c in sums)], 480)
        rows.append((shop, str(day), amount))
        readings.append(call("OCR", shop, long_date(day), amount, image=name))
        dates.append(claim.must(f"date-{number}", f"The date of {name} is right.", cells=[cell(key, "Date", str(day))]))
        amounts.append(
            claim.must(f"amount-{number}", f"The amount of {name} is right.", cells=[cell(key, "Amount", paid / 100)])
        )
    shops = [shop.split()[0] for shop, *_ in rows]
    table = [("Shop", "Date", "Amount"), *rows, ("Total", "", f"{total / 100:.2f}")]
    return Instance(
        prompt=PROMPT,
        files=files,
        tools=("OCR", "Calculator", "CsvFileGenerator", "ReadCSV"),
        checkpoints=[
            group(
                "claim",
                "The claim is delivered.",
                1,
                claim.opens(),
                claim.must("shops", "It names the shop of every receipt.", text=shops),
            ),
            group("dates", "The dates are right.", 2, *dates),
            group(
                "amounts",
                "The amounts are right.",
                4,
                *amounts,
                claim.must("total", "The Total row is right.", number={"label": "total", "value": total / 100}),
            ),
        ],
        chain=[
            *readings,
            call("Calculator", total / 100, expression=f"round({' + '.join(row[2] for row in rows)}, 2)"),
            call("CsvFileGenerator", filename=claim.name, data_str=table),
            reply("The claim is in expenses.csv."),
        ],
    )
