"""Which of a task's leaves a review may speak of."""

import math
from collections.abc import Iterable

from mcp_tools.core.hashes import hash_of


def revealed(task: str, leaves: Iterable[str], share: float) -> frozenset[str]:
    """The same leaves for every harness, model and repeat, rounded up. A larger share holds those of a smaller one."""
    order = sorted(leaves, key=lambda leaf: hash_of(f"{task}\0{leaf}"))
    return frozenset(order[: math.ceil(round(len(order) * share, 9))])
