"""Prints the table on stopping early in docs/statistics.md:  python -m tests.benchmarks.stop_early FOLDER [RUNS]

FOLDER has pairs.csv (file, model, a, b) and the tables of scores that it names.
"""

import csv
import sys
from functools import cache
from pathlib import Path

import numpy as np

from tests.support.stopping import resampled


@cache
def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def real_pairs(folder):
    for pair in rows(folder / "pairs.csv"):
        of_model = [row for row in rows(folder / pair["file"]) if row["model"] == pair["model"]]
        a, b = ({row["task"]: float(row["score"]) for row in of_model if row["harness"] == pair[side]} for side in "ab")
        yield np.array([(a[task], b[task]) for task in a if task in b]).T


def main(folder, runs):
    random = np.random.default_rng(0)
    found = [resampled(a, b, random, runs, with_intervals=runs // 5) for a, b in real_pairs(folder)]
    clear = [pair for pair in found if pair["found in full"] >= 0.9]

    def mean(name, pairs=found):
        return f"{np.mean([pair[name] for pair in pairs]):.1%}"

    print(f"| {len(found)} pairs, {runs} runs of each | |\n| --- | --- |")
    print(f"| false verdicts, with the sides swapped at random | {mean('false')} |")
    print(f"| verdicts of the full run | {mean('found in full')} |")
    print(f"| verdicts with `--stop-early` | {mean('found')} |")
    print(f"| tasks used | {mean('used')} |")
    print(f"| tasks used on the {len(clear)} pairs that the full run finds nine times in ten | {mean('used', clear)} |")
    print(f"| the difference's interval covers after the stop | {mean('covered')} |")
    print(f"| a score's interval covers after the stop | {mean('mean covered')} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 200)
