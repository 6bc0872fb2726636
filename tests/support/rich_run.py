"""A real run with two models, repeats, partial scores, unscored trials, review rounds and 44 tasks."""

import json

import openpyxl
from PIL import Image, ImageDraw

from tests.support.feedback_run import TOTALS, agent
from tests.support.model_server import Fault, ModelServer, Say
from tests.support.runs import calculating, compare, write

SUMS = 40
LONG_LABEL = "careful_planner,with=notes"
SECRET = "16.45"

HARNESS = """
import datetime

import openpyxl
from openpyxl.chart import BarChart, Reference

from harnesses import Message


async def run(trial):
    if "sales.xlsx" in trial.prompt:
        book = openpyxl.Workbook()
        for row in (["Item", "Date", "Share", "Sum"], ["Lamps", datetime.date(2026, 3, 9), 0.218, 441.5]):
            book.active.append(row)
        book.active.append(["Total", None, None, 441.5])
        book.active["C2"].number_format = "0.0%"
        book.active.column_dimensions["B"].width = 14
        chart = BarChart()
        chart.add_data(Reference(book.active, min_col=4, min_row=2, max_row=3))
        book.active.add_chart(chart, "A5")
        book.properties.created = datetime.datetime(2026, 1, 1)
        book.save(trial.workspace / "sales.xlsx")
    reply = await trial.chat([Message.system("Answer at once."), Message.user(trial.prompt)])
    return reply.text
"""


def script(weak):
    def reply(seen):
        if "11 * 9\n" in f"{seen.text}\n" and weak:
            return Fault(500)
        if "Answer at once" in seen.text:
            return "22, 44 or 66"
        if "report.html" in seen.text:
            return agent(seen)
        if "Compute" in seen.text:
            return "I cannot." if weak and "11 * 3" in seen.text else calculating(seen)
        if "car park" in seen.text and len(seen.results) < 3:
            return Say(calls=[("Calculator", {"expression": "7 * 2" if seen.results else "7 *"})])
        return "14"

    return reply


def write_tasks(folder):
    sign = Image.new("RGB", (480, 240), "navy")
    ImageDraw.Draw(sign).text((40, 90), "2.35 an hour", font_size=60)
    sign.save(folder / "sign.png")
    openpyxl.Workbook().save(folder / "prices.xlsx")
    leaves = [
        {
            "id": name,
            "requirements": f"It gives the {name} total.",
            "check": {"file": "report.html", "number": {"label": name, "value": total}},
        }
        for name, total in TOTALS.items()
    ]
    chain = [{"tool": "ReadXLSX", "arguments": {}, "text": "2.35"}, {"text": SECRET}]
    book = [{"id": "book", "requirements": "There is a workbook.", "check": {"file": "sales.xlsx"}}]
    tasks = [
        {
            "id": "parking",
            "prompt": "Here is the sign at the car park. What will I pay for 7 hours?",
            "files": ["sign.png", "prices.xlsx"],
            "tools": ["Calculator", "ReadXLSX"],
            "answer": SECRET,
            "chain": chain,
        },
        {"id": "sales", "prompt": "Write sales.xlsx.", "tools": ["Calculator"], "checkpoints": book},
        *(
            {"id": f"page-{n}", "prompt": "Write report.html.", "tools": ["HtmlFileGenerator"], "checkpoints": leaves}
            for n in range(2)
        ),
        *(
            {
                "id": f"t{n}",
                "prompt": f"Compute 11 * {n + 2}",
                "tools": ["Calculator"],
                "answer": str(11 * (n + 2)),
                "scenario": ("Data Analysis", "Retrieval & QA")[n % 2],
            }
            for n in range(SUMS)
        ),
    ]
    write(folder / "tasks.json", json.dumps(tasks))


def rich_run(folder):
    """`react` solves the sums, but not `parking`. Only the harness with the long label makes the workbook."""
    write_tasks(folder)
    write(folder / "hasty.py", HARNESS)
    with ModelServer(script(weak=False)) as strong, ModelServer(script(weak=True)) as weak:
        harnesses = "react", f"hasty.py:run,as={LONG_LABEL.replace(',', ',,')}", "feedback,rounds=2,as=reviewed"
        models = strong.spec(as_="strong"), weak.spec(as_="weak", retries=0)
        done = compare(folder, "--tasks", "tasks.json", "--harness", *harnesses, "--model", *models, "--repeats", 2)
    assert done.status == 1, done.stderr
    return done.folder
