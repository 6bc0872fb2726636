"""What an environment adds to each trial: copying its state, starting and ending its server, and keeping the state.

python -m tests.benchmarks.environment [TRIALS]
"""

import json
import os
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.support.runs import compare, write
from tests.support.worlds import notes_suite, notes_task, notes_variables

SHOP = Path(__file__).parents[2] / "docs/examples/shop"
FEW = 16


def cases(folder):
    notes_suite(folder)
    shutil.copytree(SHOP, folder / "shop")
    for number in range(100):
        write(folder / f"large/{number}.txt", os.urandom(50_000).hex())
    plain = {"id": "t", "prompt": "Do.", "tools": [], "answer": "4"}
    shop = {"shop": {"command": "python", "args": ["${TASK_DIR}/shop/shop.py"]}}
    return {
        "no environment": plain,
        "a state of one small file": plain | {"state": "seed"},
        "a state of 100 files, 10 MB": plain | {"state": "large"},
        "a server in plain Python": plain | {"state": "seed", "servers": notes_task()["servers"]},
        "the shop, on Python's MCP SDK": plain | {"state": "shop/seed", "servers": shop},
    }


def measured(folder, trials):
    """The seconds on the wall, and those of the processor, of a whole command."""
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    flags = ["--tasks", "tasks.json", "--harness", "noop", "--repeats", trials, "--concurrency", 16]
    run = compare(folder, *flags, env=notes_variables(folder))
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert (run.status, len(run.trials)) == (0, trials), run
    shutil.rmtree(run.folder)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(folder, trials):
    print("| a trial of `noop` with | wall time | processor time |\n| --- | --- | --- |")
    for name, task in cases(folder).items():
        write(folder / "tasks.json", json.dumps([task]))
        # The difference between two runs leaves out what a command spends on starting and on its report.
        count = trials if "servers" in task else 10 * trials
        few, many = measured(folder, FEW), measured(folder, FEW + count)
        wall, processor = (1000 * (more - less) / count for less, more in zip(few, many, strict=True))
        print(f"| {name} | {wall:,.1f} ms | {processor:,.1f} ms |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 48)
