"""Which of a task's leaves a review may speak of."""

import hashlib
import math
from collections.abc import Iterable


def revealed(task: str, leaves: Iterable[str], share: float) -> frozenset[str]:
    """The same leaves for every harness, model and repeat, rounded up. A larger share holds those of a smaller one."""
    order = sorted(leaves, key=lambda leaf: hashlib.sha256(f"{task}\0{leaf}".encode()).digest())
    return frozenset(order[: math.ceil(round(len(order) * share, 9))])
