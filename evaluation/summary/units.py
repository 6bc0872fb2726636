"""How a number of each kind is rounded and written, in every output."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor, log10

from evaluation.summary.wording import points

MISSING = "n/a"


@dataclass(frozen=True)
class Unit:
    show: Callable[[float], str]
    name: str = ""
    """For the heading of a column of plain numbers, which are the values times `scale`."""
    scale: float = 1
    show_end: Callable[[float], str] | None = None
    """For the ends of an interval, where they are rounded further."""
    joint: str = " to "

    def __call__(self, value: float | None) -> str:
        return MISSING if value is None else self.show(value)

    def between(self, ci: tuple[float, float] | None) -> str:
        return self.joint.join(map(self.show_end or self.show, ci)) if ci else MISSING


def _fixed(value: float, decimals: int) -> str:
    return f"{value * (1 + 1e-11):z,.{decimals}f}"  # A half rounds away from zero, as people round it.


def _signed(size: Callable[[float], str]) -> Callable[[float], str]:
    def show(value: float) -> str:
        text = size(abs(value))
        return f"{'-' if value < 0 else '+'}{text}" if text.strip("0.") else text

    return show


def _difference(size: float) -> str:
    """A small difference never rounds to 0, which could contradict a verdict."""
    return _fixed(100 * size, -floor(log10(100 * size)) if 1e-9 < size < 0.0005 else 1)


def _tokens(value: float) -> str:
    if value < 10_000:
        return _fixed(value, 0)
    return f"{_fixed(value / 1e3, 1)}k" if value < 999_950 else f"{_fixed(value / 1e6, 2)}M"


def _dollars(value: float) -> str:
    if value < 0.0001:
        return "<$.0001" if value else "$0"
    return f"${_fixed(value, 2 if value >= 0.1 else 4)}"


def _duration(seconds: float) -> str:
    if seconds < 1:
        return f"{_fixed(1000 * seconds, 0)}ms" if seconds >= 0.001 else "<1ms"
    return f"{_fixed(seconds, 1)}s" if seconds < 120 else f"{_fixed(seconds / 60, 1)}min"


def _times(ratio: float) -> str:
    """A ratio never rounds to 1, which would hide a verdict."""
    near_one = 1e-9 < abs(ratio - 1) < 0.005
    return _fixed(ratio, ceil(-log10(abs(ratio - 1))) if near_one else 2 if ratio < 10 else 0)


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else _fixed(value, 5 if abs(value - 0.05) < 0.001 else 3)


def _out_of_100(share: float) -> str:
    return _fixed(100 * share, 0)


COUNT = Unit(lambda count: _fixed(count, 0))
MEAN = Unit(lambda mean: _fixed(mean, 1))
METRIC = Unit(lambda value: f"{value:z.2f}" if not 0 < value < 0.005 else f"{value:.2g}")
"""A half rounds as it does in GTA's own evaluator."""
SCORE = Unit(lambda score: _fixed(100 * score, 1), scale=100, show_end=_out_of_100, joint="-")
SHARE = Unit(lambda share: "<1%" if 0 < share < 0.005 else f"{_out_of_100(share)}%", "%", 100, _out_of_100, "-")
POINTS = Unit(_signed(_difference), "points", 100, points)
TOKENS = Unit(_tokens)
MORE_TOKENS = Unit(_signed(_tokens))
DOLLARS = Unit(_dollars, "USD")
SECONDS = Unit(_duration, "s")
TIMES = Unit(_times)
P_VALUE = Unit(_p)
