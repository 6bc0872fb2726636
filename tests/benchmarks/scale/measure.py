"""Starts the programs of a benchmark, and measures whole processes from outside."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

HERE = Path(__file__).parent
# No key is needed, and users have their bytecode cached.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "TMPDIR", "LANG")}


@dataclass
class Measured:
    seconds: float
    output: str


def measure(command):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        with start(command, stdout=output, stderr=errors) as process:
            process.wait()
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        assert process.returncode == 0, errors.read()
        return Measured(seconds, output.read())


def processor_seconds(command, *, without=None):
    """User and system time of a command and its descendants, less the script `without`, and what they printed.

    It is sampled, because a process that nobody waits for is in no parent's count.
    """
    used, left_out = {}, set()
    with tempfile.TemporaryFile("w+") as output:
        with start(command, stdout=output, stderr=output) as process:
            while process.poll() is None:
                with suppress(psutil.Error):
                    for each in family(process):
                        used[each.pid] = sum(each.cpu_times()[:2])
                        if each.cmdline()[1:] == [str(without)]:
                            left_out.add(each.pid)
                time.sleep(0.1)
        output.seek(0)
        printed = output.read()
    assert process.returncode == 0, printed
    assert left_out or not without, f"{without} was never seen"
    return sum(seconds for pid, seconds in used.items() if pid not in left_out), printed


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def start(command, **streams):
    return subprocess.Popen([str(word) for word in command], env=ENVIRONMENT, text=True, **streams)


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


@contextmanager
def serving(*command):
    """Yields the URL that a server prints."""
    with start([sys.executable, *command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
        finally:
            server.kill()


def scripted_model(delay=0, faults=0, jitter=False):
    return serving(HERE / "model.py", "--delay", delay, "--faults", faults, *["--jitter"] * jitter)


def write_tasks(folder, count):
    """Returns the file, and how many of its tasks the model solves."""
    pairs = [(1000 + number, 13 + number % 80) for number in range(count)]
    tasks = [
        {"id": f"t{a}", "prompt": f"Compute {a} * {b}", "tools": ["Calculator"], "answer": str(a * b)} for a, b in pairs
    ]
    (path := folder / f"tasks-{count}.json").write_text(json.dumps(tasks))
    return path, sum(a % 10 != 7 for a, _ in pairs)


def compare_command(tasks, url, concurrency, out, options="", harnesses=("react",)):
    model = f"openai/scripted,base_url={url},input_price=1,output_price=1{options}"
    flags = ["--tasks", tasks, "--harness", *harnesses, "--model", model, "--concurrency", concurrency, "--out", out]
    return [sys.executable, "-m", "harnesses.compare", *flags]


def lines(out):
    return [json.loads(line) for line in (out / "trials.jsonl").read_text().splitlines()]


def check(out, trials, solved):
    """A figure counts only if all the work was done."""
    found = lines(out)
    assert (seen := (len(found), sum(line["score"] for line in found))) == (trials, solved), seen
    assert {(line["model_calls"], line["tool_calls"]) for line in found} == {(4, 3)}
    assert (out / "report.html").exists()
