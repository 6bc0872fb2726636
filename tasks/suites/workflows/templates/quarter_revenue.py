"""A quarter's revenue from two overlapping and untidy exports, an accounting policy and a scanned correction."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from tasks.suites.workflows.documents import pdf_file, xlsx_file
from tasks.suites.workflows.instance import Instance, cell, markdown_table
from tasks.suites.workflows.pictures import scan

PROMPT = """\
The board wants our revenue for January to March 2026. We changed order systems in February, so sales.xlsx has an \
export from each, and neither is tidy. Follow policy.pdf. Our accountant also left memo.jpg on my desk.

Write revenue.docx with a table of Region, Orders and Revenue (US dollars, to the cent), a chart of revenue by region, \
a line "Total revenue:" and a line "Top customer:"."""
POLICY = (
    "An order counts once, in the quarter in which it shipped, whenever it was placed. Orders that were cancelled or "
    "have not shipped do not count, and neither do the test orders that staff enter under the customer name QA.",
    "Revenue is the amount less any refund, and excludes sales tax. An order that was refunded in full does not count.",
    "The old system records amounts with 10% sales tax included, writes numbers and dates the European way, and has "
    "no refunds. The new system records amounts and refunds in cents, without tax.",
    "Some orders were carried over, and their numbers gained the prefix SO-. For an order in both systems, the new "
    "system is right. Where the new system has several revisions of an order, the highest is right.",
    "Central was merged into West last year, though some staff still enter it.",
    "Convert to US dollars at the rate of the month of shipping. A memo from the accountant overrides this policy and "
    "both systems.",
)
REGIONS = ("North", "South", "East", "West")
CUSTOMERS = ("Aldermoor", "Brackwell", "Corvane", "Dellwick", "Eskerby", "Fallowmere", "Garrowby", "Hethersett")
MONTHS = ("January", "February", "March")
CHANGEOVER = date(2026, 2, 10)


@dataclass
class Order:
    number: int
    placed: date
    shipped: date | None
    customer: str
    region: str
    currency: str
    cents: int
    refund: int
    cancelled: bool

    @property
    def counts(self) -> bool:
        in_quarter = self.shipped is not None and self.shipped.year == 2026 and self.shipped.month <= 3
        return in_quarter and not self.cancelled and self.customer != "QA" and self.refund < self.cents


def make(rng: Random) -> Instance:
    orders = [_order(rng, number) for number in range(7001, 7321)]
    rates = {"EUR": [rng.randint(1040, 1140) / 1000 for _ in MONTHS], "USD": [1.0] * 3}
    rates["GBP"] = [rng.randint(1240, 1340) / 1000 for _ in MONTHS]
    rate_table = [("US dollars for one", *MONTHS), *((c, *(f"{r:.3f}" for r in rates[c])) for c in ("EUR", "GBP"))]
    sheets = _exports(rng, orders)

    mistyped, moved = rng.sample([order for order in orders if order.counts and not order.refund], 2)
    mistyped.cents += rng.randrange(20_000, 90_000, 100)
    moved.region = rng.choice([region for region in REGIONS if region != moved.region])
    rates["EUR"][1] = round(rates["EUR"][1] + rng.randint(15, 40) / 1000, 3)
    memo = [
        "Three corrections for the first quarter:",
        f"1. Order {mistyped.number} was mistyped. The right amount",
        f"is {mistyped.currency} {mistyped.cents / 100:.2f} before tax.",
        f"2. Order {moved.number} belongs to the {moved.region} region.",
        "3. The February rate for the euro is wrong in the",
        f"policy. Please use {rates['EUR'][1]:.3f} instead.",
        *("", "Everything else agrees with the bank.", "", "Accounts"),
    ]

    revenue: defaultdict[str, float] = defaultdict(float)
    for order in orders:
        if order.counts and order.shipped:
            for key in (order.region, order.customer, "total"):
                revenue[key] += (order.cents - order.refund) / 100 * rates[order.currency][order.shipped.month - 1]
    dollars = {key: round(value, 2) for key, value in revenue.items()}
    counts = Counter(order.region for order in orders if order.counts)
    top, *rivals = sorted(CUSTOMERS, key=dollars.__getitem__, reverse=True)
    table = [("Region", "Orders", "Revenue"), *((r, counts[r], f"${dollars[r]:,.2f}") for r in REGIONS)]
    summary = f"Total revenue: ${dollars['total']:,.2f}\n\nTop customer: {top}"

    task = Instance(PROMPT)
    task.files["sales.xlsx"] = xlsx_file(sheets)
    task.files["policy.pdf"] = pdf_file("# How we report revenue", *POLICY, rate_table)
    task.files["memo.jpg"] = scan(rng, "Memo", memo, 740)
    report = task.asks_for("revenue.docx")

    task.group("report", "The report is delivered.", 1)
    report.opens()
    report.charts()
    task.group("orders", "The orders are counted by the policy.", 2)
    for r in REGIONS:
        report.must(f"orders-{r}", f"The Orders of {r} is right.", cells=[cell(r, "Orders", counts[r])])
    task.group("revenue", "The revenue follows the policy and the memo.", 7)
    for r in REGIONS:
        earned = cell(r, "Revenue", dollars[r], tolerance=0.5)
        report.must(f"revenue-{r}", f"The Revenue of {r} is right.", cells=[earned])
    report.states("total", "The total revenue is right.", "total revenue", dollars["total"], tolerance=0.5)
    report.picks("top", "The top customer by revenue is right.", "top customer", top, rivals)

    task.read("policy.pdf", *POLICY, *rate_table[2])
    task.read("memo.jpg", *memo[1:6])
    task.read("sales.xlsx")
    task.run(
        add_up,
        *(f"{r} {counts[r]} {dollars[r]:.0f}" for r in REGIONS),
        f"top {top}",
        rates=rates,
        amounts={mistyped.number: mistyped.cents / 100},
        regions={moved.number: moved.region},
    )
    task.bar_chart("Revenue by region (US dollars)", {region: dollars[region] for region in REGIONS})
    report.write(f"# Revenue, first quarter\n\n{summary}\n\n{markdown_table(table)}\n\n![](chart.png)")
    return task.ending("The report is revenue.docx.")


def _order(rng: Random, number: int) -> Order:
    placed = date(2025, 12, 15) + timedelta((number - 7001) // 3)
    cents = rng.randrange(8_000, 400_000, 10)
    refund = rng.choices((0, cents // 4, cents), (12, 2, 1))[0] if placed >= CHANGEOVER else 0
    return Order(
        number,
        placed,
        shipped=placed + timedelta(rng.randint(1, 12)) if rng.random() < 0.96 else None,
        customer=rng.choice(CUSTOMERS) if rng.random() < 0.96 else "QA",
        region=rng.choice(REGIONS),
        currency=rng.choice(("USD", "USD", "EUR", "GBP")),
        cents=cents,
        refund=refund,
        cancelled=rng.random() < 0.06,
    )


def _exports(rng: Random, orders: list[Order]) -> dict[str, list[tuple[object, ...]]]:
    def typed(name: str) -> str:
        return rng.choices((name, name.upper(), f"{name.lower()} "), (6, 1, 1))[0]

    def european(cents: int) -> str:
        return f"{cents / 100:,.2f}".translate(str.maketrans(",.", ".,"))

    old: list[tuple[object, ...]] = []
    new: list[tuple[object, ...]] = []
    for order in orders:
        region = "Central" if order.region == "West" and rng.random() < 0.2 else order.region
        who = typed(order.customer), typed(region), order.currency
        carried_over = order.placed < CHANGEOVER and rng.random() < 0.2
        if order.placed < CHANGEOVER:
            dates = (day and f"{day:%d/%m/%Y}" for day in (order.placed, order.shipped))
            gross = (order.cents + 5000 * carried_over) * 11 // 10
            status = rng.choice(("Cancelled", "CANCELLED", "canceled")) if order.cancelled else "OK"
            old += [(order.number, *dates, *who, european(gross), status)] * (1 + (rng.random() < 0.05))
        if order.placed >= CHANGEOVER or carried_over:
            key, status = f"SO-{order.number}", "cancelled" if order.cancelled else "confirmed"
            revised = rng.random() < 0.15
            if revised:
                new.append((key, 1, order.placed, order.shipped, *who, order.cents + 2500, 0, "confirmed"))
            new.append((key, 1 + revised, order.placed, order.shipped, *who, order.cents, order.refund, status))
    rng.shuffle(new)
    shared = ("Placed", "Shipped", "Customer", "Region", "Currency", "Amount")
    return {
        "Old system": [("Order", *shared, "Status"), *old, (), (f"{len(old)} rows exported",)],
        "New system": [("Order", "Revision", *shared, "Refund", "Status"), *new],
    }


def add_up(rates: dict[str, list[float]], amounts: dict[int, float], regions: dict[int, str]) -> str:
    from collections import Counter, defaultdict
    from datetime import datetime
    from typing import Any

    from openpyxl import load_workbook

    book: Any = load_workbook("sales.xlsx")
    orders: dict[int, tuple[Any, ...]] = {}
    for number, _, shipped, *who, amount, status in list(book["Old system"].values)[1:]:
        if amount:
            net = float(amount.replace(".", "").replace(",", ".")) / 1.1
            orders[number] = shipped and datetime.strptime(shipped, "%d/%m/%Y"), *who, net, status
    for key, _, _, shipped, *who, amount, refund, status in sorted(list(book["New system"].values)[1:]):
        orders[int(key[3:])] = shipped, *who, (amount - refund) / 100, status

    counts: Counter[str] = Counter()
    by_region: defaultdict[str, float] = defaultdict(float)
    by_customer: defaultdict[str, float] = defaultdict(float)
    for number, (shipped, customer, region, currency, net, status) in orders.items():
        customer, region = customer.strip().title(), region.strip().title().replace("Central", "West")
        in_quarter = shipped and datetime(2026, 1, 1) <= shipped < datetime(2026, 4, 1)
        if in_quarter and net and customer != "Qa" and not status.lower().startswith("cancel"):
            dollars = amounts.get(number, net) * rates[currency][shipped.month - 1]
            counts[region := regions.get(number, region)] += 1
            by_region[region] += dollars
            by_customer[customer] += dollars
    lines = [
        f"{region} {counts[region]} {round(dollars, 2):.0f} ({dollars:.2f})" for region, dollars in by_region.items()
    ]
    return "\n".join([*lines, f"top {max(by_customer, key=by_customer.__getitem__)}"])
