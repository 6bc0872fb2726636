"""Renewal dates and fees from a folder of contracts, amendments that were and were not signed, and hearsay."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from tasks.suites.workflows.documents import docx_file, long_date, pdf_file, text_file
from tasks.suites.workflows.instance import Instance, cell, markdown_table
from tasks.suites.workflows.pictures import scan

PROMPT = """\
Today is {today}, and I have just taken over our supplier contracts. All that I could find is in the contracts \
folder. I need to know when each one next renews, the last day on which our notice may arrive to stop that \
renewal (even if that day has passed), and what it costs us a year at present.

Write renewals.pdf with a table of Supplier, Renewal date, Notice deadline and Annual fee. Add a line "Act first:" \
that names the supplier with the earliest deadline that we can still meet."""
SUPPLIERS = {
    "Brightmop": "cleaning",
    "Cloudharrow": "web hosting",
    "Lockhaven": "alarm monitoring",
    "Pennywhistle": "payroll",
    "Thornfield": "gardening",
    "Voltmere": "lift maintenance",
}
BOILERPLATE = (
    "Invoices are payable within 30 days. Late payments bear interest at 8% a year.",
    "Either party may end this agreement if the other has not remedied a serious breach within 14 days of a warning.",
    "The supplier's liability is limited to twice the annual fee. Confidentiality lasts for 24 months after the end.",
    "This agreement can be changed only by a document that both parties have signed.",
)


@dataclass
class Contract:
    supplier: str
    start: date
    first_term: int
    later_term: int
    notice: int
    fee: float
    rise: int

    def renewals(self, today: date) -> list[date]:
        """Those so far, and then the next."""
        days = [_months_after(self.start, self.first_term)]
        while days[-1] <= today:
            days.append(_months_after(days[-1], self.later_term))
        return days

    def clauses(self, rng: Random) -> list[str]:
        months, per = rng.choice(((1, "month"), (3, "quarter"), (12, "year")))
        notice = rng.choice((f"{self.notice} days", f"{self.notice // 7} weeks"))
        return [
            f"This agreement was signed by both parties on {long_date(self.start - timedelta(rng.randint(9, 40)))} and "
            f"takes effect on {long_date(self.start)}.",
            f"It first renews {self.first_term} months after it takes effect, on the same day of the month, and then "
            f"every {self.later_term} months.",
            f"To stop a renewal, the customer's notice must arrive no later than {notice} before the renewal date.",
            f"The fee is ${self.fee * months / 12:,.2f} a {per}. At each renewal it rises by {self.rise}% of "
            "the fee then in force.",
        ]


def make(rng: Random) -> Instance:
    today = date(2026, rng.randint(3, 10), rng.randint(2, 12))
    contracts = [_contract(rng, supplier) for supplier in SUPPLIERS]
    task = Instance(PROMPT.format(today=long_date(today)))

    def file(name: str, title: str, *facts: str, padding: tuple[str, ...] = ()) -> None:
        path, kind = f"contracts/{name}", name.rpartition(".")[2]
        if kind == "jpg":
            task.files[path] = scan(rng, title, facts, 640)
        elif kind == "txt":
            task.files[path] = text_file(title, *facts)
        else:
            clauses = (f"{number}. {text}" for number, text in enumerate((*facts, *padding), 1))
            task.files[path] = (pdf_file if kind == "pdf" else docx_file)(f"# {title}", *clauses)
        task.read(path, *filter(None, facts))

    for contract in contracts:
        name, kind = contract.supplier, rng.choice(("pdf", "docx"))
        title = f"Agreement with {name} for {SUPPLIERS[name]}"
        file(f"{name.lower()}.{kind}", title, *contract.clauses(rng), padding=BOILERPLATE)
    amended, drafted, rumoured, repriced, replaced, _ = rng.sample(contracts, 6)
    amended.notice += 28
    amendment = [f"Agreement with {amended.supplier}", "", "From today, the notice needed to stop", "a renewal is"]
    amendment[-1] += f" {amended.notice} days."
    amendment += ["All other terms stay as they are.", "", "Signed by both parties", "on 12 September 2025"]
    file("scan-0412.jpg", "Amendment", *amendment)
    file(
        f"{drafted.supplier.lower()}-amendment.docx",
        f"Amendment to the agreement with {drafted.supplier}",
        f"From 1 January 2026 the fee is ${drafted.fee - 600:,.2f} a year, and the notice period is 14 days.",
        "Signed for the customer on 8 December 2025. Signed for the supplier: ____________",
    )
    file(
        "handover.txt",
        "Notes for whoever takes over",
        f"Someone at {rumoured.supplier} told me on the phone that a week's notice is fine. Nothing in writing.",
        f"I asked {repriced.supplier} for a discount, and I think that we got one. There may be a letter somewhere.",
    )
    rises = {contract.supplier: len(contract.renewals(today)) - 1 for contract in contracts}
    agreed = repriced.renewals(today)[-2] - timedelta(rng.randint(20, 60))
    repriced.fee, rises[repriced.supplier] = repriced.fee - 360, 1
    file(
        "letter.pdf",
        f"Letter of variation: {repriced.supplier}",
        f"With effect from {long_date(agreed)} the fee is ${repriced.fee:,.2f} a year. Rises at later renewals "
        "apply to this fee as before.",
        f"Signed by both parties on {long_date(agreed)}.",
    )
    replaced.start, replaced.first_term = date(2025, rng.randint(11, 12), rng.randint(13, 28)), rng.choice((12, 18))
    replaced.fee, replaced.notice, rises[replaced.supplier] = replaced.fee + 1200, replaced.notice + 14, 0
    terms = (*replaced.clauses(rng), "It replaces every earlier agreement between the parties.")
    file("services-agreement.pdf", f"Agreement with {replaced.supplier}", *terms, padding=BOILERPLATE)

    renews = {c.supplier: c.renewals(today)[-1] for c in contracts}
    deadline = {c.supplier: renews[c.supplier] - timedelta(c.notice) for c in contracts}
    fee = {c.supplier: round(c.fee * (1 + c.rise / 100) ** rises[c.supplier], 2) for c in contracts}
    still_open = sorted((name for name in SUPPLIERS if deadline[name] > today), key=deadline.__getitem__)
    if not 1 < len(still_open) < len(SUPPLIERS) or len({today, *deadline.values()}) <= len(SUPPLIERS):
        return make(rng)
    first = still_open[0]
    table = [("Supplier", "Renewal date", "Notice deadline", "Annual fee")]
    table += [(n, long_date(renews[n]), long_date(deadline[n]), f"${fee[n]:,.2f}") for n in SUPPLIERS]

    task.files = dict(sorted(task.files.items()))
    report = task.asks_for("renewals.pdf")

    task.group("report", "The report is delivered, with its advice.", 1)
    report.opens()
    requirements = '"Act first" names the supplier with the earliest deadline that has not passed.'
    report.picks("first", requirements, "act first", first, SUPPLIERS, 2)
    task.group("dates", "The dates follow the terms in force.", 3)
    for n in SUPPLIERS:
        dates = [cell(n, "Renewal", str(renews[n])), cell(n, "Deadline", str(deadline[n]))]
        report.must(f"dates-{n.lower()}", f"The renewal date and the notice deadline of {n} are right.", cells=dates)
    task.group("fees", "The fees follow the terms in force.", 2)
    for n in SUPPLIERS:
        annual = cell(n, "Fee", fee[n], tolerance=0.75)
        report.must(f"fee-{n.lower()}", f"The annual fee of {n} is right.", cells=[annual])

    report.write(f"# Contract renewals\n\nAct first: {first}\n\n{markdown_table(table)}")
    return task.ending("The overview is renewals.pdf.")


def _contract(rng: Random, supplier: str) -> Contract:
    """It has renewed at least once by 2026."""
    return Contract(
        supplier,
        start=date(rng.randint(2021, 2022), rng.randint(1, 12), rng.randint(13, 28)),
        first_term=rng.choice((12, 18, 24)),
        later_term=rng.choice((6, 12, 12, 24)),
        notice=7 * rng.choice((4, 6, 8, 10, 13)),
        fee=12 * rng.randrange(200, 1500, 5),
        rise=rng.randint(2, 6),
    )


def _months_after(day: date, months: int) -> date:
    years, month = divmod(day.month - 1 + months, 12)
    return day.replace(day.year + years, month + 1)
