"""The model, the judge and the user that the stored runs were written with."""

import json
import re

from tests.support.model_server import Say
from tests.support.runs import calculating


def model(seen):
    if seen.body["model"] == "judge":
        return json.dumps({"score": 8, "analysis": "It is."})
    if seen.body["model"] == "user":
        return "pear" if "second word?" in seen.text else "plum"
    if re.search(r"\d+ \* \d+", seen.text):
        return calculating(seen)
    if "spider" in seen.text:
        return "8" if "Check twice." in seen.text else "It is either 6 or 8."
    if "How many tools" in seen.text:
        return str(len(seen.tools))
    if "Count to six" in seen.text:
        counted = len(seen.results)
        return "6" if counted == 6 else Say(calls=[("Calculator", {"expression": f"{counted} + 1"})])
    return noting(seen) if "my word" in seen.text else writing(seen)


def noting(seen):
    """It notes the wrong word if the user answers twice."""
    if len(seen.results) < 2:
        return Say(calls=[("AskUser", {"message": "Your second word?" if seen.results else "Your word?"})])
    word = "pear" if "pear" in seen.results[1] else seen.results[0]
    return "Done." if len(seen.results) > 2 else Say(calls=[("add_note", {"note": word})])


def writing(seen):
    """It leaves the total out of the page until a review asks for it."""
    page = f"<p>Hello. Total: {900 if 'It gives the total.' in seen.text else 'unknown'}</p>"
    return "Done." if seen.results else Say(calls=[("HtmlFileGenerator", {"filename": "page.html", "html_code": page})])
