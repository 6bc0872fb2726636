"""Five facts from a staff handbook that can only be searched."""

from random import Random

from tasks.suites.workflows.documents import text_file
from tasks.suites.workflows.instance import Instance

PROMPT = (
    "A new full-time employee starts on Monday. Search our staff handbook and write welcome.docx with one line for "
    "each of these: annual leave, probation, training budget, meal allowance, helpdesk extension. No other topics."
)
PAGES = {
    "annual leave": ("Full-time staff have {} days of annual leave.", "{} days", range(23, 34)),
    "probation": ("Probation lasts {} weeks from your first day.", "{} weeks", range(8, 21)),
    "training budget": ("Each employee has a training budget of ${} a year.", "${} a year", range(450, 1000, 25)),
    "meal allowance": ("On business trips the meal allowance is ${} a day.", "${} a day", range(36, 70)),
    "helpdesk": ("For computer problems, call the helpdesk on extension {}.", "extension {}", range(4100, 4900)),
}
LABELS = {"helpdesk": "help desk", "training budget": "training", "meal allowance": "meal", "probation": "probation*"}
OTHER_PAGES = {
    "interns": ("Interns have {} days of annual leave.", range(10, 16)),
    "reception": ("To announce a visitor, call reception on extension {}.", range(3100, 3900)),
    "parking": ("A parking permit costs ${} a month.", range(15, 35)),
}


def make(rng: Random) -> Instance:
    values = {topic: rng.choice(choices) for topic, (*_, choices) in PAGES.items()}
    pages = {topic: PAGES[topic][0].format(value) for topic, value in values.items()}
    pages |= {topic: text.format(rng.choice(choices)) for topic, (text, choices) in OTHER_PAGES.items()}
    lines = "\n".join(f"- {topic.capitalize()}: {PAGES[topic][1].format(value)}" for topic, value in values.items())

    task = Instance(PROMPT, ("GoogleSearch", "DocxFileGenerator", "ReadDOCX"))
    task.corpus = {f"{topic.replace(' ', '-')}.txt": text_file(text) for topic, text in pages.items()}
    sheet = task.asks_for("welcome.docx")

    task.group("sheet", "The sheet is delivered.", 1)
    sheet.opens()
    task.group("facts", "The facts are the handbook's.", 9)
    for topic, value in values.items():
        sheet.must(
            topic.replace(" ", "-"),
            f"The {topic} line has the figure for a full-time employee, in a sheet with no other topics.",
            number={"label": LABELS.get(topic, topic), "value": value},
            # Pasting the whole handbook would otherwise earn every fact.
            without=["parking", "visitor"],
        )

    for topic in PAGES:
        task.call("GoogleSearch", pages[topic], query=topic, k=3)
    sheet.write(f"# Welcome\n\n{lines}")
    return task.ending("The sheet is welcome.docx.")
