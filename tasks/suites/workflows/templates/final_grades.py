"""Course grades from a syllabus, a gradebook, upload times in another time zone, emails and a scanned slip."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random
from statistics import fmean

from tasks.suites.workflows.documents import csv_file, long_date, pdf_file, text_file, xlsx_file
from tasks.suites.workflows.instance import Instance, cell
from tasks.suites.workflows.pictures import scan

PROMPT = """\
Grades for my statistics course are due tonight. The rules are in syllabus.pdf and the raw points in gradebook.xlsx. \
uploads.csv is the portal's log of homework, emails.txt has what I promised students during the term, and the results \
of the make-up midterm are only on paper (makeup.jpg).

Make grades.xlsx with one row for each student and the columns Student, Course score (out of 100, to one decimal) and \
Letter. Add a line "Class average:" with the mean course score."""
SYLLABUS = (
    "The course score is 40% homework, 25% midterm and 35% final exam, each as a percentage. Nothing is rounded on "
    "the way.",
    "Each homework counts equally, as a percentage of its points. Homework is due at 17:00 campus time (UTC-5) on the "
    "day shown. Only a student's last upload counts. For each 24 hours or part of 24 hours by which it is late, it "
    "loses 10 percentage points, down to zero. Homework that was not handed in scores zero.",
    "Homework marked EX is excused and is left out. Of the rest, the lowest after penalties is dropped.",
    "A student who missed the midterm (ABS) takes the make-up's percentage, or zero without one. If the final exam's "
    "percentage is higher than the midterm's, the midterm counts as the mean of the two.",
    "Letters: A from 90, B from 80, C from 70, D from 60, and otherwise F. A student with less than 50% in the final "
    "exam gets at most a D.",
)
NAMES = (
    "Anouk",
    "Bashir",
    "Celeste",
    "Dario",
    "Esme",
    "Fumiko",
    "Gideon",
    "Halima",
    "Ivo",
    "Juniper",
    "Kwame",
    "Leila",
)
MIDTERM, MAKEUP, FINAL = 60, 40, 120
CAMPUS = timedelta(hours=-5)
LETTERS = {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0}


@dataclass
class Student:
    name: str
    number: int
    points: list[int | None]
    """None is excused."""
    hours_late: list[float]
    midterm: float
    final: float

    def score(self, maxima: list[int]) -> float:
        homework = sorted(
            max(0, 100 * points / most - 10 * max(0, math.ceil(late / 24)))
            for points, most, late in zip(self.points, maxima, self.hours_late, strict=True)
            if points is not None
        )
        return 0.4 * fmean(homework[1:]) + 0.25 * max(self.midterm, (self.midterm + self.final) / 2) + 0.35 * self.final

    def letter(self, maxima: list[int]) -> str:
        earned = next(letter for letter, least in LETTERS.items() if self.score(maxima) >= least)
        return max(earned, "D") if self.final < 50 else earned


def make(rng: Random) -> Instance:
    maxima = rng.sample((20, 25, 30, 40, 50, 60), 6)
    due = [datetime(2026, 1, rng.randint(19, 23), 17) + timedelta(14 * number) for number in range(6)]
    numbers = rng.sample(range(2100, 2999), len(NAMES))
    students = [_student(rng, name, number, maxima) for name, number in zip(NAMES, numbers, strict=True)]
    excused, missing, absent, regraded, refused, extended, retracted, weak = rng.sample(students, 8)
    excused.points[rng.randrange(6)] = None
    for number in rng.sample(range(6), 2):
        missing.points[number] = 0
    weak.points, weak.midterm, weak.final = [most - 1 for most in maxima], 95, 100 * rng.randint(54, 59) / FINAL
    extension = rng.randrange(6)
    extended.points[extension], extended.hours_late[extension] = maxima[extension], 72 + rng.randint(2, 20)
    absent.midterm = 100 * (made_up := rng.randint(26, 38)) / MAKEUP

    def book_row(s: Student) -> tuple[object, ...]:
        homework = ("EX" if points is None else points or None for points in s.points)
        midterm = "ABS" if s is absent else round(s.midterm * MIDTERM / 100)
        return s.name, s.number, *homework, midterm, round(s.final * FINAL / 100)

    titles = [f"HW{number}" for number in range(1, 7)]
    book: list[tuple[object, ...]] = [
        ("Student", "ID", *titles, "Midterm", "Final"),
        ("Points possible", None, *maxima, MIDTERM, FINAL),
    ]
    book += map(book_row, students)
    uploads = _uploads(rng, students, due)

    bonus, offered, kept = rng.randint(2, 4), rng.randint(6, 8), rng.randint(2, 4)
    regraded.midterm += 100 * bonus / MIDTERM
    retracted.final += 100 * kept / FINAL
    extended.hours_late[extension] -= 72
    emails = [
        f"To {extended.name}, 15 January: Good luck at the tournament. You have 72 more hours for {titles[extension]}.",
        f"To {refused.name}, 9 March: You ask for 5 more points on the midterm. I read it again, and the mark stands.",
        f"To {regraded.name}, 10 March: You are right about question 3. That adds {bonus} points to your midterm.",
        f"To {retracted.name}, 4 May: I overlooked your last page, so your final exam gains {offered} points.",
        f"To {retracted.name}, 5 May: Sorry, I had counted part of it already. The gain is {kept}, not {offered}.",
    ]
    if any(abs(student.score(maxima) - least) < 0.1 for student in students for least in LETTERS.values()):
        return make(rng)  # A letter must not depend on rounding.
    slip = ["Statistics, 20 March 2026", "", f"Student ID {absent.number}", f"Result: {made_up} out of {MAKEUP}"]
    slip += ["", "Examinations office"]
    scores = {student.name: round(student.score(maxima), 4) for student in students}
    rows = [(s.name, round(scores[s.name], 1), s.letter(maxima)) for s in students]
    average = round(fmean(scores.values()), 4)
    calendar = [("Homework", "Due"), *((title, long_date(day)) for title, day in zip(titles, due, strict=True))]

    task = Instance(PROMPT)
    task.files["syllabus.pdf"] = pdf_file("# Statistics: how you are graded", *SYLLABUS, calendar)
    task.files["gradebook.xlsx"] = xlsx_file({"Points": book})
    task.files["uploads.csv"] = csv_file([("student_id", "assignment", "uploaded_at"), *uploads])
    task.files["emails.txt"] = text_file(
        "Sent mail. None of this is in the gradebook yet.", *(f"\n{e}" for e in emails)
    )
    task.files["makeup.jpg"] = scan(rng, "Make-up midterm", slip, 480)
    grades = task.asks_for("grades.xlsx")

    task.group("sheet", "The sheet is delivered, with its summary.", 1)
    grades.opens()
    grades.states("average", "The class average is right.", "class average", average, 3, tolerance=0.08)
    task.group("students", "Every student's grade follows the syllabus and the promises.", 4)
    for name, _, letter in rows:
        earned = [cell(name, "Course score", scores[name], tolerance=0.051), cell(name, "Letter", letter)]
        grades.must(name.lower(), f"The course score and the letter of {name} are right.", cells=earned)

    task.read("syllabus.pdf", *SYLLABUS, *(day for _, day in calendar))
    task.read("emails.txt", *emails)
    task.read("makeup.jpg", *slip[2:4])
    task.read("gradebook.xlsx")
    task.run(
        grade,
        *(f"{name} {letter} {scores[name]:.4f}" for name, _, letter in rows),
        due=[f"{day.isoformat()}-05:00" for day in due],
        extensions={(extended.name, extension): 72},
        gains={(regraded.name, "midterm"): bonus, (retracted.name, "final"): kept},
        makeup=100 * made_up / MAKEUP,
    )
    grades.write([("Student", "Course score", "Letter"), *rows, ("Class average:", round(average, 1), "")])
    return task.ending("The grades are in grades.xlsx.")


def _student(rng: Random, name: str, number: int, maxima: list[int]) -> Student:
    ability = rng.uniform(0.64, 0.9)

    def points(most: int) -> int:
        return round(most * min(ability + rng.uniform(-0.1, 0.1), 0.93))

    # Some are on time only by the campus clock, and some are a day less late by it.
    late = [rng.choices((-30, -3, 1, 21, 30, 55), (5, 4, 1, 1, 1, 1))[0] + rng.randint(1, 59) / 60 for _ in maxima]
    homework: list[int | None] = [points(most) for most in maxima]
    return Student(name, number, homework, late, 100 * points(MIDTERM) / MIDTERM, 100 * points(FINAL) / FINAL)


def _uploads(rng: Random, students: list[Student], due: list[datetime]) -> list[tuple[int, str, str]]:
    log = []
    for student in students:
        for number, (points, late) in enumerate(zip(student.points, student.hours_late, strict=True)):
            drafts = [min(late, 0) - rng.randint(5, 40)] if rng.random() < 0.3 else []
            for hours in [*drafts, late] if points else []:
                moment = due[number] - CAMPUS + timedelta(minutes=round(hours * 60))
                log.append((student.number, f"HW{number + 1}", f"{moment.isoformat()}Z"))
    rng.shuffle(log)
    return log


def grade(
    due: list[str], extensions: dict[tuple[str, int], int], gains: dict[tuple[str, str], int], makeup: float
) -> str:
    import csv
    import math
    from datetime import datetime
    from pathlib import Path
    from typing import Any

    from openpyxl import load_workbook

    log = sorted(csv.reader(Path("uploads.csv").read_text().splitlines()[1:]))
    last = {(int(number), int(title[2:]) - 1): datetime.fromisoformat(moment) for number, title, moment in log}
    book: Any = load_workbook("gradebook.xlsx")
    _, (_, _, *maxima, midterm_most, final_most), *rows = book.active.values
    lines = []
    for name, number, *points, midterm, final in rows:
        homework = [0.0] * points.count(None)
        for at, got in enumerate(points):
            if got not in (None, "EX"):
                hours = (last[number, at] - datetime.fromisoformat(due[at])).total_seconds() / 3600
                days = max(0, math.ceil((hours - extensions.get((name, at), 0)) / 24))
                homework.append(max(0, 100 * got / maxima[at] - 10 * days))
        homework.remove(min(homework))
        final = 100 * (final + gains.get((name, "final"), 0)) / final_most
        midterm = makeup if midterm == "ABS" else 100 * (midterm + gains.get((name, "midterm"), 0)) / midterm_most
        score = 0.4 * sum(homework) / len(homework) + 0.25 * max(midterm, (midterm + final) / 2) + 0.35 * final
        letter = "FFFFFFDCBAA"[int(min(score, 69 if final < 50 else 100) // 10)]
        lines.append(f"{name} {letter} {score:.4f}")
    return "\n".join(lines)
