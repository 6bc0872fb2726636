"""What the framework adds to a run. Prints the rows of docs/performance.md. Linux only.

python -m tests.benchmarks.scale [NAME...] [--inspect PYTHON] [--size SHARE]
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from tests.benchmarks.scale.long import long
from tests.benchmarks.scale.measure import (
    ENVIRONMENT,
    HERE,
    check,
    compare_command,
    family,
    lines,
    measure,
    row,
    scripted_model,
    serving,
    start,
    write_tasks,
)

AT_ONCE = 32


def spread(runs):
    seconds = sorted(run.seconds for run in runs)
    return f"{median(seconds):.2f}" + (f" ({seconds[0]:.2f} to {seconds[-1]:.2f})" if len(runs) > 1 else "")


def overhead(folder, arguments):
    trials = int(1000 * arguments.size)
    tasks, solved = write_tasks(folder, trials)
    bare, ours, theirs = [], [], []
    with scripted_model() as url:
        for number in range(3):
            bare.append(measure([sys.executable, HERE / "bare_loop.py", tasks, url, AT_ONCE]))
            ours.append(measure(compare_command(tasks, url, AT_ONCE, out := folder / str(number))))
            check(out, trials, solved)
        if arguments.inspect:
            with serving("-m", "mcp_tools", "--workspace", folder, "--category", "logic", "--http", 0) as tools:
                loop = [arguments.inspect, HERE / "inspect_loop.py", tasks, url, AT_ONCE, tools, folder / "logs"]
                theirs.append(measure(loop))
    assert {int(run.output) for run in bare + theirs} == {solved}
    row(f"{trials:,} trials", "seconds", "times the bare loop")
    for name, runs in (("a bare loop on the `openai` SDK", bare), ("`react`", ours), ("Inspect AI over MCP", theirs)):
        if runs:
            row(name, spread(runs), f"{median(r.seconds for r in runs) / median(r.seconds for r in bare):.2f}")


def throughput(folder, arguments):
    trials, at_once = int(5000 * arguments.size), 256
    tasks, solved = write_tasks(folder, trials)
    with scripted_model(delay=1) as url:
        run = measure(compare_command(tasks, url, at_once, folder / "out"))
    check(folder / "out", trials, solved)
    ideal = trials * 4 / at_once
    row("trials", "at once", "ideal seconds", "seconds", "share of the ideal throughput")
    row(f"{trials:,}", at_once, f"{ideal:.1f}", spread([run]), f"{ideal / run.seconds:.1%}")


def chaos(folder, arguments):
    trials = int(2000 * arguments.size)
    tasks, solved = write_tasks(folder, trials)
    with scripted_model() as url:
        measure(compare_command(tasks, url, AT_ONCE, folder / "clean"))
    luck, kills = random.Random(0), Counter()
    with scripted_model(faults=0.2) as url:
        command = compare_command(tasks, url, AT_ONCE, folder / "out", ",backoff=0.01")
        while run_and_kill(command, folder / "out/trials.jsonl", luck, kills) != 0:
            assert kills.total() < 1000
    clean, found = lines(folder / "clean"), lines(folder / "out")
    scored = [line for line in found if line["score"] is not None]
    counts = Counter(line["task"] for line in scored)
    compared = ("task", "status", "answer", "score", "model_calls", "tool_calls", "input_tokens", "cost_usd")
    results = [{tuple(line[name] for name in compared) for line in run} for run in (clean, scored)]
    faults = [trials - len(counts), len(scored) - len(counts), len(results[1] - results[0])]
    row("trials", "kills of a worker", "of the main process", "of all", "lost", "doubled", "different")
    row(f"{trials:,}", kills["worker"], kills["main"], kills["all"], *faults)
    assert not any(faults), results[0] ^ results[1]
    assert sum(line["score"] for line in scored) == solved
    assert all((folder / "out" / line["dir"] / "events.jsonl").read_text().count("\n") == 7 for line in scored)


def run_and_kill(command, trials, luck, kills):
    """Every 50 to 200 trials, `kill -9` of a worker, of the main process or of all. Returns the exit status."""

    def done():
        return trials.read_bytes().count(b"\n") if trials.exists() else 0

    with start(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while True:
            due = done() + luck.randint(50, 200)
            while done() < due:
                with suppress(subprocess.TimeoutExpired):
                    return run.wait(0.1)
            whom = luck.choice(["worker", "worker", "main", "all"])
            with suppress(psutil.NoSuchProcess):
                main, *workers = family(run)
                luck.shuffle(workers)
                victims = {"worker": workers[:1], "main": [main], "all": [main, *workers]}[whom]
                kills[whom] += bool(victims)
                for victim in victims:
                    victim.kill()


BENCHMARKS = {"overhead": overhead, "throughput": throughput, "long": long, "chaos": chaos}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--inspect", metavar="PYTHON", help="of an environment that has inspect-ai, openai and mcp")
    parser.add_argument("--size", type=float, default=1, metavar="SHARE", help="of the usual number of trials")
    given = parser.parse_args()
    for benchmark in [BENCHMARKS[name] for name in given.names or BENCHMARKS]:
        with tempfile.TemporaryDirectory() as scratch:
            ENVIRONMENT["TMPDIR"] = scratch  # What killed processes leave behind goes with it.
            benchmark(Path(scratch), given)
        print()
