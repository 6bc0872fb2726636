"""Values of tasks, gathered into the clusters that are independent of each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Clusters:
    sums: Floats
    sizes: Floats

    @classmethod
    def of(cls, values: ArrayLike, names: Sequence[str] | None = None) -> "Clusters":
        """`names` has the cluster of each value; without it, each value is a cluster."""
        values = np.asarray(values, dtype=float)
        return cls.numbered(values, cluster_numbers(names) if names is not None else np.arange(len(values)))

    @classmethod
    def numbered(cls, values: Floats, index: NDArray[np.intp]) -> "Clusters":
        return cls(np.bincount(index, values).astype(float), np.bincount(index).astype(float))

    def __len__(self) -> int:
        return len(self.sums)

    @property
    def mean(self) -> float:
        return float(self.sums.sum() / self.sizes.sum())

    @property
    def typical_size(self) -> float:
        """The size of the cluster that a task picked at random is in."""
        return float((self.sizes**2).sum() / self.sizes.sum())


def cluster_numbers(names: Sequence[str]) -> NDArray[np.intp]:
    """From 0, in the order in which the names first appear."""
    numbers = dict(zip(dict.fromkeys(names), count()))
    return np.fromiter(map(numbers.__getitem__, names), np.intp, len(names))
