"""The judge's verdicts on work that was scored before."""

from collections.abc import Mapping
from pathlib import Path

from evaluation.records.folder import read_checkpoints
from evaluation.scoring.checkpoints import Mark
from tasks.task import Task


def kept_verdicts(task: Task, leaves: Mapping[str, float], folder: Path | None = None) -> dict[str, Mark]:
    """`leaves` has the scores, and the trial's `folder`, if it still has its scored tree, the reasons."""
    nodes = [root] if folder and (root := read_checkpoints(folder)) else []
    for node in nodes:
        nodes += node.sub_tasks
    told = {node.id: (node.reason, node.samples) for node in nodes}
    return {leaf.id: Mark(leaves[leaf.id], *told.get(leaf.id, ("", ()))) for leaf in task.leaves() if not leaf.check}
