"""Prints the tables of docs/statistics.md:  python -m tests.benchmarks.statistics_table [EXPERIMENTS]"""

import sys

from tests.support.simulation import pair_experiments, variance_experiments

DESIGNS = [
    ("8", 8, (0.55, 0.4), (1,)),
    ("30", 30, (0.55, 0.4), (1,)),
    ("130", 130, (0.55, 0.4), (1,)),
    ("30, scores near 0", 30, (0.08, 0.01), (1,)),
    ("60, in 15 clusters of 1 to 10", 60, (0.55, 0.4), (1, 2, 10, 3, 4)),
]


def main(experiments):
    print("| tasks | scores | equal, called different | difference covered | mean covered | difference found |")
    for label, tasks, means, sizes in DESIGNS:
        for kind in ("binary", "continuous"):
            equal = pair_experiments(kind, tasks, (means[0], means[0]), experiments, sizes)
            apart = pair_experiments(kind, tasks, means, experiments, sizes)
            figures = equal["different"], apart["covered"], apart["mean covered"], apart["different"]
            print(f"| {label} | {kind} | {' | '.join(f'{figure:.1%}' for figure in figures)} |", flush=True)
    print("\n| tasks | scores | true shares | largest bias | largest mean error | coverage |")
    for tasks in (30, 130):
        for kind in ("binary", "continuous"):
            found = variance_experiments(kind, tasks, experiments // 5)
            truth = ", ".join(f"{100 * share:.0f}" for share in found["truth"])
            errors = f"{100 * abs(found['bias']).max():.1f} | {100 * found['error'].max():.1f}"
            covered = f"{found['covered'].min():.0%} to {found['covered'].max():.0%}"
            print(f"| {tasks} | {kind} | {truth} | {errors} | {covered} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
