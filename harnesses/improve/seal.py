"""Which tasks are sealed, and what a look at them can show. Pure functions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt

from evaluation.records.trial import Record
from evaluation.statistics import ALPHA
from evaluation.statistics.power import fewest_clusters, smallest_difference
from mcp_tools.core.hashes import hash_of
from tasks.errors import InputError
from tasks.task import Task

SHARES = {"test": 3, "validation": 2, "train": 1}
_SYNONYMS = {"val": "validation", "valid": "validation", "dev": "validation", "training": "train"}


class Splits(Record):
    train: tuple[str, ...]
    validation: tuple[str, ...]
    test: tuple[str, ...]


def shuffled(names: Iterable[str], seed: object) -> list[str]:
    """The order depends on neither that of the task file nor the version of Python."""
    return sorted(names, key=lambda name: hash_of(f"{seed} {name}"))


def split_tasks(tasks: Sequence[Task], seed: int) -> Splits:
    """Whole clusters go where their tasks' `split` says. A split that no task names is drawn by the seed."""
    place = _own_places(tasks)
    clusters = shuffled({task.cluster for task in tasks}, seed)
    missing = [name for name in SHARES if name not in place.values()]
    pool = [cluster for cluster in clusters if cluster not in place]
    if missing and not pool:
        donor = "train" if "validation" in missing else "validation"
        pool = [cluster for cluster in clusters if place[cluster] == donor]
        if not pool:
            raise InputError("Every task is in the split test, which stays sealed: add tasks to train on.")
        missing = [name for name in SHARES if name in (*missing, donor)]
    dealt = dict.fromkeys(missing or ["train"], 0)
    for cluster in pool:
        place[cluster] = name = min(dealt, key=lambda name: dealt[name] / SHARES[name])
        dealt[name] += 1
    return Splits(**{name: tuple(task.id for task in tasks if place[task.cluster] == name) for name in SHARES})


def _own_places(tasks: Sequence[Task]) -> dict[str, str]:
    place: dict[str, str] = {}
    for task in tasks:
        said = (task.split or "").casefold()
        if (name := _SYNONYMS.get(said, said)) in SHARES and place.setdefault(task.cluster, name) != name:
            raise InputError(
                f"The cluster {task.cluster} has tasks in both {place[task.cluster]} and {name}, so one split would "
                "give the other away. Put the whole cluster in one split."
            )
    return place


def level_of(opening: int) -> float:
    """The level of the two-sided test at an opening, counted from 1.

    A false claim of a gain takes half of each level, so all openings together stay within ALPHA.
    """
    return ALPHA / (1 << (opening - 1))


def detectable_gain(clusters: Sequence[str], level: float) -> float:
    """What the test shows four times in five, if the two arms part on half of its tasks. Takes each task's cluster."""
    sizes = Counter(clusters).values()
    if len(sizes) < (needed := fewest_clusters(level)):
        raise InputError(
            f"The sealed test could detect no gain, however large: it takes at least {needed} independent tasks, "
            f"and this split gives it {len(sizes)}. Give more tasks: half are sealed, unless their `split` says which."
        )
    return smallest_difference([size * sqrt(0.5) for size in sizes], len(clusters), len(sizes), level)
