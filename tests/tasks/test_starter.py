"""The starter suite: each task can be solved with its own tools, and not by pasting what they give."""

from pathlib import Path

import tasks
from tasks.answers import passes_corrected
from tasks.load import load_tasks
from tests.support.tools import connect

FOLDER = Path(tasks.__file__).parent / "suites" / "starter"
READERS = {"OCR": "image", "ReadCSV": "csv_file", "ReadPDF": "file"}
# What must be read from each task's file, and the arithmetic that is then left to do.
SOLUTIONS = {
    "printing": ([], "0.135 * 2840"),
    "receipt": (["27.43"], None),
    "ferry": (["18:25"], None),
    "parking": (["2.35"], "7 * 2.35"),
    "stock": (["137"], None),
    "rainfall": (["71.4", "58.9", "86.3", "47.3"], "71.4 + 58.9 + 86.3 + 47.3"),
    "booking": (["614"], None),
    "lease": (["18", "1185"], "18 * 1185"),
}


async def test_the_tools_lead_to_each_answer_and_pasting_them_does_not():
    suite = load_tasks("starter")
    assert [task.id for task in suite] == list(SOLUTIONS)
    async with connect(FOLDER) as tools:
        for task in suite:
            facts, expression = SOLUTIONS[task.id]
            reader = task.tools[0]
            read = "".join([await tools.text(reader, **{READERS[reader]: file.path}) for file in task.files])
            assert all(fact in read for fact in facts), task.id
            assert ("Calculator" in task.tools) == bool(expression), task.id
            answer = await tools.text("Calculator", expression=expression) if expression else facts[0]
            assert passes_corrected(f"It is {answer}.", task.answer), task.id
            assert not passes_corrected(f"{task.request}\n{read}", task.answer), task.id
