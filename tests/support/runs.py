"""Runs `compare` as a user does, in a process of its own, and reads what it wrote."""

import json
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import psutil

from evaluation.records.events import read_events
from tests.support.model_server import Say


@dataclass
class Finished:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def lines(self):
        return [json.loads(line) for line in (self.folder / "trials.jsonl").read_text().splitlines()]

    @property
    def trials(self):
        """The last line of each trial."""
        return list({(t["task"], t["harness"], t["model"], t["repeat"]): t for t in self.lines}.values())

    def trial(self, **wanted):
        (found,) = [trial for trial in self.trials if wanted.items() <= trial.items()]
        return found

    def events(self, **wanted):
        return read_events(self.folder / self.trial(**wanted)["dir"])

    def json(self, name):
        return json.loads((self.folder / name).read_text())


def command(*arguments, out="out"):
    return [sys.executable, "-m", "harnesses.compare", *map(str, arguments), "--out", str(out)]


def compare(cwd, *arguments, out="out", env=None):
    """`env` is added to the environment."""
    env = {**os.environ, **(env or {})}
    done = subprocess.run(command(*arguments, out=out), cwd=cwd, env=env, capture_output=True, text=True, check=False)
    return Finished(done.returncode, done.stdout, done.stderr, Path(cwd) / out)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def sums(folder, count=2):
    """A task file whose task `tN` asks for 11 * (N + 2)."""
    tasks = [
        {"id": f"t{n}", "prompt": f"Compute 11 * {n + 2}", "tools": ["Calculator"], "answer": str(11 * (n + 2))}
        for n in range(count)
    ]
    return write(folder / "tasks.json", json.dumps(tasks))


def calculating(seen):
    """A model that solves those tasks with one call to the calculator."""
    if seen.results:
        return Say(f"It is {seen.results[-1]}")
    expression = re.search(r"\d+ \* \d+", seen.text)[0]
    return Say(calls=[(seen.tool_named("Calculator"), {"expression": expression})])


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
