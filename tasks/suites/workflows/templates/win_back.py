"""A mailing list from orders, a consent log, bounces and changes of address."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from random import Random

from tasks.suites.workflows.documents import csv_file, docx_file, text_file, xlsx_file
from tasks.suites.workflows.instance import Instance

PROMPT = """\
I want to email a voucher to customers who have drifted away. brief.docx says who qualifies, and the other files are \
exports from the shop and the mail service. Writing to someone who has opted out could get us fined, so be careful.

Make mailing.csv with the columns Email and Voucher (in dollars), one row for each person to write to and no others."""
BRIEF = (
    "Write to customers who have spent $100 or more with us in all, and whose last order was before 1 January 2026. "
    "A refunded order counts for neither.",
    "We need their consent: their most recent entry in the consent log must be an opt-in. The log's dates are "
    "day/month/year.",
    "Never write to an address that has had a hard bounce (a code that begins with 5). Soft bounces do not matter.",
    "Capitals and stray spaces in an address mean nothing. Some customers have changed address, a few of them twice: "
    "their orders and consent carry over, and we write only to the newest address.",
    "The voucher is $10, or $25 from $250 spent, or $40 from $500 spent.",
)
WORDS = ("amber", "birch", "cedar", "delta", "fern", "gale", "heron", "iris", "juno", "kelp", "lark", "moss", "nova")
CUTOFF = date(2026, 1, 1)
# For each rule: its requirement, and the quirks of the customers who qualify and of those who do not.
CASES = {
    "lapsed": ("when they last ordered", ("plain", "recent refund"), ("recent",)),
    "spend": ("what they have spent", ("exactly 100",), ("small", "refunded")),
    "consent": ("their consent", ("came back",), ("opted out", "never asked")),
    "bounces": ("bounces", ("soft",), ("hard",)),
    "moves": ("a change of address", ("moved", "moved twice"), ("moved, recent", "moved, opted out")),
}


@dataclass
class Exports:
    orders: list[tuple[str, date, float, str]] = field(default_factory=list)
    consent: list[tuple[str, str, str]] = field(default_factory=list)
    bounces: list[str] = field(default_factory=list)
    moves: list[tuple[str, str]] = field(default_factory=list)

    def add(self, rng: Random, quirk: str, addresses: list[str]) -> int:
        """Enter a customer whose newest address is the last, and give their voucher if they should qualify."""

        def typed(address: str) -> str:
            return rng.choices((address, address.title(), f" {address.upper()}"), (4, 1, 1))[0]

        def entry(address: str, days_ago: int, action: str) -> None:
            self.consent.append((typed(address), f"{CUTOFF - timedelta(days_ago):%d/%m/%Y}", action))

        oldest, newest = addresses[0], addresses[-1]
        small = quirk in ("small", "refunded")
        spent = 100 if quirk == "exactly 100" else rng.randint(60, 99) if small else rng.choice((130, 300, 560))
        spent += 0 if spent <= 100 else rng.randint(-25, 25)
        part = spent // 2 + rng.randint(-9, 9) + 0.25
        for address, amount in ((oldest, part), (newest, spent - part)):
            self.orders.append((typed(address), CUTOFF - timedelta(rng.randint(1, 500)), amount, "completed"))
        if "recent" in quirk:
            status = "refunded" if quirk == "recent refund" else "completed"
            self.orders.append((typed(newest), CUTOFF + timedelta(rng.randint(0, 150)), rng.randint(15, 60), status))
        if quirk == "refunded" or rng.random() < 0.2:
            self.orders.append(
                (typed(oldest), CUTOFF - timedelta(rng.randint(1, 500)), rng.randint(150, 260), "refunded")
            )
        if quirk != "never asked":
            entry(oldest, rng.randint(510, 700), "opt-in")
        if "opted out" in quirk or quirk == "came back":
            entry(oldest, rng.randint(250, 480), "opt-out")
        if quirk == "came back":
            entry(newest, rng.randint(10, 240), "opt-in")
        if quirk in ("hard", "moved", "soft"):
            reply = "452 mailbox full" if quirk == "soft" else rng.choice(("550 no such user", "553 mailbox disabled"))
            self.bounces.append(f"delivery to <{typed(oldest).strip()}> failed: {reply}")
        self.moves += pairwise(addresses)
        return 40 if spent >= 500 else 25 if spent >= 250 else 10


def make(rng: Random) -> Instance:
    fresh = (f"{rng.choice(WORDS)}.{rng.choice(WORDS)}{n}@example.com" for n in rng.sample(range(10, 999), 400))
    task, exports = Instance(PROMPT), Exports()
    mailing = task.asks_for("mailing.csv")
    vouchers: dict[str, int] = {}

    task.group("people", "The right people are on the list.", 3)
    for case, (what, qualifying, others) in CASES.items():
        wanted, unwanted = [], []
        for quirk in (*qualifying, *others):
            for _ in range(rng.randint(6, 11)):
                addresses = [next(fresh) for _ in range(1 + ("moved" in quirk) + ("twice" in quirk))]
                voucher = exports.add(rng, quirk, addresses)
                if quirk in qualifying:
                    wanted.append(addresses.pop())
                    vouchers[wanted[-1]] = voucher
                unwanted += addresses
        mailing.must(
            case,
            f"Where it turns on {what}, everyone who qualifies is listed and nobody else is.",
            python="checks.listing:selects",
            arguments={"wanted": wanted, "unwanted": unwanted},
        )
    task.group("rows", "The list is ready to send.", 1)
    mailing.must(
        "once",
        "The list is largely the right one, and has nobody twice.",
        python="checks.listing:lists_once",
        arguments={"wanted": list(vouchers)},
    )
    mailing.must(
        "vouchers",
        "Most who qualify are listed, and each of those has the right voucher.",
        2,
        python="checks.listing:gives",
        arguments={"column": "voucher", "amounts": vouchers},
    )

    for rows in (exports.consent, exports.bounces, exports.moves):
        rng.shuffle(rows)
    orders = [("Email", "Date", "Amount", "Status"), *sorted(exports.orders, key=lambda order: order[1])]
    moves = [("Old address", "New address"), *exports.moves]
    task.files["brief.docx"] = docx_file("# Win-back campaign", *BRIEF)
    task.files["shop.xlsx"] = xlsx_file({"Orders": orders, "Address changes": moves})
    task.files["consent.csv"] = csv_file([("email", "date", "action"), *exports.consent], ";")
    task.files["bounces.txt"] = text_file(*exports.bounces)

    listed = sorted(vouchers.items())
    task.read("brief.docx", *BRIEF)
    task.run(choose, listed)
    mailing.write([("Email", "Voucher"), *listed])
    return task.ending("The list is mailing.csv.")


def choose() -> list[tuple[str, int]]:
    import csv
    import re
    from collections import defaultdict
    from pathlib import Path
    from typing import Any

    from openpyxl import load_workbook

    book: Any = load_workbook("shop.xlsx")
    moves = dict(book["Address changes"].values)

    def newest(address: str) -> str:
        address = address.strip().lower()
        return newest(moves[address]) if address in moves else address

    spent: defaultdict[str, float] = defaultdict(float)
    barred = set(re.findall(r"<(.*)> failed: 5", Path("bounces.txt").read_text().lower()))
    for address, day, amount, status in book["Orders"].values:
        if status == "completed":
            spent[newest(address)] += amount
            barred |= {newest(address)} if day.year >= 2026 else set()
    log = csv.reader(Path("consent.csv").read_text().splitlines()[1:], delimiter=";")
    consent = {newest(address): action for address, _, action in sorted(log, key=lambda row: row[1].split("/")[::-1])}
    return [
        (address, 40 if total >= 500 else 25 if total >= 250 else 10)
        for address, total in sorted(spent.items())
        if total >= 100 and address not in barred and consent.get(address) == "opt-in"
    ]
