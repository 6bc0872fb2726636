"""Three quotes, of which the cheapest comes too late."""

from random import Random

from tasks.suites.workflows.documents import pdf_file
from tasks.suites.workflows.instance import Instance, alphabetical, cell, markdown_table

PROMPT = (
    "We need {count} office chairs within {limit} days, and quotes.pdf has three offers. Write decision.pdf with a "
    "table of Supplier, Days and Total (the chairs plus delivery), then a line "
    '"Our choice:" that names the cheapest supplier that is in time.'
)
SUPPLIERS = ("Ashgrove", "Birchmoor", "Calloway", "Dunmere", "Elmstead", "Fernhurst", "Greywell")


def make(rng: Random) -> Instance:
    count, limit = rng.choice((12, 15, 20, 24, 30)), rng.choice((14, 21, 28))
    late, chosen, dear = ranked = rng.sample(SUPPLIERS, 3)
    days = dict(zip(ranked, (limit + rng.randint(3, 9), limit - rng.randint(1, 4), rng.randint(3, 9)), strict=True))
    least = rng.randint(70, 110)
    price = {late: least, chosen: least + rng.randint(8, 14), dear: least + rng.randint(23, 32)}
    delivery = dict(zip(ranked, rng.sample(range(20, 66, 5), 3), strict=True))
    total = {name: count * price[name] + delivery[name] for name in ranked}
    names = sorted(ranked)
    offers = {n: f"${price[n]} per chair, plus ${delivery[n]} for delivery. Arrives in {days[n]} days." for n in names}
    table = markdown_table([("Supplier", "Days", "Total"), *((n, days[n], f"${total[n]:,}") for n in names)])

    task = Instance(PROMPT.format(count=count, limit=limit), ("ReadPDF", "Calculator", "PdfFileGenerator"))
    task.files["quotes.pdf"] = pdf_file(*(block for n in names for block in (f"# Quote from {n}", offers[n])))
    memo = task.asks_for("decision.pdf")

    task.group("memo", "The memo is delivered.", 1)
    memo.opens()
    memo.must("suppliers", "It names all three suppliers.", text=names)
    task.group("comparison", "The table is right.", 4)
    memo.must("days", "Every supplier's Days is right.", cells=[cell(n, "Days", days[n]) for n in names])
    for at, name in enumerate(names, 1):
        requirements = f"The Total of supplier {alphabetical(name, names)} is right."
        memo.must(f"total-{at}", requirements, cells=[cell(name, "Total", total[name])])
    task.group("decision", "The decision is right.", 2)
    memo.picks("choice", '"Our choice" is the cheapest supplier that is in time.', "our choice", chosen, ranked)

    task.read("quotes.pdf", *offers.values())
    for name in names:
        task.call("Calculator", total[name], expression=f"{count} * {price[name]} + {delivery[name]}")
    memo.write(f"# Chairs\n\n{table}\n\nOur choice: {chosen}")
    return task.ending("The comparison and the choice are in decision.pdf.")
