"""A real feedback study against a scripted model, which gets right what it is told is wrong."""

import json

from tests.support.model_server import ModelServer, Say
from tests.support.runs import compare, write

TOTALS = {"north": 11, "south": 22, "east": 33, "west": 44}
MODES = {"none": "mode=retry,rounds=1", "retry": "mode=retry", "checkpoint": "rounds=3", "half": "reveal=0.5"}


def agent(seen):
    """Its first page has only the north right. Its second has the south in place of that, and what it was told of."""
    if seen.results:
        return "Done."
    known = "south" if "once already" in seen.text else "north"
    right = {name: total for name, total in TOTALS.items() if name == known or f"{name} total" in seen.text}
    page = "\n".join(f"<p>{name}: {right.get(name, 'unknown')}</p>" for name in TOTALS)
    return Say(calls=[("HtmlFileGenerator", {"filename": "report.html", "html_code": page})])


def feedback_run(folder, tasks=2, harnesses=None):
    leaves = [
        {
            "id": name,
            "requirements": f"It gives the {name} total.",
            "check": {"file": "report.html", "number": {"label": name, "value": total}},
        }
        for name, total in TOTALS.items()
    ]
    task = {"prompt": "Write report.html.", "tools": ["HtmlFileGenerator"], "checkpoints": leaves}
    write(folder / "tasks.json", json.dumps([{"id": f"t{n}", **task} for n in range(tasks)]))
    harnesses = harnesses or [f"feedback,{options},as={label}" for label, options in MODES.items()]
    with ModelServer(agent) as server:
        arguments = ["--harness", *harnesses, "--model", server.spec(), "--baseline", "retry"]
        done = compare(folder, "--tasks", "tasks.json", *arguments)
    assert done.status == 0, done.stderr
    return done
