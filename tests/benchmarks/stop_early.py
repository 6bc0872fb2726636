"""Prints the table on stopping early in docs/statistics.md:  python -m tests.benchmarks.stop_early FOLDER [RUNS]

FOLDER has pairs.csv (file, model, a, b) and the tables of scores that it names.
"""

import csv
import sys
from functools import cache
from pathlib import Path

import numpy as np

from evaluation.statistics import ALPHA
from evaluation.statistics.paired import ratio_interval
from tests.support.stopping import any_false_verdict, resampled


@cache
def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def real_pairs(folder, column="score"):
    for pair in rows(folder / "pairs.csv"):
        of_model = [row for row in rows(folder / pair["file"]) if row["model"] == pair["model"] and row.get(column)]
        a, b = ({row["task"]: float(row[column]) for row in of_model if row["harness"] == pair[side]} for side in "ab")
        both = np.array([(a[task], b[task]) for task in a if task in b]).T
        if both.size and both.any(axis=1).all():
            yield both


def token_ratio_coverage(folder, tasks, random, runs):
    """How often the interval of a ratio of tokens covers, on so many tasks drawn from each pair that has tokens."""
    covered = []
    for a, b in real_pairs(folder, "tokens"):
        for drawn in random.integers(len(a), size=(runs, tasks)):
            low, high = ratio_interval(a[drawn], b[drawn], ALPHA)
            covered.append(low <= a.sum() / b.sum() <= high)
    return np.mean(covered)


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
    among_four = any_false_verdict(4, 300, random, 10 * runs)
    print(f"| any false verdict among four equal harnesses, simulated on 300 tasks | {among_four:.1%} |")
    covered = ", ".join(f"{token_ratio_coverage(folder, tasks, random, runs // 2):.0%}" for tasks in (10, 30, 130))
    print(f"| a ratio of tokens is covered on 10, 30 and 130 tasks, without a stop | {covered} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
