"""An A/B test from raw logs, in which the page with the higher overall rate is the worse on every device."""

from datetime import UTC, datetime, timedelta, timezone
from itertools import product
from random import Random

from tasks.suites.workflows.documents import csv_file, pdf_file, text_file
from tasks.suites.workflows.instance import Instance, markdown_table

PROMPT = """\
We tested two checkout pages, Classic and Express, and I do not trust the dashboard's verdict. Redo the analysis \
from the raw logs (visits.csv and orders.csv) as we agreed in plan.pdf, and mind incident.txt.

Make readout.pptx, five slides at most. I need a table with one row for each page on each device and the columns Page, \
Device, Visitors, Buyers and Rate (percent, to two decimals), a chart, a line "Adjusted lift:" (percentage points, to \
two decimals, with its sign) and a line "Page to keep:"."""
PLAN = (
    "We count visitors, not visits. A visitor's page, device and start time are those of their earliest visit.",
    "Leave out a visitor altogether if any of their visits came from a crawler (an agent with 'bot' in its name, in "
    "any case) or from the office network, or if they saw both pages.",
    "A buyer is a visitor with at least one paid order in the 72 hours after their start time. Orders that failed or "
    "were refunded do not count. The rate is buyers over visitors.",
    "The pages did not get the same mix of devices. So take Express's rate minus Classic's on each device, and average "
    "the two differences, weighted by each device's share of all counted visitors. That is the adjusted lift. We keep "
    "Express if it is above zero, and otherwise Classic.",
)
PAGES, DEVICES = ("Classic", "Express"), ("Desktop", "Mobile")
START = datetime(2026, 3, 2, tzinfo=UTC)
SHOP_TIME = timezone(timedelta(hours=-8))
FLAWS = {"": 40, "crawler": 2, "office": 1, "both": 2}


def make(rng: Random) -> Instance:
    winner, loser = rng.sample(PAGES, 2)
    outage = START + timedelta(days=rng.randint(4, 9), hours=rng.randint(9, 14))
    back = outage + timedelta(hours=rng.randint(7, 9))
    visits, orders, counts = _logs(rng, winner, outage, back)
    rates = {key: 100 * buyers / visitors for key, (visitors, buyers) in counts.items()}
    sizes = {device: sum(counts[page, device][0] for page in PAGES) for device in DEVICES}
    lift = sum((rates["Express", d] - rates["Classic", d]) * sizes[d] for d in DEVICES) / sum(sizes.values())
    if any(rates[winner, device] < rates[loser, device] + 1 for device in DEVICES):
        return make(rng)
    incident = (
        f"The test was misconfigured on {outage.astimezone(SHOP_TIME):%Y-%m-%d from %H:%M} to "
        f"{back.astimezone(SHOP_TIME):%H:%M} shop time (UTC-8). Leave out every visitor whose start time falls in that "
        "period. Also, the order system writes visitor ids in capitals."
    )
    table = [("Page", "Device", "Visitors", "Buyers", "Rate")]
    table += [(*key, str(visitors), str(buyers), f"{rates[key]:.2f}%") for key, (visitors, buyers) in counts.items()]
    slides = [
        {
            "title": "Checkout test",
            "content": f"Page to keep: {winner}\n\nAdjusted lift: {lift:+.2f} percentage points",
        },
        {"title": "By page and device", "content": markdown_table(table)},
        {"title": "Who buys", "content": "![](chart.png)"},
    ]

    task = Instance(PROMPT)
    task.files["visits.csv"] = csv_file([("visitor", "time", "page", "device", "agent", "network"), *visits])
    task.files["orders.csv"] = csv_file([("visitor", "time", "status"), *orders])
    task.files["plan.pdf"] = pdf_file("# Checkout test: analysis plan", *PLAN)
    task.files["incident.txt"] = text_file(incident)
    deck = task.asks_for("readout.pptx")

    task.group("deck", "The deck is delivered.", 1)
    deck.must("slides", "It has content of its own, on five slides at most.", slides={"max": 5}, words={"min": 3})
    deck.charts()
    task.group("visitors", "The visitors are counted by the plan.", 3)
    for (page, device), (visitors, _) in counts.items():
        counted = {"row": [page, device], "column": "Visitors", "value": visitors}
        deck.must(f"visitors-{page}-{device}".lower(), f"The Visitors of {page} on {device} is right.", cells=[counted])
    task.group("buyers", "The buyers are counted by the plan.", 3)
    for (page, device), (_, buyers) in counts.items():
        counted = {"row": [page, device], "column": "Buyers", "value": buyers}
        rate = counted | {"column": "Rate", "value": round(rates[page, device], 4), "tolerance": 0.011, "percent": True}
        requirements = f"The Buyers and the Rate of {page} on {device} are right."
        deck.must(f"buyers-{page}-{device}".lower(), requirements, cells=[counted, rate])
    task.group("verdict", "The verdict follows the plan.", 3)
    deck.states(
        "lift", "The adjusted lift is right.", "adjusted lift", round(lift, 4), 2, tolerance=0.016, percent=True
    )
    deck.picks("winner", "The page to keep is right.", "page to keep", winner, PAGES)

    task.read("plan.pdf", *PLAN)
    task.read("incident.txt", incident)
    task.run(count, *(" ".join(row[:4]) + ";" for row in table[1:]), outage=(outage.isoformat(), back.isoformat()))
    task.bar_chart("Buyers (% of visitors)", {"\n".join(key): round(rate, 2) for key, rate in rates.items()})
    deck.write(slides)
    return task.ending("The readout is readout.pptx.")


def _logs(
    rng: Random, winner: str, outage: datetime, back: datetime
) -> tuple[list[tuple[str, ...]], list[tuple[str, ...]], dict[tuple[str, str], list[int]]]:
    """The visits, the orders, and the true numbers of visitors and buyers."""
    visits: list[tuple[str, ...]] = []
    orders: list[tuple[str, ...]] = []
    counts = {key: [0, 0] for key in product(PAGES, DEVICES)}
    for number in rng.sample(range(16**5), 3000):
        visitor, page = f"v{number:05x}", rng.choice(PAGES)
        device = "Mobile" if rng.random() < (0.75 if page == winner else 0.25) else "Desktop"
        start = START + timedelta(minutes=rng.randrange(14 * 24 * 60), seconds=30)
        flaw = rng.choices(list(FLAWS), list(FLAWS.values()))[0]
        visits.append((visitor, f"{start:%Y-%m-%dT%H:%M:%SZ}", page, device, "Browser", "public"))
        if flaw or rng.random() < 0.3:
            later = start + timedelta(hours=rng.randint(1, 60))
            seen = PAGES[1 - PAGES.index(page)] if flaw == "both" else page
            agent = rng.choice(("PriceBot", "linkbot", "SEO-BOT")) if flaw == "crawler" else "Browser"
            network = "office" if flaw == "office" else "public"
            visits.append((visitor, f"{later:%Y-%m-%dT%H:%M:%SZ}", seen, rng.choice(DEVICES), agent, network))
        buys = rng.random() < (0.24 if device == "Desktop" else 0.07) + 0.035 * (page == winner)
        placed = [(rng.randint(1, 71), "paid") for _ in range(rng.choice((1, 1, 1, 2)) * buys)]
        if rng.random() < 0.12:
            placed.append(rng.choice(((rng.randint(73, 80), "paid"), (-3, "paid"), (5, "failed"), (9, "refunded"))))
        for hours, status in placed:
            orders.append((visitor.upper(), (start + timedelta(hours=hours)).astimezone(SHOP_TIME).isoformat(), status))
        if not flaw and not outage <= start <= back:
            counts[page, device][0] += 1
            counts[page, device][1] += buys
    rng.shuffle(visits)
    return visits, sorted(orders, key=lambda order: order[1]), counts


def count(outage: tuple[str, str]) -> str:
    import csv
    from collections import Counter, defaultdict
    from datetime import datetime, timedelta
    from pathlib import Path

    def by_visitor(name: str) -> defaultdict[str, list[dict[str, str]]]:
        rows = defaultdict(list)
        for row in csv.DictReader(Path(name).read_text().splitlines()):
            rows[row["visitor"].lower()].append(row)
        return rows

    orders, (down, up) = by_visitor("orders.csv"), map(datetime.fromisoformat, outage)
    visitors: Counter[str] = Counter()
    buyers: Counter[str] = Counter()
    for visitor, visits in by_visitor("visits.csv").items():
        first = min(visits, key=lambda visit: visit["time"])
        start, key = datetime.fromisoformat(first["time"]), f"{first['page']} {first['device']}"
        flawed = any(
            "bot" in v["agent"].lower() or v["network"] == "office" or v["page"] != first["page"] for v in visits
        )
        if not flawed and not down <= start <= up:
            paid = (datetime.fromisoformat(order["time"]) for order in orders[visitor] if order["status"] == "paid")
            visitors[key] += 1
            buyers[key] += any(start <= time <= start + timedelta(hours=72) for time in paid)
    return "\n".join(f"{key} {visitors[key]} {buyers[key]};" for key in sorted(visitors))
