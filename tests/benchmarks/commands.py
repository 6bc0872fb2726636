"""The processor time and memory of each command and each call of `harnesses.api`, at two sizes. Linux only.

python -m tests.benchmarks.commands [ROW...] [--size SHARE]

A ROW is the start of a name in the first column, such as `export` or `api.why`.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.command_inputs import Inputs, command_line
from tests.benchmarks.scale.measure import ENVIRONMENT, lines, row, scripted_model
from tests.support.model_server import ModelServer, Say


class Case(NamedTuple):
    size: int
    unit: str
    command: str
    """With `{name}` for an attribute of `Inputs`."""
    complaint: str = ""
    """What it must say, if it is meant to fail."""


FORK = "--harness react --fork --rollouts 4"
SEARCH = "--harness react --model {model} --proposer {other_model} --concurrency 32"
AUDIT = "--tasks {judged_tasks} --judge {other_model} --limit {size}"
NOOP = "--harness noop --concurrency 16 --out {out}"
CASES = {
    "--help": Case(0, "", "--help"),
    "doctor": Case(0, "", "doctor --model {other_model} --probe-tokens 0"),
    "tools list": Case(0, "", "tools list"),
    "tools call": Case(0, "", "tools call Calculator expression=6*7"),
    "tools serve": Case(0, "", "tools serve --workspace {out}"),
    "tasks list, CSV": Case(5000, "tasks", "tasks list {table}.csv"),
    "tasks show, JSON Lines": Case(5000, "tasks", "tasks show {table}.jsonl q1"),
    "tasks show, Parquet": Case(5000, "tasks", "tasks show {table}.parquet q1"),
    "tasks show, XLSX": Case(5000, "tasks", "tasks show {table}.xlsx q1"),
    "tasks show, YAML": Case(5000, "tasks", "tasks show {table}.yaml q1"),
    "tasks check": Case(500, "tasks", "tasks check {table}.csv"),
    "tasks check, YAML past the limit": Case(250_000, "tasks", "tasks check {huge_yaml}", "more than 2,000,000 values"),
    "compare, one trial": Case(0, "", "compare --tasks {one_task} --harness react --model {model} --out {out}"),
    "compare, two harnesses": Case(200, "trials", "compare {study} --out {out}"),
    "compare, resumed when finished": Case(200, "trials", "compare {study} --out {run}"),
    "compare --replay": Case(200, "trials", "compare {study} --replay {run} --replay-only --out {out}"),
    "reproduce": Case(200, "trials", "reproduce {bundle} --out {out}"),
    "compare --dry-run, one corpus": Case(200, "tasks", "compare --tasks {sharing_a_corpus} --dry-run " + NOOP),
    "compare --dry-run, one state": Case(200, "tasks", "compare --tasks {sharing_a_state} --dry-run " + NOOP),
    "compare, a 3 MB state": Case(40, "trials", "compare --tasks {large_state} " + NOOP),
    "compare, a plain Python server": Case(8, "trials", "compare --tasks {plain_server} " + NOOP),
    "compare, the shop's server": Case(8, "trials", "compare --tasks {shop} " + NOOP),
    "score": Case(200, "trials", "score --from {run} --out {out}"),
    "report": Case(1000, "trials", "report {made_up_run}"),
    "why": Case(200, "trials", "why {run}"),
    "why --fork": Case(200, "trials", "why {run} " + FORK),
    "diff": Case(30, "calls", "diff {long_run} t0 react langgraph"),
    "audit": Case(20, "trials", "audit {judged_run} " + AUDIT, "fails 4 of 7 probes"),
    "improve": Case(30, "tasks", "improve --tasks {search_tasks} --out {out} " + SEARCH),
    **{
        f"export, {kind}": Case(200, "trials", f"export {{run}} --format {kind} --out {{out}}/{name}")
        for kind, name in {"bundle": "a.zip", "paper": "a", "csv": "a.csv", "atif": "a"}.items()
    },
    "export, eval-pack": Case(20, "trials", "export {judged_run} --format eval-pack --out {out}/a"),
    "analyze, a run": Case(200, "trials", "analyze {run}"),
    "analyze, 5 harnesses": Case(50_000, "rows", "analyze {many_scores}"),
    "analyze, 500 tasks": Case(10, "harnesses", "analyze {many_harnesses}"),
    "api.compare": Case(200, "trials", "api.compare({keywords}, out='{out}')"),
    "api.compare_async": Case(20, "trials", "asyncio.run(api.compare_async({keywords}, out='{out}'))"),
    "api.score": Case(200, "trials", "api.score(from_='{run}', out='{out}')"),
    "api.score_async": Case(20, "trials", "asyncio.run(api.score_async(from_='{run}', out='{out}'))"),
    "api.load": Case(200, "trials", "repr(api.load('{run}'))"),
    "api.load, every frame": Case(200, "trials", "[*map(api.load('{run}').frame, ['trials', 'leaves', 'events'])]"),
    "api.why": Case(200, "trials", "repr(api.why('{run}'))"),
    "api.improve": Case(
        30,
        "tasks",
        "api.improve(tasks='{search_tasks}', harness='react', model='{model}', proposer='{other_model}', "
        "concurrency=32, out='{out}')",
    ),
}

# A small parent, since a child starts with its parent's peak. It adopts orphans, whose time is otherwise in no count.
COUNTER = """
import contextlib, ctypes, os, resource, subprocess, sys
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
status = subprocess.call(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
with contextlib.suppress(ChildProcessError):
    while True:
        os.wait()
print(status, *resource.getrusage(resource.RUSAGE_CHILDREN)[:3])
"""


def other_model(seen):
    if seen.tools and not seen.results:
        return Say(calls=[(seen.tools[0], {})])
    return json.dumps({"analysis": "It does.", "score": 8}) if "grade" in seen.text else f"```\nText {seen.number}\n```"


def measured(case, inputs):
    """Processor seconds, the peak megabytes of the largest process, and the megabytes left in `out`."""
    command = [sys.executable, "-S", "-c", COUNTER, *command_line(case.command.format_map(inputs))]
    inputs.out.mkdir()
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=True)
    status, user, system, kilobytes = map(float, done.stdout.split())
    assert case.complaint in " ".join(done.stderr.split()) if case.complaint else status == 0, done.stderr[-3000:]
    if (inputs.out / "trials.jsonl").exists():
        assert sum(line["score"] is not None for line in lines(inputs.out)) == max(1, inputs.size)
    files = {(status := path.lstat()).st_ino: status.st_size for path in inputs.out.rglob("*") if path.is_file()}
    shutil.rmtree(inputs.out)
    return user + system, kilobytes / 1000, sum(files.values()) / 1e6


def main(folder, names, share):
    with scripted_model() as url, ModelServer(other_model) as other:
        model = f"openai/scripted,base_url={url},input_price=1,output_price=1"
        inputs = cache(lambda size: Inputs(folder / str(size), size, model, other.spec(name="other")))
        row("command", "size", "seconds", "MB", "seconds, 10x", "MB, 10x", "ms for each more", "MB written, 10x")
        row(*["---"] * 8)
        for name in names:
            label = "`{}`{}{}".format(*name.partition(","))
            size = round((case := CASES[name]).size * share)
            seconds, memory, _ = measured(case, inputs(size))
            if not size:
                row(label, "", f"{seconds:.1f}", f"{memory:.0f}", *[""] * 4)
                continue
            more_seconds, more_memory, written = measured(case, inputs(10 * size))
            each = max(0, more_seconds - seconds) * 1000 / (9 * size)
            figures = f"{seconds:.1f} {memory:.0f} {more_seconds:.1f} {more_memory:.0f} {each:.2f}".split()
            row(label, f"{size:,} {case.unit}", *figures, f"{written:.1f}" if written else "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW")
    parser.add_argument("--size", type=float, default=1, metavar="SHARE", help="of the usual size")
    given = parser.parse_args()
    chosen = [name for name in CASES if name.startswith(tuple(given.rows or [""]))]
    if not chosen:
        parser.error(f"the rows are: {'; '.join(CASES)}")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), chosen, given.size)
