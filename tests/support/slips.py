"""Lost trials whose chance of success from each step is known: as numbers, and as a scripted model."""

import json
import re
from collections import defaultdict
from random import Random

from evaluation.statistics.decisive_step import Search, Tally
from tests.support.model_server import Say
from tests.support.runs import write


def slip_at(step, calls=12, before=0.8, after=0.1):
    """The chance that a rollout from each step succeeds."""
    return [before] * step + [after] * (calls - step)


def simulated(chances, random, **settings):
    """A whole search: its answer, and the live model calls that it took."""
    search, tallies, calls = Search(len(chances), **settings), {}, 0
    while steps := search.next(tallies):
        for step in steps:
            solved, rollouts = tallies.get(step, Tally())
            tallies[step] = Tally(solved + (random.random() < chances[step - 1]), rollouts + 1)
            calls += len(chances) - step + 1
    return search.answer(tallies), calls


def slip_tasks(folder, slips):
    """A task for each id, whose recorded trial slips at the given call. With 0 it has little chance from the start."""
    tasks = [
        {"id": name, "prompt": f"Task {name}, slip {step}.", "tools": ["Calculator"], "answer": "42"}
        for name, step in slips.items()
    ]
    return write(folder / "tasks.json", json.dumps(tasks))


class Slipping:
    """Calls the calculator until its last call. While `planting`, it slips where the task says, and loses."""

    def __init__(self, calls=12, before=0.8, after=0.1, hopeless=0.05):
        self.calls, self.before, self.after, self.hopeless = calls, before, after, hopeless
        self.planting = True
        self._answers = defaultdict(int)

    def __call__(self, seen):
        task, slip = re.search(r"Task (\S+), slip (\d+)\.", seen.text).groups()
        call = len(seen.results) + 1
        if call < self.calls:
            expression = f"{call} - 1000" if self.planting and call == int(slip) else f"{call} + 1"
            return Say(calls=[(seen.tool_named("Calculator"), {"expression": expression})])
        slipped = any(result.startswith("-") for result in seen.results)
        chance = self.hopeless if slip == "0" else self.after if slipped else self.before
        self._answers[task] += 1
        lucky = Random(f"{task} {self._answers[task]}").random() < chance
        return "42" if lucky and not self.planting else "41"
