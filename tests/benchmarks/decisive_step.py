"""Prints the figures on `why --fork` in docs/replay.md:  python -m tests.benchmarks.decisive_step [SEEDS] [TRIALS]

SEEDS searches are simulated for each place of the slip. TRIALS of each kind go through the whole command.
"""

import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import fmean

from harnesses.api import compare, why
from tests.support.model_server import ModelServer
from tests.support.slips import Slipping, simulated, slip_at, slip_tasks

CALLS = 12
EVERY_STEP = 10 * sum(range(1, CALLS + 1))
"""The live model calls of ten rollouts from every step."""


def show(name, searches):
    """Each search is its planted step or None, the step that it named, and its live calls."""
    planted, named, calls = zip(*searches, strict=True)
    exact = f"exact in {fmean(map(lambda a, b: a == b, planted, named)):.1%}, " if planted[0] else ""
    print(
        f"{name:34} {len(searches):6,} trials: {exact}a step named in {fmean(map(bool, named)):.1%}, "
        f"{fmean(calls):.0f} calls ({fmean(calls) / EVERY_STEP:.1%} of {EVERY_STEP})"
    )


def simulate(seeds):
    def searches(chances, planted, count, **settings):
        runs = (simulated(chances, Random(f"{chances} {seed}"), **settings) for seed in range(count))
        return [(planted, answer.step, calls) for answer, calls in runs]

    def slips(before=0.8, **settings):
        return [searches(slip_at(step, before=before), step, seeds, **settings) for step in range(1, CALLS + 1)]

    by_step = slips()
    show("80% to 10%", [each for group in by_step for each in group])
    for step, group in enumerate(by_step, 1):
        show(f"  at call {step}", group)
    show("5% from the start", searches([0.05] * CALLS, None, seeds * CALLS))
    show("80% to 10%, --rollouts 10", [each for group in slips(rollouts=10) for each in group])
    show("50% to 10%", [each for group in slips(before=0.5) for each in group])
    show("80% sinking evenly to 0", searches([0.8 * (1 - done / CALLS) for done in range(CALLS)], None, seeds * 2))


def end_to_end(trials):
    slips = {f"slip{n}": 1 + n % CALLS for n in range(trials)} | {f"low{n}": 0 for n in range(trials)}
    with tempfile.TemporaryDirectory() as scratch, ModelServer(model := Slipping(CALLS)) as server:
        run = Path(scratch, "run")
        compare(tasks=slip_tasks(Path(scratch), slips), harness="react", model=server.spec(), out=run, quiet=True)
        model.planting, recorded = False, len(server.requests)
        found = why(run, fork=True, harness="react", quiet=True).decisive
        assert sum(each["live_calls"] for each in found) == len(server.requests) - recorded
    searches = [(slips[each["task"]] or None, each["step"], each["live_calls"]) for each in found]
    show("end to end, 80% to 10%", [each for each in searches if each[0]])
    show("end to end, 5% from the start", [each for each in searches if not each[0]])


if __name__ == "__main__":
    seeds, trials = map(int, [*sys.argv[1:], *("250", "48")[len(sys.argv) - 1 :]])
    if seeds:
        simulate(seeds)
    if trials:
        end_to_end(trials)
