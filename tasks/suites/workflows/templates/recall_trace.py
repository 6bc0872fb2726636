"""A recalled ingredient, followed by search through deliveries, batches and rework to the customers who have it."""

from dataclasses import dataclass
from random import Random

from tasks.suites.workflows.documents import text_file
from tasks.suites.workflows.instance import Instance, cell, markdown_table

PROMPT = """\
Our tahini supplier, Sesamark, has announced a recall, and I must tell our customers today. Search our company records \
to find which batches of our hummus contain recalled tahini in any amount, and how many cases of them each customer \
received and has not sent back. The records include later updates and corrections, which count.

Write recall.docx. List the affected batch numbers, and mention no other batch. Then give a table of Customer and \
Cases, with a row for each of {customers} (0 if they have none), and a line "Total cases:"."""
CUSTOMERS = ("Applegarth", "Bellhaven", "Cobblestone", "Dovecote", "Elderberry", "Foxglove", "Greengage", "Hazelrigg")


@dataclass
class Dispatch:
    number: str
    batch: str
    customer: str
    cases: int


def make(rng: Random) -> Instance:
    codes = iter(rng.sample(range(1000, 10_000), 200))
    lots = [f"SM{next(codes)}" for _ in range(8)]
    drums = {lot: f"RM{next(codes)}" for lot in lots}
    recalled, cleared, added, *sound = lots
    made_from = {
        f"HB{next(codes)}": drums[lot] for lot in (recalled, recalled, added, *sound, cleared, *sound, cleared)
    }
    batches = list(made_from)
    # Leftovers carry the recalled tahini on through two batches whose own was sound.
    leftovers = {batches[3]: batches[1], batches[4]: batches[3], batches[6]: batches[5], batches[9]: batches[8]}
    affected, others = batches[:5], batches[5:]
    spared = rng.choice(CUSTOMERS)
    dispatches = [
        Dispatch(f"DN{next(codes)}", batch, customer, rng.randint(12, 60))
        for batch in batches
        for customer in rng.sample([name for name in CUSTOMERS if name != spared or batch in others], 4)
    ]
    records = {
        "recall-notice": f"Sesamark recall notice, 3 June. Lots {recalled} and {cleared} may contain salmonella.",
        "recall-update": f"Sesamark recall update, 5 June. Lot {cleared} tested clean and is no longer recalled. The "
        f"recall now also covers lot {added}.",
        "recall-rumour": f"Staff chat: someone heard that Sesamark lot {sound[0]} is in the recall. Purchasing rang "
        "them, and it is not.",
    }
    records |= {drum: f"Goods received: tahini, supplier lot {lot}, stored as {drum}." for lot, drum in drums.items()}
    for batch, drum in made_from.items():
        rework = f" Mixed in: {rng.randint(4, 15)} kg left over from {leftovers[batch]}." if batch in leftovers else ""
        records[batch] = f"Production sheet for hummus batch {batch}. Tahini: {drum}.{rework}"
    records |= {
        d.number: f"Dispatch note {d.number}: {d.cases} cases of {d.batch} to {d.customer}." for d in dispatches
    }

    bad, good = (rng.sample([d for d in dispatches if d.batch in some], 5) for some in (affected, others))
    for miscounted, returned, redirected in (bad[:3], good[:3]):
        miscounted.cases += rng.randint(3, 9)
        returned.cases -= (back := rng.randint(3, 9))
        redirected.customer = rng.choice([name for name in CUSTOMERS if name not in (spared, redirected.customer)])
        records |= {
            f"fix-{miscounted.number}": f"Correction to {miscounted.number}: we delivered {miscounted.cases} cases.",
            f"return-{returned.number}": f"Return: {back} cases from {returned.number} came back dented.",
            f"fix-{redirected.number}": f"Correction to {redirected.number}: it went to {redirected.customer} instead.",
        }
    for mislabelled, batch in ((bad[3], rng.choice(others)), (good[3], rng.choice(affected))):
        mislabelled.batch = batch
        records[f"fix-{mislabelled.number}"] = f"Correction to {mislabelled.number}: the batch loaded was {batch}."
    cases = {c: sum(d.cases for d in dispatches if d.customer == c and d.batch in affected) for c in CUSTOMERS}
    total = sum(cases.values())

    prompt = PROMPT.format(customers=f"{', '.join(CUSTOMERS[:-1])} and {CUSTOMERS[-1]}")
    task = Instance(prompt, ("GoogleSearch", "Calculator", "DocxFileGenerator", "ReadDOCX"))
    task.corpus = {f"{name.lower()}.txt": text_file(text) for name, text in records.items()}
    letter = task.asks_for("recall.docx")

    task.group("batches", "The recall is delivered, for the right batches.", 1)
    letter.opens()
    letter.must("affected", "It names every affected batch and no other.", 3, text=affected, without=others)
    task.group("customers", "The cases are traced to the customers.", 3)
    for name, held in cases.items():
        letter.must(name.lower(), f"The Cases of {name} is right.", cells=[cell(name, "Cases", held)])
    letter.states("total", "The total of cases is right.", "total cases", total, 2)

    # Each query is a word that an earlier result gave, and finds every record that holds it.
    to_batches = ("Sesamark", recalled, added, drums[recalled], drums[added], *affected)
    for word in (*to_batches, "Correction", "Return", good[3].number):
        task.call("GoogleSearch", *(text for text in records.values() if word in text), query=word)
    table = markdown_table([("Customer", "Cases"), *cases.items()])
    letter.write(f"# Recall\n\nBatches: {', '.join(sorted(affected))}\n\n{table}\n\nTotal cases: {total}")
    return task.ending("The recall is in recall.docx.")
