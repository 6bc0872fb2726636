"""Whether load moves a score: one harness under two labels must end alike in every trial and every condition.

python -m tests.benchmarks.fairness [CONDITION...] [--tasks N]

Prints the rows of docs/performance.md, and exits with 1 if any trial differs. Linux only.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tests.benchmarks.scale.measure import compare_command, lines, measure, row, scripted_model
from tests.support.load import spin
from tests.support.namespaces import isolated

CALLS = 5
MODEL_CALLS = CALLS + 3


@dataclass(frozen=True)
class Workload:
    tasks: int
    tool_seconds: float = 0.12
    reply_seconds: float = 0.05
    timeout: float | None = None
    """With a limit, one task is a program that never ends."""


@dataclass(frozen=True)
class Condition:
    at_once: int
    hog: bool = False
    jitter: bool = False
    ray: bool = False


CONDITIONS = {
    "alone": Condition(1),
    "crowded": Condition(64),
    "hog": Condition(64, hog=True),
    "jitter": Condition(64, jitter=True),
    "ray": Condition(64, ray=True),
}
HARNESSES = {"react": "react", "own": f"{Path(__file__).with_name('fairness_harnesses.py')}:own"}
HOG = f"{Path(__file__).with_name('fairness_harnesses.py')}:hog"


def write_tasks(folder, workload):
    """Most are solved. The others end in a wrong answer, at the limit on calls, or at the time limit."""
    tasks = []
    for number in range(workload.tasks):
        calls, seconds, answer = CALLS, workload.tool_seconds, number + 100 + (number % 4 == 1)
        if number == 2:
            calls, seconds = 99, 0
        elif number == 3 and workload.timeout:
            seconds = 999
        program = f"{spin(seconds)}\ndef solution(): return {number + 100} + 0 * #"
        prompt = f"Call the tool {calls} times with {json.dumps({'command': program})}"
        tasks.append({"id": f"t{number}", "prompt": prompt, "tools": ["Solver"], "answer": str(answer)})
    (path := folder / "tasks.json").write_text(json.dumps(tasks))
    return path


def run(workload, condition):
    """The records of the trials, less those of the hog."""
    labelled = [f"{spec},as={name}-{copy}" for name, spec in HARNESSES.items() for copy in "ab"]
    labelled += [f"{HOG},seconds={8 * workload.tool_seconds},timeout=600,as=hog"] * condition.hog
    with (
        tempfile.TemporaryDirectory() as scratch,
        scripted_model(workload.reply_seconds, jitter=condition.jitter) as url,
    ):
        out = Path(scratch, "out")
        command = compare_command(write_tasks(out.parent, workload), url, condition.at_once, out, harnesses=labelled)
        command += ["--max-model-calls", MODEL_CALLS, "--timeout", workload.timeout or 600]
        measure(
            ["env", f"RAY_TMPDIR={scratch}", f"HOME={scratch}", *command, "--ray", "local"]
            if condition.ray
            else command
        )
        found = lines(out)
    assert len(found) == workload.tasks * len(labelled)
    assert {line["status"] for line in found if line["harness"] == "hog"} <= {"completed"}
    return [line for line in found if line["harness"] != "hog"]


def run_offline(workload, condition):
    """`run` for `isolated`, which cannot carry this file's classes."""
    return run(Workload(**workload), Condition(**condition))


def endings(trials, copy):
    return {
        (line["task"], line["harness"].removesuffix(f"-{copy}")): (line["score"], line["status"], line["cause"])
        for line in trials
        if line["harness"].endswith(f"-{copy}")
    }


def differing(these, those):
    return {key: (these[key], those[key]) for key in these if these[key] != those[key]}


def charged(trials, harness):
    """The seconds of the trials that do the usual work."""
    return [
        line["seconds"] for line in trials if line["harness"].startswith(harness) and line["task"] not in ("t2", "t3")
    ]


def main(names, tasks):
    probe = run(Workload(2), CONDITIONS["alone"])
    need = min(median(charged(probe, harness)) for harness in HARNESSES)
    workload = Workload(tasks, timeout=round(1.9 * need, 2))
    print(f"A trial needs {need:.2f} s, and the limit is {workload.timeout} s.\n")
    headings = (f"seconds charged, `{harness}`" for harness in HARNESSES)
    row("condition", "trials", "unlike their twin", f"unlike `{names[0]}`", *headings, "seconds in all", "load")
    first, faults = None, []
    for name in names:
        began, condition = time.monotonic(), CONDITIONS[name]
        trials = isolated(run_offline, vars(workload), vars(condition)) if condition.ray else run(workload, condition)
        a, b = endings(trials, "a"), endings(trials, "b")
        first = first or a
        unlike = [differing(a, b), differing(first, a), differing(first, b)]
        faults += [f"{name}: {key} {both}" for each in unlike for key, both in each.items()]
        times = (f"{median(each := charged(trials, harness)):.2f} (at most {max(each):.2f})" for harness in HARNESSES)
        counts = len(trials), len(unlike[0]), len(unlike[1]) + len(unlike[2])
        row(f"`{name}`", *counts, *times, round(time.monotonic() - began), f"{os.getloadavg()[0]:.1f}")
    print("\nScore, status and cause:", dict(Counter(first.values())), *faults, sep="\n")
    # Trials that all fail alike would be equal too.
    assert {(1, "completed", "answered"), (0, "completed", "answered"), (0, "budget", "budget_time")} <= {
        *first.values()
    }
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(CONDITIONS)} (default: all)")
    parser.add_argument("--tasks", type=int, default=16, help="at least 4; each is run under four labels")
    given = parser.parse_args()
    sys.exit(main(given.names or list(CONDITIONS), given.tasks))
