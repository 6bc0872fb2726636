"""Made-up runs with `--faults`. As a command: how often two equal harnesses are called different."""

import numpy as np

from evaluation.summary.build import summarize
from tests.support.made_up_runs import manifest_of, trial


def called_different(runs, random, recovery=(0.5, 0.5), tasks=60):
    """The share of runs in which any verdict has a winner: clean, faulted or on the loss.

    Tasks differ in difficulty. Both harnesses meet the same faults, and a trial that meets none repeats its clean one.
    """
    different = 0
    for _ in range(runs):
        ease, struck = random.beta(3, 1.5, tasks), random.random(tasks) < 0.6
        trials = []
        for label, chance in zip("ab", recovery, strict=True):
            clean = random.random(tasks) < ease
            faulted = np.where(struck, random.random(tasks) < ease * chance, clean)
            trials += [trial(task, label, float(clean[task])) for task in range(tasks)]
            trials += [trial(task, f"{label}+faults", float(faulted[task])) for task in range(tasks)]
        summary = summarize(trials, manifest_of(trials))
        different += any(each.winner for each in (*summary.comparisons, *summary.loss_comparisons))
    return different / runs


if __name__ == "__main__":
    print(f"{called_different(1000, np.random.default_rng(1)):.1%} of 1,000 runs")
