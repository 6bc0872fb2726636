import pytest

from evaluation.scoring.withholding import withhold
from tasks.task import Task

PROMPT = "Choose Acme or Brill for 2031, under the heading Costs."
OTHER = {"id": "other", "requirements": "x", "check": {"text": ["Quillfeather", "Brill"]}}


@pytest.mark.parametrize(
    ("check", "text", "told"),
    [
        ({"number": 86137.5}, "It is $86,137.50, or 86.1k, in 2031.", "It is $_, or _k, in 2031."),
        ({"number": -7}, "Row 2 gives -7.", "Row 2 gives -_."),
        ({"number": 2031}, "It picks 2031.", "It picks _."),
        ({"choice": {"value": "Acme"}}, "It picks ACME.", "It picks _."),
        ({"order": ["Brill", "Acme"]}, "Brill comes before Acme.", "_ comes before _."),
        ({"cells": {"row": "Oslo", "column": "Grade", "value": "A"}}, "Oslo has a grade A.", "Oslo has a grade _."),
        ({"text": "東京"}, "首都は東京です", "首都は_です"),
        ({"headings": ["Costs", "Late fees"]}, "It has Costs and Late  fees.", "It has Costs and _."),
        ({"python": "m:f", "arguments": {"want": {"by": ["Ines"]}, "exact": True}}, "True: Ines.", "True: _."),
        ({"words": 5}, "Quillfeather works at Brill.", "_ works at Brill."),
        (None, "It says 500 for 2031, but 7 of Quillfeather's are due.", "It says _ for 2031, but _ of _'s are due."),
        (None, "The tone is polite.", "The tone is polite."),
    ],
)
def test_what_a_review_may_say(check, text, told):
    task = Task(
        id="t", cluster="t", prompt=PROMPT, checkpoints=[{"id": "c", "requirements": "x", "check": check}, OTHER]
    )
    assert withhold(text, task.checkpoints[0], task) == told.replace("_", "[withheld]")
