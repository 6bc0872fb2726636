"""Where a lost trial's chance of success fell: which rollouts to run next, and when the answer stands out.

A rollout from step k keeps the trial's first k - 1 model calls. The chance that it succeeds is a curve over k, and
the search weighs three kinds of curve by Bayes' rule: one that falls at a single step, one that is low from the
start, and one that sinks over several steps. Rollouts go where they tell most about that for the calls they take.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

ROLLOUTS = 20
"""The default for the most rollouts from one step."""
AT_ONCE = 2
SURE = 0.92
"""The search ends when one answer is this probable."""
LIKELY = 0.7
"""When the rollouts are used up, an answer must be this probable to be given."""

_FEWEST = 4
_FALLS = [(high, low) for high in (0.35, 0.5, 0.65, 0.8, 0.95) for low in (0.02, 0.1, 0.25) if high - low > 0.3]
_LOW_CHANCES = (0.02, 0.07, 0.15)
_PRIOR = {"step": 0.55, "low": 0.3, "gradual": 0.15}

Shape = Literal["step", "low", "gradual", "unclear"]


class Tally(NamedTuple):
    solved: int = 0
    rollouts: int = 0

    @property
    def share(self) -> float:
        return self.solved / self.rollouts


class Answer(NamedTuple):
    shape: Shape
    step: int | None = None


@dataclass(frozen=True)
class Search:
    """It has no state, so a search goes on from any tallies, which are keyed by step."""

    calls: int
    rollouts: int = ROLLOUTS
    repeatable: bool = False
    """Whether rollouts from one step are all alike, as at temperature 0. One is then run, and stands for many."""

    @property
    def most(self) -> int:
        """The rollouts of a plain bisection that takes `rollouts` at each halving, and at the start."""
        steps = self.calls if self.repeatable else min(self.calls, self.calls.bit_length() + 1)
        return self._from_one_step * steps

    def left(self, tallies: Mapping[int, Tally]) -> int:
        return self.most - sum(tally.rollouts for tally in tallies.values())

    def next(self, tallies: Mapping[int, Tally]) -> list[int]:
        """The step of each rollout to run now. Empty when the search has ended."""
        left = self.left(tallies)
        room = np.array([self._from_one_step - tallies.get(step, Tally()).rollouts for step in self._steps])
        if left <= 0 or room.max() <= 0:
            return []
        curves, weights = self._weighed(tallies)
        answer, probability = curves.best(weights)
        if probability < SURE:
            live_calls = np.arange(self.calls, 0, -1)
            step = 1 + int(np.where(room > 0, curves.information(weights) / np.sqrt(live_calls), -1).argmax())
        elif unseen := self._unseen(answer, tallies):
            step = unseen[0]
        else:
            return []
        return [step] * min(AT_ONCE, left, int(room[step - 1]))

    def answer(self, tallies: Mapping[int, Tally]) -> Answer:
        if not self.calls:
            return Answer("unclear")
        curves, weights = self._weighed(tallies)
        answer, probability = curves.best(weights)
        return answer if probability >= LIKELY and not self._unseen(answer, tallies) else Answer("unclear")

    @property
    def _steps(self) -> range:
        return range(1, self.calls + 1)

    @property
    def _from_one_step(self) -> int:
        return 1 if self.repeatable else self.rollouts

    def _unseen(self, answer: Answer, tallies: Mapping[int, Tally]) -> list[int]:
        """No answer rests on the assumed curves alone: the steps that it speaks of must have been tried."""
        spoken_of = (answer.step, answer.step + 1) if answer.step else (1,)
        fewest = min(2 * _FEWEST // len(spoken_of), self._from_one_step)
        return [step for step in spoken_of if step in self._steps and tallies.get(step, Tally()).rollouts < fewest]

    def _weighed(self, tallies: Mapping[int, Tally]) -> tuple["_Curves", NDArray[np.float64]]:
        curves = _curves(self.calls)
        chances = curves.chances[:, [step - 1 for step in tallies]]
        solved, rollouts = np.array(list(tallies.values())).reshape(-1, 2).T * (_FEWEST if self.repeatable else 1)
        logs = np.log(curves.prior) + np.log(chances) @ solved + np.log1p(-chances) @ (rollouts - solved)
        weights = np.exp(logs - logs.max())
        return curves, weights / weights.sum()


@dataclass(frozen=True)
class _Curves:
    chances: NDArray[np.float64]
    """A row for each curve and a column for each step. The rows of one answer are adjacent."""
    prior: NDArray[np.float64]
    answers: list[Answer]
    first_rows: NDArray[np.intp]

    def best(self, weights: NDArray[np.float64]) -> tuple[Answer, float]:
        probabilities = np.add.reduceat(weights, self.first_rows)
        return self.answers[probabilities.argmax()], float(probabilities.max())

    def information(self, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each step, the mutual information between the answer and a rollout from there."""
        weights = weights + 1e-300
        probabilities = np.add.reduceat(weights, self.first_rows)
        given_answer = np.add.reduceat(weights[:, None] * self.chances, self.first_rows) / probabilities[:, None]
        return _entropy(weights @ self.chances) - probabilities @ _entropy(given_answer)


@lru_cache(maxsize=16)
def _curves(calls: int) -> _Curves:
    steps = np.arange(1, calls + 1)

    def falling(start: int, width: int) -> list[NDArray[np.float64]]:
        return [np.interp(steps, (start, start + width), fall) for fall in _FALLS]

    rows = {Answer("step", step): falling(step, 1) for step in range(1, calls + 1)}
    rows[Answer("low")] = [np.full(calls, chance) for chance in _LOW_CHANCES]
    widths = [2**power for power in range(2, calls.bit_length())] + [calls] * (calls > 2)
    slopes = [(start, width) for width in widths for start in range(1, calls + 2 - width, width // 2)]
    if slopes:
        rows[Answer("gradual")] = [curve for slope in slopes for curve in falling(*slope)]
    sizes = np.array([len(curves) for curves in rows.values()])
    shares = np.array([_PRIOR[answer.shape] / (calls if answer.step else 1) for answer in rows])
    return _Curves(np.vstack([*rows.values()]), np.repeat(shares / sizes, sizes), list(rows), sizes.cumsum() - sizes)


def _entropy(chance: NDArray[np.float64]) -> NDArray[np.float64]:
    return -chance * np.log(chance) - (1 - chance) * np.log1p(-chance)
