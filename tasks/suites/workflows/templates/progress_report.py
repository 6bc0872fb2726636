"""One pupil's marks from a class list, as a note to the parents."""

from random import Random

from tasks.suites.workflows.documents import xlsx_file
from tasks.suites.workflows.instance import Instance

PROMPT = (
    "Write report.docx, a short note to {pupil}'s parents, from marks.xlsx. Give {pupil}'s mark in each subject, "
    'then a line "Average:" and a line "Best subject:". Do not mention other pupils.'
)
PUPILS = ("Amara", "Bruno", "Chiara", "Dmitri", "Elif", "Farid", "Greta", "Hiro", "Imani", "Jonas", "Keira", "Luca")
SUBJECTS = ("History", "Science", "French", "Geography", "Music", "Drama")


def make(rng: Random) -> Instance:
    pupils, subjects = sorted(rng.sample(PUPILS, 5)), rng.sample(SUBJECTS, 3)
    pupil = rng.choice(pupils)
    while True:
        drawn = iter(rng.sample(range(51, 98), 15))
        marks = {name: {subject: next(drawn) for subject in subjects} for name in pupils}
        own = marks[pupil]
        average, rest = divmod(sum(own.values()), 3)
        if not rest and average not in own.values():
            break
    best = max(subjects, key=own.__getitem__)
    lines = [f"- {subject}: {mark}" for subject, mark in own.items()]
    note = [f"# Progress report for {pupil}", "Dear parents, here are this term's marks.", "\n".join(lines)]

    task = Instance(PROMPT.format(pupil=pupil), ("ReadXLSX", "Calculator", "DocxFileGenerator", "ReadDOCX"))
    task.files["marks.xlsx"] = xlsx_file({"Marks": [("Pupil", *subjects), *((n, *marks[n].values()) for n in pupils)]})
    report = task.asks_for("report.docx")

    task.group("note", "The note can be sent.", 1)
    report.opens()
    others = [name for name in pupils if name != pupil]
    report.must("private", f"It names {pupil} and no other pupil.", text=pupil, without=others)
    task.group("marks", "The marks are right.", 3)
    for n, (subject, mark) in enumerate(own.items(), 1):
        report.states(f"mark-{n}", f"The mark in subject {n} of the class list is right.", subject, mark)
    task.group("summary", "The summary is right.", 3)
    report.states("average", "The average is right.", "average", average)
    report.picks("best", "The best subject is right.", "best subject", best, subjects)

    task.read("marks.xlsx", ",".join(map(str, (pupil, *own.values()))))
    task.call("Calculator", average, expression=f"({' + '.join(map(str, own.values()))}) / 3")
    report.write("\n\n".join([*note, f"Average: {average}", f"Best subject: {best}"]))
    return task.ending("The note is in report.docx.")
